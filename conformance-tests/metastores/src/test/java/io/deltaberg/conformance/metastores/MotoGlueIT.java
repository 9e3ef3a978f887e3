package io.deltaberg.conformance.metastores;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.directory.glue.StubGlue;
import io.deltaberg.directory.metastore.MetastoreContract;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;

class MotoGlueIT extends MetastoreContract {
  private static final String SECRET = "0123456789-0123456789-0123456789";

  private static Daemon moto;
  private static GlueClient glue;

  @BeforeAll
  static void start() throws Exception {
    moto = Daemon.moto();
    glue =
        GlueClient.builder()
            .endpointOverride(URI.create(moto.endpoint()))
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create("id", "secret")))
            .build();
  }

  @AfterAll
  static void stop() {
    if (moto != null) {
      glue.close();
      moto.close();
    }
  }

  @Override
  protected int port() {
    return URI.create(moto.endpoint()).getPort();
  }

  @Override
  protected String catalogKeys(int port) {
    return StubGlue.keys(port, "");
  }

  @Override
  protected void clear() {
    glue.getDatabases(all -> {})
        .databaseList()
        .forEach(database -> glue.deleteDatabase(request -> request.name(database.name())));
  }

  @Override
  protected void register(TableIdentifier name, String location) {
    String database = name.namespace().toString();
    if (glue.getDatabases(all -> {}).databaseList().stream()
        .noneMatch(existing -> existing.name().equals(database))) {
      glue.createDatabase(request -> request.databaseInput(input -> input.name(database)));
    }
    glue.createTable(
        request ->
            request
                .databaseName(database)
                .tableInput(
                    table ->
                        table
                            .name(name.name())
                            .parameters(Map.of("table_type", "DELTA"))
                            .storageDescriptor(storage -> storage.location(location))));
  }

  @Override
  protected void dropTable(TableIdentifier name) {
    glue.deleteTable(
        request -> request.databaseName(name.namespace().toString()).name(name.name()));
  }

  @Test
  void anEventPublishesATableThatPyIcebergReadsWithAVendedCredential() throws Exception {
    Programs.requireOnlyLoopback();
    Path python = Programs.tool("py/bin/python");
    SampleLake.orders(home.resolve("orders")).append(40);
    register(ORDERS, "s3a://lake/tables/7f3a/");
    try (Minio minio = Minio.start(home.resolve("minio"))) {
      minio.createBucket("lake");
      minio.upload(home.resolve("orders"), "lake", "tables/7f3a");
      Path config =
          Files.writeString(
              home.resolve("glue.yaml"),
              """
          auth:
            signing-keys: key-%1$s
            clients: {analyst: {tokens: %1$s, secrets: secret-%1$s}}
            grants: [{to: analyst, read: glue.sales}]
          warehouses:
            glue:
              catalog: {type: glue, endpoint: '%2$s', timeout: 5m}
              allowed-locations: [s3://lake/, s3://lake/tables/]
              metadata-root: s3://lake/iceberg
              storage: %3$s
              vending: true
              refresh: {webhook-secrets: %1$s}
          """
                  .formatted(SECRET, moto.endpoint(), minio.storageSettings()));
      try (ServerProcess server = ServerProcess.serve("--config", config.toString())) {
        send(
            request(server, "/events")
                .POST(
                    BodyPublishers.ofString(
                        """
            {"Records": [{"eventName": "s3:ObjectCreated:Put", "s3": {"bucket": {"name": "lake"},
              "object": {"key": "tables/7f3a/_delta_log/00000000000000000001.json"}}}]}
            """)));
        Instant deadline = Instant.now().plus(Duration.ofMinutes(3));
        while (!send(request(server, "/admin/v1/warehouses/glue/tables")).contains("current")) {
          assertThat(Instant.now()).as(server.output()).isBefore(deadline);
          Thread.sleep(100);
        }

        ProcessBuilder reader =
            new ProcessBuilder(
                python.toString(),
                Programs.ROOT + "/conformance-tests/clouds/src/test/python/read_table.py",
                server.uri(),
                "glue",
                "analyst:secret-" + SECRET,
                "SALES.Orders");
        reader.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        assertThat(Command.output(reader)).isEqualTo("40 820\n");
      }
    }
  }

  private static HttpRequest.Builder request(ServerProcess server, String path) {
    return HttpRequest.newBuilder(URI.create(server.uri() + path))
        .header("Authorization", "Bearer " + SECRET);
  }

  private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString()).body();
  }
}
