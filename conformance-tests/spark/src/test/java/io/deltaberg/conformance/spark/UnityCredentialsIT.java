package io.deltaberg.conformance.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.aws.s3.VendedCredentialsProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * A stub of Unity Catalog gives MinIO's credential for one table. In the warehouse {@code wide} the
 * server's identity reaches the table too. In {@code narrow} it reaches only the metadata, and so
 * does whatever it vends, which the stub's STS stands for.
 */
class UnityCredentialsIT {
  private static final String TABLE =
      """
      {"schema_name": "db", "name": "t", "table_id": "1", "table_type": "EXTERNAL",
       "data_source_format": "DELTA", "storage_location": "s3://lake/t"}""";

  private Credentials ofTable;
  private Credentials ofMetadata;
  private volatile boolean denied;

  @Test
  void readsWithUnitysCredentialAndVendsOneOrTwo(@TempDir Path folder) throws Exception {
    DeltaFolder table =
        Lake.create("unity-credentials")
            .table("t")
            .run("CREATE TABLE $t USING delta AS SELECT id FROM range(10)");
    HttpServer stub =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    stub.createContext("/", this::answer);
    stub.start();
    try (Minio minio = Minio.start(folder)) {
      minio.createBucket("lake");
      minio.createBucket("metadata");
      minio.upload(table.path(), "lake", "t");
      ofTable = session(minio, "'s3:GetObject', 's3:ListBucket'", "lake");
      ofMetadata = session(minio, "'s3:*'", "metadata");
      Path config = Files.writeString(folder.resolve("settings.yaml"), settings(minio, stub));
      Map<String, String> identity =
          Map.of(
              "AWS_ACCESS_KEY_ID",
              ofMetadata.accessKeyId(),
              "AWS_SECRET_ACCESS_KEY",
              ofMetadata.secretAccessKey(),
              "AWS_SESSION_TOKEN",
              ofMetadata.sessionToken());
      try (ServerProcess server =
          ServerProcess.start(
              List.of("serve", "--port", "0", "--config", config.toString()), identity)) {
        for (String warehouse : List.of("wide", "narrow")) {
          String catalog =
              Spark.catalog(
                  server.uri(),
                  Map.of(
                      "warehouse",
                      warehouse,
                      "header.X-Iceberg-Access-Delegation",
                      "vended-credentials"));
          table
              .rows()
              .assertReadBy(Spark.sql("SELECT * FROM %s.db.t".formatted(catalog)), warehouse);
        }

        JsonNode one = credentials(server, "wide");
        assertThat(one.findValuesAsText("s3.access-key-id"))
            .hasSize(2)
            .doesNotContain(ofTable.accessKeyId());
        assertThat(one.at("/0/config")).isEqualTo(one.at("/1/config"));
        JsonNode two = credentials(server, "narrow");
        assertThat(two.findValuesAsText("s3.access-key-id"))
            .containsExactly(ofTable.accessKeyId(), ofMetadata.accessKeyId());
        for (JsonNode entry : two) {
          assertThat(renewedByIceberg(server, entry))
              .isEqualTo(entry.at("/config/s3.access-key-id").asText());
        }

        ProcessBuilder purge =
            ServerProcess.command(List.of("purge", "--config", config.toString()));
        purge.environment().putAll(identity);
        assertThat(Command.output(purge)).contains("s3://metadata/narrow/s3/lake/t/_deltaberg");

        denied = true;
        for (String path :
            List.of("wide/namespaces/db/tables/t", "wide/namespaces/db/tables/t/credentials")) {
          HttpResponse<String> refusal = get(server, path);
          assertThat(refusal.statusCode()).isEqualTo(400);
          assertThat(refusal.body()).contains("PERMISSION_DENIED");
        }
        assertThat(server.output())
            .doesNotContain("token-for-unity", ofTable.secretAccessKey(), ofTable.sessionToken());
      }
    } finally {
      stub.stop(0);
    }
  }

