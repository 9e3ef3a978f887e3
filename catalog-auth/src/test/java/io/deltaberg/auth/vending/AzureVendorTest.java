package io.deltaberg.auth.vending;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.credential.AccessToken;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.storage.blob.BlobServiceClientBuilder;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * No emulator has directories, so this runs the SDK against the two documented calls, in memory.
 */
final class AzureVendorTest {
  private static final String HOST = "acct.dfs.core.windows.net";
  private static final String LAKE = "abfss://lake@" + HOST;
  private static final byte[] KEY = "delegation key".getBytes(UTF_8);

  private final SteppedClock clock = new SteppedClock();
  private boolean hierarchical = true;
  private boolean denied;
  private boolean released;
  private int keysIssued;

  @ParameterizedTest
  @ValueSource(strings = {"t1", "a b+c", "a%2Fb", "it's \"*$?#&", "日本"})
  void signsAReadOnlySasForExactlyTheTablesDirectory(String name) throws GeneralSecurityException {
    VendedCredential credential = vend(open(), "/sales/" + name);

    Map<String, String> sas = fields(credential.config().get("adls.sas-token." + HOST));
    assertThat(sas)
        .containsAllEntriesOf(
            Map.of(
                "sp",
                "rl",
                "sr",
                "d",
                "sdd",
                "2",
                "spr",
                "https",
                "st",
                "2029-12-31T23:55:00Z",
                "se",
                "2030-01-01T01:00:00Z"));
    assertThat(sas.get("sig")).isEqualTo(signature(sas, "/blob/acct/lake/sales/" + name));
  }

  @Test
  void aTableThatFillsItsContainerGetsAContainerSas() throws GeneralSecurityException {
    Map<String, String> sas = fields(vend(open(), "").config().get("adls.sas-token"));

    assertThat(sas).containsEntry("sr", "c").containsEntry("sp", "rl");
    assertThat(sas.get("sig")).isEqualTo(signature(sas, "/blob/acct/lake"));
  }

  @Test
  void givesTheKeysThatEachClientReads() {
    Map<String, String> config = vend(open(), "/t").configWithRefreshEndpoint("v1/credentials");

    String sas = config.get("adls.sas-token");
    assertThat(config)
        .isEqualTo(
            Map.ofEntries(
                Map.entry("adls.sas-token", sas),
                Map.entry("adls.sas-token." + HOST, sas),
                Map.entry("adls.sas-token-expires-at-ms", "1893459600000"),
                Map.entry("adls.sas-token-expires-at-ms." + HOST, "1893459600000"),
                Map.entry("adls.sas-token.acct", sas),
                Map.entry("adls.sas-token-expires-at-ms.acct", "1893459600000"),
                Map.entry("adls.account-name", "acct"),
                Map.entry("adls.refresh-credentials-endpoint", "v1/credentials")));
  }

  @Test
  void sharesOneKeyAmongTablesWhileItOutlivesTheirSas() {
    CredentialVendor vendor = open();
    vend(vendor, "/t1");
    clock.advance(Duration.ofMinutes(59));
    vend(vendor, "/t2");
    assertThat(keysIssued).isOne();

    clock.advance(Duration.ofMinutes(2));
    vend(vendor, "/t3");
    assertThat(keysIssued).isEqualTo(2);
  }

  @Test
  void releasesItsConnections() {
    open().close();
    assertThat(released).isTrue();
  }

  @Test
  void refusesAnAccountWithoutDirectories() {
    hierarchical = false;

    assertThatIllegalArgumentException()
        .isThrownBy(this::open)
        .withMessageContaining("hierarchical namespace");
  }

  @Test
  void startsWhileAzureRefusesAndThenSaysWhy() {
    denied = true;
    CredentialVendor vendor = open();

    assertThatThrownBy(() -> vend(vendor, "/t"))
        .isInstanceOf(VendingException.class)
        .hasMessageContaining("Azure answered 403");
  }

  private static VendedCredential vend(CredentialVendor vendor, String path) {
    return vendor.vend(LAKE + path, LAKE + path + "/_deltaberg");
  }

  private CredentialVendor open() {
    return AzureVendor.open(
        new BlobServiceClientBuilder()
            .endpoint("https://acct.blob.core.windows.net")
            .credential(scopes -> Mono.just(new AccessToken("token", OffsetDateTime.MAX)))
            .httpClient(request -> Mono.just(answer(request)))
            .buildClient(),
        () -> released = true,
        Duration.ofHours(1),
        clock);
  }

  private HttpResponse answer(HttpRequest request) {
    if (denied || !request.getUrl().getQuery().contains("comp=userdelegationkey")) {
      return new Reply(request, denied ? 403 : 200, "");
    }
    keysIssued++;
    String times =
        request
            .getBodyAsBinaryData()
            .toString()
            .replaceAll("(?s).*<KeyInfo>|</KeyInfo>.*", "")
            .replaceAll("(Start|Expiry)>", "Signed$1>");
    String key =
        """
        <UserDelegationKey><SignedOid>oid</SignedOid><SignedTid>tid</SignedTid>%s\
        <SignedService>b</SignedService><SignedVersion>2025-01-05</SignedVersion>\
        <Value>%s</Value></UserDelegationKey>"""
            .formatted(times, Base64.getEncoder().encodeToString(KEY));
    return new Reply(request, 200, key);
  }

  /** Signs apart from the SDK, to show which directory the SAS is for. */
  private static String signature(Map<String, String> sas, String resource)
      throws GeneralSecurityException {
    String text =
        Stream.of(
                ("sp st se RESOURCE skoid sktid skt ske sks skv saoid suoid scid skdutid sduoid sip"
                        + " spr sv sr snapshot ses srh srq rscc rscd rsce rscl rsct")
                    .split(" "))
            .map(field -> field.equals("RESOURCE") ? resource : sas.getOrDefault(field, ""))
            .collect(Collectors.joining("\n"));
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
    return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
  }

  private static Map<String, String> fields(String query) {
    Map<String, String> fields = new HashMap<>();
    for (String field : query.split("&")) {
      String[] pair = field.split("=", 2);
      fields.put(pair[0], URLDecoder.decode(pair[1], UTF_8));
    }
    return fields;
  }

  private final class Reply extends HttpResponse {
    private final int status;
    private final String body;

    Reply(HttpRequest request, int status, String body) {
      super(request);
      this.status = status;
      this.body = body;
    }

    @Override
    public int getStatusCode() {
      return status;
    }

    @Override
    @SuppressWarnings("deprecation")
    public String getHeaderValue(String name) {
      return getHeaders().getValue(HttpHeaderName.fromString(name));
    }

    @Override
    public HttpHeaders getHeaders() {
      return new HttpHeaders()
          .set(HttpHeaderName.CONTENT_TYPE, "application/xml")
          .set(HttpHeaderName.fromString("x-ms-is-hns-enabled"), Boolean.toString(hierarchical));
    }

    @Override
    public Flux<ByteBuffer> getBody() {
      return getBodyAsByteArray().map(ByteBuffer::wrap).flux();
    }

    @Override
    public Mono<byte[]> getBodyAsByteArray() {
      return Mono.just(body.getBytes(UTF_8));
    }

    @Override
    public Mono<String> getBodyAsString() {
      return Mono.just(body);
    }

    @Override
    public Mono<String> getBodyAsString(Charset charset) {
      return Mono.just(body);
    }
  }
}
