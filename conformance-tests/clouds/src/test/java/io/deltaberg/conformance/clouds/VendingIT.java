package io.deltaberg.conformance.clouds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** What a vended credential opens. MinIO enforces session policies. */
@ExtendWith(CloudLakes.Shared.class)
final class VendingIT {
  private static final String COMMIT = "/" + UploadedOrders.commitFile(0);

  private static CloudLakes lakes;

  @BeforeAll
  static void start(CloudLakes shared) {
    lakes = shared;
  }

  @AfterEach
  void clearFaults() {
    lakes.proxy("s3").reset();
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "apart"})
  void pyIcebergReadsWithACatalogSecretAlone(String warehouse) throws Exception {
    lakes.create(warehouse, "python", 4);
    ProcessBuilder python =
        new ProcessBuilder(
            Programs.tool("py/bin/python").toString(),
            "src/test/python/read_table.py",
            lakes.first.server().uri(),
            warehouse,
            CloudLakes.ANALYST,
            "sales.python");
    python.environment().keySet().removeIf(name -> name.startsWith("AWS_"));

    assertThat(Command.output(python)).isEqualTo("40 820\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "apart"})
  void aCredentialReadsItsTableAndNothingElse(String warehouse) throws IOException {
    JsonNode t1 = lakes.first.json(lakes.create(warehouse, "t1", 1));
    JsonNode t10 = lakes.first.json(lakes.create(warehouse, "t10", 1));
    String sales = warehouse + "/sales/";
    URI metadata = URI.create(t1.get("metadata-location").asText());

    try (S3Client s3 = client(t1.get("config"))) {
      assertThat(read(s3, "s3://lake/" + sales + "t1" + COMMIT)).contains("metaData");
      assertThat(read(s3, metadata.toString())).contains("table-uuid");
      assertThat(s3.listObjectsV2(r -> r.bucket("lake").prefix(sales + "t1/")).contents())
          .isNotEmpty();

      assertDenied(
          () -> read(s3, "s3://lake/" + sales + "t10" + COMMIT),
          () -> read(s3, t10.get("metadata-location").asText()),
          () -> s3.listObjectsV2(r -> r.bucket("lake").prefix(sales + "t1")),
          () -> s3.listObjectsV2(r -> r.bucket("lake")),
          () -> s3.putObject(r -> r.bucket("lake").key(sales + "t1/new"), RequestBody.empty()),
          () ->
              s3.putObject(
                  r -> r.bucket(metadata.getHost()).key(metadata.getPath().substring(1)),
                  RequestBody.empty()),
          () -> s3.deleteObject(r -> r.bucket("lake").key(sales + "t1" + COMMIT)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "n*", "neighbou?", "${aws:username}", "\",\"*", "it's", "日本 +"})
  void noNameWidensACredential(String name) throws IOException {
    lakes.create("s3", "neighbour", 0);

    try (S3Client s3 = client(lakes.first.json(lakes.create("s3", name, 0)).get("config"))) {
      assertDenied(
          () -> read(s3, lakes.location("s3", "neighbour") + COMMIT),
          () -> s3.listObjectsV2(r -> r.bucket("lake").prefix("s3/sales/neighbour/")));
      // MinIO does not know IAM's escapes for these three, and denies such a table too.
      if (!name.matches(".*[*?$].*")) {
        assertThat(read(s3, lakes.location("s3", name) + COMMIT)).contains("metaData");
      }
    }
  }

  @Test
  void aLoadHasTheCredentialForEachFolderAndARenewalHasItOnce() throws IOException {
    JsonNode load = lakes.first.json(lakes.create("apart", "folders", 1));
    JsonNode config = load.get("config");
    JsonNode entries = load.get("storage-credentials");

    assertThat(entries).hasSize(2).allMatch(entry -> entry.get("config").equals(config));
    assertThat(entries.at("/0/prefix")).isEqualTo(load.at("/metadata/location"));
    assertThat(load.get("metadata-location").asText())
        .startsWith(entries.at("/1/prefix").asText() + "/");
    assertThat(
            lakes
                .first
                .json(config.get("client.refresh-credentials-endpoint").asText())
                .get("storage-credentials"))
        .hasSize(1);
    assertThat(config.get("s3.region")).isEqualTo(config.get("client.region"));
    assertThat(config.get("s3.endpoint").asText()).endsWith("/");
  }

  @Test
  void theRefreshEndpointGivesTheCachedCredentialInTheFormThatJavaNeeds() throws IOException {
    String table = lakes.create("s3", "refreshed", 1);
    JsonNode load = lakes.first.json(table);
    JsonNode config = load.get("config");
    lakes.proxy("s3").reset();

    JsonNode renewed =
        lakes
            .first
            .json(config.get("client.refresh-credentials-endpoint").asText())
            .get("storage-credentials");

    assertThat(renewed).hasSize(1).isEqualTo(load.get("storage-credentials"));
    assertThat(renewed.at("/0/prefix").asText()).isEqualTo(lakes.location("s3", "refreshed"));
    assertThat(renewed.at("/0/config")).isEqualTo(config);
    assertThat(lakes.proxy("s3").requests()).noneMatch(line -> line.startsWith("POST"));
    assertThat(Instant.ofEpochMilli(config.get("s3.session-token-expires-at-ms").asLong()))
        .isBetween(Instant.now().plus(Duration.ofMinutes(20)), Instant.now().plusSeconds(1860));
    assertThat(load.toString()).doesNotContain(Minio.SECRET_KEY);
    assertThat(lakes.first.server().output())
        .doesNotContain(
            Minio.SECRET_KEY,
            config.get("s3.secret-access-key").asText(),
            config.get("s3.session-token").asText());
  }

  @Test
  void aTokenServiceThatRefusesGives503() throws IOException {
    String table = lakes.create("gcs", "unvended", 1);
    lakes.gcs.gcs().refuseExchanges(true);

    HttpResponse<String> reply = lakes.first.get(table);
    lakes.gcs.gcs().refuseExchanges(false);

    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(503);
    assertThat(reply.body() + lakes.first.server().output()).doesNotContain(FakeGcs.SERVER_TOKEN);
    assertThat(lakes.first.json(table).get("config").has("gcs.oauth2.token")).isTrue();
  }

  @Test
  void gcsExchangesTheServersTokenUnderAnAccessBoundary() throws IOException {
    JsonNode load = lakes.first.json(lakes.create("gcs", "it's", 1));

    List<Map<String, String>> exchanges = lakes.gcs.gcs().exchanges();
    Map<String, String> form = exchanges.get(exchanges.size() - 1);
    assertThat(form)
        .containsEntry("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange")
        .containsEntry("subject_token", FakeGcs.SERVER_TOKEN)
        .containsEntry("requested_token_type", "urn:ietf:params:oauth:token-type:access_token");
    assertThat(Client.parse(form.get("options")).findValuesAsText("expression"))
        .singleElement()
        .asString()
        .startsWith(
            "resource.name.startsWith('projects/_/buckets/lake/objects/gcs/sales/it\\'s/')");
    JsonNode config = load.get("config");
    assertThat(config.get("gcs.oauth2.token").asText()).isEqualTo("downscoped-" + exchanges.size());
    assertThat(config.get("gcs.oauth2.token-expires-at").asLong())
        .isGreaterThan(System.currentTimeMillis());
    assertThat(config.has("gcs.oauth2.refresh-credentials-endpoint")).isTrue();
    assertThat(load.toString()).doesNotContain(FakeGcs.SERVER_TOKEN);
  }

  private static S3Client client(JsonNode config) {
    return S3Client.builder()
        .endpointOverride(URI.create(config.get("s3.endpoint").asText()))
        .region(Region.of(config.get("client.region").asText()))
        .forcePathStyle(config.get("s3.path-style-access").asBoolean())
        .credentialsProvider(
            StaticCredentialsProvider.create(
                AwsSessionCredentials.create(
                    config.get("s3.access-key-id").asText(),
                    config.get("s3.secret-access-key").asText(),
                    config.get("s3.session-token").asText())))
        .build();
  }

  private static String read(S3Client s3, String location) {
    String[] parts = location.split("/", 4);
    return s3.getObjectAsBytes(request -> request.bucket(parts[2]).key(parts[3])).asUtf8String();
  }

  private static void assertDenied(ThrowingCallable... calls) {
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call)
          .isInstanceOfSatisfying(
              S3Exception.class, e -> assertThat(e.statusCode()).isEqualTo(403));
    }
  }
}
