package io.deltaberg.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.ObjectStorage;
import io.deltaberg.storage.Storage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** What only AWS does, against a server on loopback that gives AWS's documented answers. */
final class AwsTest {
  /** Points the SDK at loopback while the settings still mean AWS itself. */
  private static final String SDK_ENDPOINT = "aws.endpointUrlS3";

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<Headers> headers = new CopyOnWriteArrayList<>();
  private final AtomicInteger conflicts = new AtomicInteger();
  private volatile String stsError;
  private HttpServer server;
  private URI endpoint;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    endpoint = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    System.setProperty(SDK_ENDPOINT, endpoint.toString());
  }

  @AfterEach
  void stop() {
    System.clearProperty(SDK_ENDPOINT);
    server.stop(0);
  }

  @Test
  void clientsGetEachBucketsOwnRegionAndAPolicyThatDenies() {
    try (CredentialVendor vendor = vendor()) {
      vendor.vend("s3://eu-west-1/a", "s3://eu-west-1/a/m");
      Map<String, String> config = vendor.vend("s3://eu-west-1/b", "s3://eu-west-1/b/m").config();

      assertThat(config).containsEntry("client.region", "eu-west-1");
      assertThat(config.get("s3.endpoint")).startsWith("https://s3.eu-west-1.amazonaws.com");
      assertThat(vendor.vend("s3://sa-east-1/a", "s3://sa-east-1/a/m").config())
          .containsEntry("client.region", "sa-east-1");
    }
    assertThat(requests).filteredOn(line -> line.startsWith("HEAD")).hasSize(2);
    assertThat(requests)
        .filteredOn(line -> line.startsWith("POST"))
        .hasSize(3)
        .allMatch(line -> line.contains("NotResource"));
  }

  @ParameterizedTest
  @CsvSource({
    "AccessDenied, User server is not authorized to perform: sts:TagSession, disable session tags",
    "PackedPolicyTooLarge, Packed policy of server consumes 112%, disable session tags",
    "ValidationError, The DurationSeconds of server exceeds the limit, Lower the vending lifetime"
  })
  void givesTheRemedyForWhatStsSays(String code, String words, String remedy) {
    stsError =
        "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>"
            .formatted(code, words);
    try (CredentialVendor vendor = vendor()) {
      assertThatThrownBy(() -> vendor.vend("s3://eu-west-1/a", "s3://eu-west-1/a/m"))
          .isInstanceOf(VendingException.class)
          .hasMessageContainingAll(code, remedy)
          .hasMessageNotContaining(words);
    }
  }

  @Test
  void namesTheKeyOnlyWhereAnObjectIsCreatedAndStartsAnOverlappedUploadAnew() {
    conflicts.set(1);
    Bucket bucket = new Aws(settings()).bucket("lake");
    try (Storage storage = new ObjectStorage("s3://lake", bucket, Duration.ofMinutes(5))) {
      assertThat(storage.create("s3://lake/small", Content.of(new byte[1]))).isTrue();
      assertThat(storage.create("s3://lake/large", Content.of(new byte[(8 << 20) + 1]))).isTrue();
    }

    assertThat(headers).allMatch(sent -> "requester".equals(sent.getFirst("x-amz-request-payer")));
    assertThat(
            IntStream.range(0, requests.size())
                .filter(i -> headers.get(i).containsKey("x-amz-server-side-encryption"))
                .mapToObj(
                    i ->
                        requests.get(i)
                            + headers
                                .get(i)
                                .getFirst("x-amz-server-side-encryption-aws-kms-key-id")))
        .containsExactly(
            "PUT /lake/small key", "POST /lake/large?uploads key", "POST /lake/large?uploads key");
  }

  @Test
  void aDirectCallIsTheSdksOwnAndWaitsForNoLeaveToSend() {
    Bucket bucket = new Aws(settings()).bucket("lake");
    try (Storage storage = new ObjectStorage("s3://lake", bucket, Duration.ofMinutes(5))) {
      storage.put("s3://lake/a b+é/%", Content.of(new byte[1]));
      storage.put("s3://lake/a b+é/%", Content.of(new byte[1]));
    }

    assertThat(requests).containsExactly("PUT /lake/a%20b%2B%C3%A9/%25 ", requests.get(0));
    Headers bySdk = headers.get(0);
    Headers direct = headers.get(1);
    assertThat(bySdk).containsKey("Amz-sdk-request").doesNotContainKey("Expect");
    assertThat(direct.getFirst("Authorization")).contains("/us-east-1/s3/aws4_request");
    assertThat(direct.keySet())
        .containsExactlyInAnyOrderElementsOf(
            bySdk.keySet().stream().filter(name -> !name.startsWith("Amz-sdk-")).toList());
    direct.keySet().stream()
        .filter(name -> !name.matches("Authorization|X-amz-date"))
        .forEach(name -> assertThat(direct.get(name)).as(name).isEqualTo(bySdk.get(name)));
  }

  @Test
  void closingAClientClosesTheStsClientOfItsRole() throws Exception {
    StorageSettings assuming =
        new StorageSettings(
            "us-east-1",
            endpoint,
            true,
            "id",
            "secret",
            "arn:aws:iam::1:role/r",
            null,
            null,
            null,
            Duration.ofMinutes(5),
            null,
            null,
            null);
    AwsCredentialsProvider role = new Aws(assuming).credentials();
    S3Client.builder().region(Region.US_EAST_1).credentialsProvider(role).build().close();

    assertThatThrownBy(role::resolveCredentials).hasMessageContaining("shut down");
    assertThat(requests).isEmpty();
  }

  private CredentialVendor vendor() {
    return new Aws(settings())
        .vendor(new VendingSettings("arn:aws:iam::1:role/r", null, null, endpoint, null, null));
  }

  private static StorageSettings settings() {
    return new StorageSettings(
        "us-east-1",
        null,
        true,
        "id",
        "secret",
        null,
        null,
        null,
        null,
        Duration.ofMinutes(5),
        null,
        "key",
        true);
  }

  private void answer(HttpExchange call) throws IOException {
    String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
    String line = call.getRequestMethod() + " " + call.getRequestURI();
    boolean sts = line.equals("POST /");
    requests.add(line + " " + (sts ? body : ""));
    headers.add(call.getRequestHeaders());
    call.getResponseHeaders().add("x-amz-request-id", "1");
    call.getResponseHeaders().add("ETag", "tag");
    // The JDK's server does not reliably keep a connection after a reply without a body.
    call.getResponseHeaders().add("Connection", "close");
    if (line.startsWith("HEAD")) {
      // Each bucket is named for its region.
      call.getResponseHeaders().add("x-amz-bucket-region", line.split("/")[1]);
      reply(call, 301, "");
    } else if (sts && stsError != null) {
      reply(call, 400, stsError);
    } else if (sts) {
      reply(
          call,
          200,
          """
          <AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>a</AccessKeyId>
          <SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
          <Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult>
          </AssumeRoleResponse>""");
    } else if (line.startsWith("PUT") || line.startsWith("DELETE")) {
      reply(call, line.startsWith("PUT") ? 200 : 204, "");
    } else if (line.contains("uploadId") && conflicts.getAndDecrement() > 0) {
      reply(call, 409, "<Error><Code>ConditionalRequestConflict</Code></Error>");
    } else {
      reply(call, 200, "<Result><UploadId>u</UploadId><ETag>tag</ETag></Result>");
    }
  }

  private static void reply(HttpExchange call, int status, String body) throws IOException {
    try (call) {
      call.sendResponseHeaders(status, body.isEmpty() ? -1 : body.length());
      if (!body.isEmpty()) {
        call.getResponseBody().write(body.getBytes(UTF_8));
      }
    }
  }
}
