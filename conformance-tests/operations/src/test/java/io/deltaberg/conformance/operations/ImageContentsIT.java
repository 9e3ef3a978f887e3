package io.deltaberg.conformance.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.operations.Recording.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the tar.gz as the image does, with no Docker engine: unpacked read-only, not as root, with
 * the Dockerfile's environment and command, and with the chart's settings.
 */
class ImageContentsIT {
  private static final String TOKEN = "metrics-token-0123456789abcdef01234567";
  private static final String SECRET = "snowflake-secret-0123456789";

  @TempDir static Path root;
  private static List<String> dockerfile;
  private static Map<String, JsonNode> manifests;
  private static Daemon server;

  @BeforeAll
  static void start() throws Exception {
    dockerfile = Files.readAllLines(Programs.ROOT.resolve("Dockerfile"));
    manifests = Chart.render();
    Recording.of(root.resolve("recording"), 1).create(Target.folder(root.resolve("lake/s/größe")));
    Path secrets = Files.createDirectory(root.resolve("secrets"));
    Files.writeString(secrets.resolve("SIGNING_KEY"), "0123456789abcdef0123456789abcdef");
    Files.writeString(secrets.resolve("SNOWFLAKE_SECRET"), SECRET);
    Files.writeString(secrets.resolve("METRICS_TOKEN"), TOKEN);
    writeSettings();
    String unpack =
        instructions("RUN mkdir /dist &&").get(0).replace("/dist", "\"$1/opt/deltaberg\"");
    String prepare =
        "mkdir -p \"$1/opt/deltaberg\" \"$1/tmp\" && %s && chmod -R a+rX \"$1\"".formatted(unpack)
            + " && chmod -R a-w \"$1/opt\" && chmod -R a+w \"$1/lake\" \"$1/tmp\"";
    Command.output(
        new ProcessBuilder("sh", "-c", prepare, "sh", root.toString())
            .directory(Programs.ROOT.toFile()));

    int port = Daemon.freePort();
    ProcessBuilder command = new ProcessBuilder(commandLine(port));
    Map<String, String> environment = command.environment();
    environment.clear();
    for (String variable : instructions("ENV")) {
      String[] pair = variable.replace("\"", "").split("=", 2);
      environment.put(pair[0], pair[1]);
    }
    environment.merge("JAVA_OPTS", " -Djava.io.tmpdir=" + root.resolve("tmp"), String::concat);
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("PATH", "/usr/bin:/bin");
    server = Daemon.start(command.directory(root.resolve("tmp").toFile()), port, "/", 200);
  }

  /** The example's settings, with a local lake in place of its bucket and queue. */
  private static void writeSettings() throws Exception {
    YAMLMapper yaml = new YAMLMapper();
    String mount = Chart.container(manifests).at("/volumeMounts/2/mountPath").asText();
    String text = manifests.get("ConfigMap").at("/data/deltaberg.yaml").asText();
    JsonNode settings = yaml.readTree(text.replace(mount, root.resolve("secrets").toString()));
    ObjectNode lake = settings.withObject("/warehouses/lake");
    lake.put("location", root.resolve("lake").toString()).remove(List.of("storage", "vending"));
    ObjectNode refresh = lake.withObject("/refresh");
    refresh.remove("sqs");
    refresh.putArray("webhook-secrets").add(SECRET);
    Path folder = Files.createDirectories(root.resolve("etc/deltaberg"));
    yaml.writeValue(folder.resolve("deltaberg.yaml").toFile(), settings);
  }

  private static List<String> commandLine(int port) throws Exception {
    List<String> words = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      String[] ids = instructions("USER").get(0).split(":");
      words.addAll(List.of("setpriv", "--reuid=" + ids[0], "--regid=" + ids[1], "--clear-groups"));
    }
    for (String instruction : List.of("ENTRYPOINT", "CMD")) {
      for (JsonNode word : arguments(instruction)) {
        words.add(
            switch (word.asText()) {
              case "0.0.0.0" -> "127.0.0.1";
              case "8181" -> Integer.toString(port);
              default -> (word.asText().startsWith("/") ? root : "") + word.asText();
            });
      }
    }
    return words;
  }

  private static List<String> instructions(String start) {
    return dockerfile.stream()
        .filter(line -> line.startsWith(start + " "))
        .map(line -> line.substring(start.length() + 1))
        .toList();
  }

  private static JsonNode arguments(String instruction) throws Exception {
    return new ObjectMapper().readTree(instructions(instruction).get(0));
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void theChartRunsTheImagesCommandAsItsUser() throws Exception {
    assertThat(Chart.container(manifests).get("args")).isEqualTo(arguments("CMD"));
    assertThat(instructions("USER").get(0))
        .startsWith(manifests.get("Deployment").findValue("runAsUser") + ":");
  }

  @Test
  void theArchiveExplainsItselfAndNamesEveryLicence() throws Exception {
    Path home = root.resolve("opt/deltaberg");

    assertThat(
            List.of(
                "README.md",
                "NOTICE",
                "LICENSE",
                "deltaberg.example.yaml",
                "docs/settings.md",
                "licenses/org.apache.iceberg/iceberg-core/NOTICE"))
        .allSatisfy(name -> assertThat(home.resolve(name)).isNotEmptyFile());
    assertThat(home.resolve("licenses/THIRD-PARTY.txt"))
        .content()
        .contains("org.eclipse.jetty:jetty-server")
        .doesNotContain("junit");
  }

  @Test
  void servesATableWhoseNameIsNotAscii() throws Exception {
    String form = "grant_type=client_credentials&client_id=snowflake&client_secret=" + SECRET;
    JsonNode login = Http.parse(new Http(server.endpoint(), null).post("/v1/oauth/tokens", form));
    Http snowflake = new Http(server.endpoint(), login.get("access_token").asText());

    JsonNode table = snowflake.json("/v1/lake/namespaces/s/tables/gr%C3%B6%C3%9Fe");

    assertThat(table.findValuesAsText("total-records")).as("%s", table).containsExactly("3");
  }

  @Test
  void answersTheChartsProbesWithoutAToken() throws Exception {
    List<JsonNode> probes = Chart.container(manifests).findValues("httpGet");

    assertThat(probes).hasSize(3);
    for (JsonNode probe : probes) {
      assertThat(new Http(server.endpoint(), null).get(probe.get("path").asText()).statusCode())
          .isEqualTo(200);
    }
  }

  @Test
  void exportsEveryMeterThatTheAlertsAndTheManualName() throws Exception {
    String text =
        manifests.get("PrometheusRule")
            + Files.readString(Programs.ROOT.resolve("docs/operations.md"));
    List<String> meters =
        Pattern.compile("deltaberg_\\w+").matcher(text).results().map(MatchResult::group).toList();
    String path = manifests.get("ServiceMonitor").findValue("path").asText();
    servesATableWhoseNameIsNotAscii();

    String scrape = new Http(server.endpoint(), TOKEN).get(path).body();

    assertThat(meters)
        .isNotEmpty()
        .allSatisfy(name -> assertThat(scrape).containsPattern("(?m)^(# TYPE )?" + name + "[{ ]"));
  }
}
