package io.deltaberg.conformance.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.conformance.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HelmChartIT {
  @BeforeAll
  static void needsHelm() {
    Programs.tool("helm/bin/helm");
  }

  @Test
  void passesLint() throws Exception {
    assertThat(Chart.helm("lint", "--strict")).contains("0 chart(s) failed");
  }

  @Test
  void rendersReplicasThatTheServiceAndTheMonitorSelect() throws Exception {
    Map<String, JsonNode> manifests = Chart.render();

    assertThat(manifests)
        .containsOnlyKeys(
            "ConfigMap",
            "Deployment",
            "Ingress",
            "PodDisruptionBudget",
            "PrometheusRule",
            "Service",
            "ServiceAccount",
            "ServiceMonitor");
    JsonNode deployment = manifests.get("Deployment").get("spec");
    JsonNode service = manifests.get("Service");
    assertThat(deployment.get("replicas").asInt()).isEqualTo(2);
    assertThat(deployment.at("/template/metadata/labels").properties())
        .containsAll(service.at("/spec/selector").properties());
    assertThat(service.at("/metadata/labels").properties())
        .containsAll(manifests.get("ServiceMonitor").at("/spec/selector/matchLabels").properties());
    assertThat(deployment.at("/template/spec/securityContext/runAsNonRoot").asBoolean()).isTrue();
  }

  @Test
  void keepsSecretsOutOfOtherManifestsAndLeavesPodsRunningWhenTheirFilesChange() throws Exception {
    Map<String, JsonNode> before = Chart.render("--set=secrets.SIGNING_KEY=first-key");
    Map<String, JsonNode> after = Chart.render("--set=secrets.SIGNING_KEY=other-key");

    assertThat(before.toString()).doesNotContain("first-key");
    assertThat(before.get("Secret").at("/data/SIGNING_KEY").asText())
        .asBase64Decoded()
        .asString()
        .isEqualTo("first-key");
    assertThat(Chart.container(before).get("envFrom").findValuesAsText("name"))
        .containsExactly("deltaberg", before.get("Secret").at("/metadata/name").asText());
    assertThat(after.get("Deployment").at("/spec/template"))
        .isEqualTo(before.get("Deployment").at("/spec/template"));
  }

  @Test
  void replacesPodsOnlyForWhatAServerCannotTakeUp(@TempDir Path folder) throws Exception {
    String config = "auth: {signing-keys: ['${KEY}']}\n";
    JsonNode pods = pods(folder, config, "first");

    assertThat(pods(folder, config + "warehouses: {lake: {location: /data}}", "first"))
        .isEqualTo(pods);
    assertThat(pods(folder, config + "cache-size: 1GB", "first")).isNotEqualTo(pods);
    assertThat(pods(folder, config + "warehouses: {lake: {location: '${NEW}'}}", "first"))
        .isNotEqualTo(pods);
    assertThat(pods(folder, config, "other")).isNotEqualTo(pods);
  }

  private static JsonNode pods(Path folder, String config, String key) throws Exception {
    Path file = Files.writeString(folder.resolve("config.yaml"), config);
    return Chart.render("--set-file=config=" + file, "--set=secrets.KEY=" + key)
        .get("Deployment")
        .at("/spec/template");
  }

  @Test
  void probesUseHttpsWhenTheServerDoes() throws Exception {
    assertThat(Chart.container(Chart.render("--set=tlsSecret=tls")).findValuesAsText("scheme"))
        .containsExactly("HTTPS", "HTTPS", "HTTPS");
  }

  @Test
  void asksForTheSettings() {
    assertThatThrownBy(() -> Chart.render("--set=config=")).hasMessageContaining("--set-file");
  }
}