  private static String settings(Minio minio, HttpServer stub) {
    return """
        warehouses:
          wide:
            catalog: {type: unity, uri: "%1$s", name: main, token: token-for-unity, cache: 0s}
            allowed-locations: ["s3://lake"]
            metadata-root: s3://metadata/wide
            storage: %2$s
            vending: {}
          narrow:
            catalog: {type: unity, uri: "%1$s", name: main, token: token-for-unity}
            allowed-locations: ["s3://lake"]
            metadata-root: s3://metadata/narrow
            storage: {region: us-east-1, endpoint: "%3$s", path-style: true}
            vending: {sts-endpoint: "%1$s/sts"}
        """
        .formatted(
            "http://127.0.0.1:" + stub.getAddress().getPort(),
            minio.storageSettings(),
            minio.endpoint());
  }

  private static Credentials session(Minio minio, String actions, String bucket) {
    String policy =
        """
        {'Version': '2012-10-17', 'Statement': [{'Effect': 'Allow', 'Action': [%s],
         'Resource': ['arn:aws:s3:::%s', 'arn:aws:s3:::%2$s/*']}]}"""
            .formatted(actions, bucket)
            .replace('\'', '"');
    try (StsClient sts =
        StsClient.builder()
            .region(Region.US_EAST_1)
            .endpointOverride(URI.create(minio.endpoint()))
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(Minio.ACCESS_KEY, Minio.SECRET_KEY)))
            .build()) {
      return sts.assumeRole(
              request -> request.roleSessionName("test").durationSeconds(3600).policy(policy))
          .credentials();
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    String route = exchange.getRequestURI().getPath().replace("/api/2.1/unity-catalog", "");
    boolean refuses = denied && route.endsWith("credentials");
    String body =
        switch (route) {
          case "/catalogs/main" -> "{\"name\": \"main\"}";
          case "/schemas" -> "{\"schemas\": [{\"name\": \"db\"}]}";
          case "/tables" -> "{\"tables\": [%s]}".formatted(TABLE);
          case "/tables/main.db.t" -> TABLE;
          case "/temporary-table-credentials" ->
              refuses
                  ? "{\"error_code\": \"PERMISSION_DENIED\"}"
                  : """
                    {"aws_temp_credentials": {"access_key_id": "%s", "secret_access_key": "%s",
                     "session_token": "%s"}, "expiration_time": %d}"""
                      .formatted(
                          ofTable.accessKeyId(),
                          ofTable.secretAccessKey(),
                          ofTable.sessionToken(),
                          ofTable.expiration().toEpochMilli());
          default ->
              """
              <AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId>
              <SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken>
              <Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"""
                  .formatted(
                      ofMetadata.accessKeyId(),
                      ofMetadata.secretAccessKey(),
                      ofMetadata.sessionToken(),
                      ofMetadata.expiration());
        };
    try (exchange) {
      exchange.sendResponseHeaders(refuses ? 403 : 200, 0);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private static JsonNode credentials(ServerProcess server, String warehouse) throws Exception {
    return new ObjectMapper()
        .readTree(get(server, warehouse + "/namespaces/db/tables/t").body())
        .get("storage-credentials");
  }

  /** The key that Iceberg's Java client gets when it renews an entry. */
  private static String renewedByIceberg(ServerProcess server, JsonNode entry) {
    String endpoint = entry.at("/config/client.refresh-credentials-endpoint").asText();
    try (VendedCredentialsProvider provider =
        VendedCredentialsProvider.create(
            Map.of("uri", server.uri(), VendedCredentialsProvider.URI, endpoint))) {
      return provider.resolveCredentials().accessKeyId();
    }
  }

  private static HttpResponse<String> get(ServerProcess server, String path) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(server.uri() + "/v1/" + path))
                .header("X-Iceberg-Access-Delegation", "vended-credentials")
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
