package io.deltaberg.conformance.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real process, with its two output streams apart: reloads, the audit log and proxies. */
class RunningServerIT {
  private static final String ADMIN = "admin-token-0123456789abcdef0123456789";
  private static final String SECRET = "job-secret-0123456789";

  @TempDir static Path folder;
  private static Process process;
  private static String uri;

  @BeforeAll
  static void start() throws Exception {
    Files.writeString(
        Files.createDirectories(folder.resolve("lake/odd/future/_delta_log"))
            .resolve("%020d.json".formatted(0)),
        """
        {"protocol":{"minReaderVersion":3,"minWriterVersion":7,\
        "readerFeatures":["teleport"],"writerFeatures":["teleport"]}}
        {"metaData":{"id":"1","schemaString":"{\\"type\\":\\"struct\\",\\"fields\\":[]}",\
        "format":{"provider":"parquet","options":{}},"partitionColumns":[],"configuration":{}}}
        """);
    Files.writeString(folder.resolve("token"), "a".repeat(32));
    Path settings =
        Files.writeString(
            folder.resolve("deltaberg.yaml"),
            """
            warehouses: {lake: {location: "%1$s/lake"}}
            auth:
              signing-keys: ["0123456789abcdef0123456789abcdef"]
              trusted-proxies: [127.0.0.0/8]
              clients:
                admin: {tokens: ["%2$s"]}
                job: {secrets: ["%3$s"], tokens: ["${file:%1$s/token}"]}
              grants: [{to: admin, admin: ["*"]}]
            """
                .formatted(folder, ADMIN, SECRET));
    ProcessBuilder serve =
        ServerProcess.command(List.of("serve", "--port", "0", "--config", settings.toString()));
    // A process inherits an ignored SIGHUP, as under nohup, and the JVM then leaves it so.
    serve.command().addAll(0, List.of("env", "--default-signal=HUP"));
    process =
        serve
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile())
            .start();
    eventually(() -> assertThat(audited("start")).hasSize(1));
    uri = audited("start").get(0).get("target").asText();
  }

  @AfterAll
  static void stop() {
    process.destroyForcibly().onExit().join();
  }

  private static void eventually(ThrowingRunnable assertion) {
    Awaitility.await().atMost(Duration.ofMinutes(3)).pollInSameThread().untilAsserted(assertion);
  }

  /** Fails if any whole line of standard output is not JSON. */
  private static List<JsonNode> audited(String kind) throws IOException {
    String output = Files.readString(folder.resolve("out"));
    List<JsonNode> events = new ArrayList<>();
    for (String line : output.substring(0, output.lastIndexOf('\n') + 1).lines().toList()) {
      events.add(new ObjectMapper().readTree(line));
    }
    return events.stream().filter(event -> event.get("audit").asText().equals(kind)).toList();
  }

  private static int login(String secret, String forwardedFor) throws Exception {
    String form = "grant_type=client_credentials&client_id=job&client_secret=" + secret;
    return new Http(uri, null)
        .send("POST", "/v1/oauth/tokens", form, "X-Forwarded-For", forwardedFor)
        .statusCode();
  }

  @Test
  void auditsARefusedLoadWithItsReader() throws Exception {
    new Http(uri, ADMIN)
        .send(
            "GET",
            "/v1/namespaces/odd/tables/future",
            "",
            "User-Agent",
            "PyIceberg/0.11.0",
            "X-Forwarded-For",
            "192.0.2.1");

    assertThat(audited("refuse"))
        .singleElement()
        .satisfies(
            event -> {
              assertThat(event.get("target").asText()).isEqualTo("lake.odd.future");
              assertThat(event.get("detail").asText()).contains("teleport");
              assertThat(event.get("reader").asText()).isEqualTo("PyIceberg/0.11.0");
              assertThat(event.get("address").asText()).isEqualTo("192.0.2.1");
            });
  }

  @Test
  void aJobWithAnOldSecretLocksOutOnlyItsOwnAddress() throws Exception {
    Awaitility.await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(1))
        .until(() -> login("an-old-secret", "192.0.2.7") == 429);

    assertThat(login(SECRET, "192.0.2.8")).isEqualTo(200);
  }

  @Test
  void takesUpARotatedSecretByItselfAndReloadsOnSighup() throws Exception {
    Http admin = new Http(uri, ADMIN);
    assertThat(new Http(uri, "a".repeat(32)).get("/v1/config").statusCode()).isEqualTo(200);

    Files.move(
        Files.writeString(folder.resolve("next"), "b".repeat(32)),
        folder.resolve("token"),
        StandardCopyOption.ATOMIC_MOVE);
    eventually(
        () -> assertThat(admin.meter("deltaberg_settings_reloads_total", "applied")).isEqualTo(1));
    assertThat(new Http(uri, "b".repeat(32)).get("/v1/config").statusCode()).isEqualTo(200);
    assertThat(new Http(uri, "a".repeat(32)).get("/v1/config").statusCode()).isEqualTo(401);

    Command.output(new ProcessBuilder("sh", "-c", "kill -HUP " + process.pid()));
    eventually(
        () -> assertThat(admin.meter("deltaberg_settings_reloads_total", "applied")).isEqualTo(2));
  }
}
