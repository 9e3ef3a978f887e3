package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.storage.Storage;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * What {@code verify} makes of vended credentials. The faulty ones are real MinIO sessions under
 * other policies, handed out by a stand-in for STS.
 */
@ExtendWith(CloudLakes.Shared.class)
final class VerifyIT {
  private static JsonNode access;
  private static Storage storage;

  @BeforeAll
  static void verifyEveryWarehouse(CloudLakes lakes, @TempDir Path folder) throws Exception {
    storage = lakes.storage("s3");
    for (String table :
        List.of(
            "sound/a",
            "sound/b",
            "lone/a",
            "blind/a",
            "wide/a",
            "wide/b",
            "curious/a",
            "astray/a")) {
      lakes.orders.upload(storage, "s3://lake/verify/" + table, 1);
    }
    lakes.orders.upload(lakes.storage("gcs"), "gs://lake/verify/a", 1);
    HttpServer sts =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    Map<String, byte[]> sessions =
        Map.of(
            "blind", session(lakes, "'s3:GetObject'", "*/_deltaberg/*"),
            "wide", session(lakes, "'s3:GetObject', 's3:PutObject'", "*"),
            "curious", session(lakes, "'s3:*'", "*"));
    sts.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            byte[] reply = sessions.get(form.replaceFirst(".*ExternalId=([a-z]+).*", "$1"));
            exchange.sendResponseHeaders(
                reply == null ? 400 : 200, reply == null ? -1 : reply.length);
            if (reply != null) {
              exchange.getResponseBody().write(reply);
            }
          }
        });
    sts.start();
    String settings =
        """
        warehouses:
          sound: {location: s3://lake/verify/sound, metadata-root: s3://metadata/verify, storage: %1$s, vending: {}}
          lone: {location: s3://lake/verify/lone, storage: %1$s, vending: {}}
          blind: {location: s3://lake/verify/blind, storage: %1$s, vending: {sts-endpoint: '%2$s', external-id: blind}}
          wide: {location: s3://lake/verify/wide, storage: %1$s, vending: {sts-endpoint: '%2$s', external-id: wide}}
          curious: {location: s3://lake/verify/curious, storage: %1$s, vending: {sts-endpoint: '%2$s', external-id: curious}}
          astray: {location: s3://lake/verify/astray, storage: %1$s, vending: {client-endpoint: '%2$s/none'}}
          gcs: {location: gs://lake/verify, storage: %3$s, vending: {sts-endpoint: '%4$s'}}
        """
            .formatted(
                lakes.s3.yaml(),
                "http://127.0.0.1:" + sts.getAddress().getPort(),
                lakes.gcs.yaml(),
                lakes.gcs.gcs().endpoint());
    Path config = Files.writeString(folder.resolve("settings.yaml"), settings);
    Process verify =
        ServerProcess.command(List.of("verify", "--json", "--config", config.toString()))
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile())
            .start();
    try {
      assertThat(verify.waitFor(10, TimeUnit.MINUTES)).isTrue();
    } finally {
      verify.destroyForcibly();
      sts.stop(0);
    }
    assertThat(verify.exitValue()).as(Files.readString(folder.resolve("err"))).isOne();
    access = Client.parse(Files.readString(folder.resolve("out"))).get("access");
  }

  @Test
  void passesACredentialThatReadsItsTableAndNothingElse() {
    assertThat(results("sound"))
        .containsExactly(
            "read-data ok", "read-metadata ok", "cannot-write ok", "cannot-read-outside ok");
    JsonNode outside = check("sound", "cannot-read-outside");
    assertThat(outside.get("location").asText()).startsWith("s3://lake/verify/sound/b/");
    assertThat(outside.hasNonNull("note")).isFalse();
  }

  @Test
  void saysSoIfThereIsNoOtherFileToBeDenied() {
    assertThat(results("lone")).hasSize(4).allMatch(result -> result.endsWith(" ok"));
    assertThat(check("lone", "cannot-read-outside").get("note").asText()).contains("absent");
  }

  @Test
  void failsACredentialThatCannotReadTheData() {
    assertThat(results("blind")).startsWith("read-data failed", "read-metadata ok");
    assertThat(check("blind", "read-data").get("needs").asText()).contains("s3:GetObject");
  }

  @Test
  void failsACredentialThatWritesOrReadsAnotherTableAndLeavesNothing() {
    assertThat(results("wide"))
        .containsExactly(
            "read-data ok",
            "read-metadata ok",
            "cannot-write failed",
            "cannot-read-outside failed");
    List<String> files = new ArrayList<>();
    storage.walk("s3://lake/verify", file -> files.add(file.name()));
    assertThat(files).isNotEmpty().noneMatch(name -> name.startsWith("access-check"));
  }

  @Test
  void doesNotTakeAbsenceForDenial() {
    assertThat(results("curious")).endsWith("cannot-read-outside failed");
  }

  @Test
  void goesToTheEndpointThatClientsAreGiven() {
    assertThat(results("astray")).containsExactly("read-data failed", "read-metadata failed");
    assertThat(check("astray", "read-data").get("note").asText()).contains("/none");
  }

  /** The fake lets a downscoped token read everything and write nothing. */
  @Test
  void usesTheDownscopedTokenOnGcs() {
    assertThat(results("gcs"))
        .containsExactly(
            "read-data ok", "read-metadata ok", "cannot-write ok", "cannot-read-outside failed");
  }

  private static List<String> results(String warehouse) {
    List<String> results = new ArrayList<>();
    for (JsonNode outcome : access) {
      String check = outcome.get("check").asText();
      if (outcome.get("warehouse").asText().equals(warehouse) && check.startsWith("vended-")) {
        results.add(
            check.substring("vended-".length())
                + (outcome.hasNonNull("fault") ? " failed" : " ok"));
      }
    }
    return results;
  }

  private static JsonNode check(String warehouse, String name) {
    return access.findParents("check").stream()
        .filter(outcome -> outcome.get("warehouse").asText().equals(warehouse))
        .filter(outcome -> outcome.get("check").asText().equals("vended-" + name))
        .findFirst()
        .orElseThrow();
  }

  /** What STS answers for a session that may do these things to these keys. */
  private static byte[] session(CloudLakes lakes, String actions, String keys) {
    String policy =
        "{'Version': '2012-10-17', 'Statement': [{'Effect': 'Allow', 'Action': [%s], 'Resource': 'arn:aws:s3:::lake/%s'}]}"
            .formatted(actions, keys)
            .replace('\'', '"');
    Credentials session;
    try (StsClient minio =
        StsClient.builder()
            .endpointOverride(URI.create(lakes.s3.minio().endpoint()))
            .region(Region.of(Minio.REGION))
            .credentialsProvider(
                () -> AwsBasicCredentials.create(Minio.ACCESS_KEY, Minio.SECRET_KEY))
            .build()) {
      session =
          minio.assumeRole(request -> request.policy(policy).durationSeconds(3600)).credentials();
    }
    return """
        <AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId>
        <SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken>
        <Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"""
        .formatted(
            session.accessKeyId(),
            session.secretAccessKey(),
            session.sessionToken(),
            session.expiration())
        .getBytes(UTF_8);
  }
}
