package io.deltaberg.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A one-node Trino on loopback, with one Iceberg catalog named {@code lake}. */
record Trino(Daemon daemon) implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();

  static Trino start(Path folder, String catalog) throws IOException, InterruptedException {
    Path home = Programs.tool("trino/opt/trino-server");
    Path plugins = Files.createDirectories(folder.resolve("plugin"));
    Files.createSymbolicLink(plugins.resolve("iceberg"), home.resolve("plugin/iceberg"));
    Path catalogs = Files.createDirectories(folder.resolve("etc/catalog"));
    Files.writeString(catalogs.resolve("lake.properties"), catalog);
    int port = Daemon.freePort();
    Files.writeString(
        folder.resolve("etc/config.properties"),
        """
        node.environment=test
        node.bind-ip=127.0.0.1
        node.internal-address=127.0.0.1
        http-server.http.port=%1$d
        discovery.uri=http://127.0.0.1:%1$d
        """
            .formatted(port));
    ProcessBuilder command =
        new ProcessBuilder(
            Programs.tool("trino/bin/java").toString(),
            "-Xmx2g",
            "-XX:+UseG1GC",
            "-XX:TieredStopAtLevel=1",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dconfig=etc/config.properties",
            "-cp",
            home + "/lib/*",
            "io.trino.server.TrinoServer");
    command.directory(folder.toFile()).environment().put("CLIENT_SECRET", Lake.SECRET);
    command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return new Trino(Daemon.start(command, port, "/v1/info", 200));
  }

  /** It answers HTTP long before it can run a query. */
  void awaitReady() {
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> query("SELECT * FROM lake.sales.orders"));
  }

  /** Each row as a JSON array. */
  List<String> query(String sql) throws IOException, InterruptedException {
    List<String> rows = new ArrayList<>();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(daemon.endpoint() + "/v1/statement"))
            .POST(HttpRequest.BodyPublishers.ofString(sql));
    while (true) {
      HttpResponse<String> reply =
          HTTP.send(
              request.header("X-Trino-User", "test").build(), HttpResponse.BodyHandlers.ofString());
      assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
      JsonNode page = JSON.readTree(reply.body());
      assertThat(page.has("error")).as("%s: %.3000s", sql, page.path("error")).isFalse();
      page.path("data").forEach(row -> rows.add(row.toString()));
      if (!page.has("nextUri")) {
        return rows;
      }
      request = HttpRequest.newBuilder(URI.create(page.get("nextUri").asText()));
    }
  }

  @Override
  public void close() {
    daemon.close();
  }
}
