package io.deltaberg.conformance.http;

import static io.deltaberg.conformance.http.Servers.Secured.NEXT_SECRET;
import static io.deltaberg.conformance.http.Servers.Secured.SECRET;
import static io.deltaberg.conformance.http.Servers.Secured.SECRET_MARK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.notNullValue;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(Servers.class)
class TokenIT {
  private static final String LOGIN = "grant_type=client_credentials";
  private static final String EXCHANGE =
      "grant_type=urn:ietf:params:oauth:grant-type:token-exchange&subject_token=";
  private static final String SALES = "/v1/namespaces/sales";
  private static final String HR = "/v1/namespaces/hr";

  private final Client client;
  private final IdentityProvider provider;

  TokenIT(Servers.Secured server) {
    client = server.client;
    provider = server.provider;
  }

  /** Every JWT starts with "eyJ". */
  @AfterEach
  void logsNoSecretAndNoToken() throws IOException {
    assertThat(client.server().output()).doesNotContain(SECRET_MARK, "eyJ", "\tat ");
  }

  @Test
  void takesEitherSecretInTheFormWithAnyScopeAndAStaleBearer() {
    for (String secret : List.of(SECRET, NEXT_SECRET)) {
      String form = "&client_id=analyst&scope=PRINCIPAL_ROLE:ALL+x&client_secret=" + encode(secret);
      Response reply = post(client.as("None"), LOGIN + form);

      reply.then().header("Cache-Control", "no-store").body("expires_in", equalTo(3600));
      assertWorks(reply);
    }
  }

  @Test
  void takesBasicCredentialsWhetherOrNotTheyAreFormEncoded() {
    assertWorks(post(basic("analyst", SECRET), LOGIN));
    assertWorks(post(basic("analyst", encode(SECRET)), LOGIN));
  }

  @Test
  void renewsAsJavaClientsDo() {
    String token = post(basic("analyst", SECRET), LOGIN).path("access_token");

    assertWorks(post(client.as(token), EXCHANGE + token));
    assertWorks(post(basic("analyst", SECRET), EXCHANGE + "long-expired"));
  }

  @Test
  void renewsNoTokenOfAnotherIssuer() throws JOSEException {
    String token = provider.sign(provider.claims("main", "analyst"));

    post(client.as(token), EXCHANGE + token)
        .then()
        .statusCode(400)
        .body("error", equalTo("invalid_grant"));
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          '',                                                                       400, invalid_request
          grant_type=%zz,                                                           400, invalid_request
          grant_type=password,                                                      400, unsupported_grant_type
          grant_type=urn:ietf:params:oauth:grant-type:token-exchange,               400, invalid_request
          grant_type=client_credentials,                                            401, invalid_client
          grant_type=client_credentials&client_id=analyst&client_secret=hush-wrong, 401, invalid_client
          grant_type=client_credentials&client_id=hush-second&client_secret=analyst,401, invalid_client
          grant_type=client_credentials&client_id=admin&client_secret=,             401, invalid_client
          """)
  void refusesInOAuthsOwnFormat(String form, int status, String error) {
    post(client.request(), form).then().statusCode(status).body("error", equalTo(error));
  }

  @Test
  void limitsFailedLogins() {
    // The limit's window may end at any moment, and a later round then meets the limit.
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(1))
        .untilAsserted(
            () -> {
              post(basic("forgetful", "hush-guess"), LOGIN).then().statusCode(429);
              post(basic("forgetful", "hush-forgotten"), LOGIN)
                  .then()
                  .statusCode(429)
                  .header("Retry-After", notNullValue());
            });
    assertWorks(post(basic("analyst", SECRET), LOGIN));
  }

  @Test
  void grantsToAProvidersUsersAndGroups() throws JOSEException {
    String alice = provider.sign(provider.claims("main", "alice"));
    String clerk =
        provider.sign(provider.claims("main", "carl").claim("groups", List.of("x", "finance")));
    String bob = provider.sign(provider.claims("partner", "7").claim("email", "bob@example.com"));

    client.as(alice).get(HR).then().statusCode(200);
    client.as(alice).get("/v1/vault/namespaces").then().statusCode(404);
    client.as(clerk).get("/v1/vault/namespaces").then().statusCode(200);
    client.as(bob).get(SALES).then().statusCode(200);
  }

  @Test
  void metricsAreNotForEveryoneWhomAProviderKnows() throws JOSEException {
    client.as(provider.sign(alice())).get("/metrics").then().statusCode(200);
    client
        .as(provider.sign(provider.claims("main", "stranger")))
        .get("/metrics")
        .then()
        .statusCode(403);
  }

  @Test
  void aNameMeansNothingOutsideItsIssuer() throws JOSEException {
    String otherAlice = provider.sign(provider.claims("partner", "7").claim("email", "alice"));
    String namedLikeAClient =
        provider.sign(provider.claims("main", "admin").claim("groups", "admin"));

    client.as(otherAlice).get(HR).then().statusCode(404);
    client.as(namedLikeAClient).get(HR).then().statusCode(404);
  }

  @Test
  void followsAProvidersNewKey() throws JOSEException {
    client.as(provider.sign(alice())).get(HR).then().statusCode(200);
    RSAKey next = IdentityProvider.newKey("next");
    provider.keys.add(next);

    client.as(IdentityProvider.sign(alice(), next)).get(HR).then().statusCode(200);
  }

  @Test
  void refusesTokensThatFailAnyCheck() throws JOSEException {
    Instant now = Instant.now();
    SignedJWT publicKeyAsSecret = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), alice().build());
    publicKeyAsSecret.sign(new MACSigner(provider.keys.get(0).toPublicKey().getEncoded()));

    assertRefused(provider.sign(alice().expirationTime(Date.from(now.minusSeconds(1)))), "expired");
    assertRefused(provider.sign(alice().expirationTime(null)), "no expiry");
    assertRefused(
        provider.sign(alice().notBeforeTime(Date.from(now.plusSeconds(1800)))), "not valid yet");
    assertRefused(provider.sign(alice().audience("another-service")), "audience");
    assertRefused(provider.sign(alice().subject(null)), "no 'sub' claim");
    assertRefused(provider.sign(alice().issuer("deltaberg").subject("admin")), "signature");
    assertRefused(IdentityProvider.sign(alice(), IdentityProvider.newKey("first")), "signature");
    assertRefused(publicKeyAsSecret.serialize(), "signature");
    assertRefused(new PlainJWT(alice().build()).serialize(), "not valid");
    assertRefused(SECRET, "not valid");
  }

  @Test
  void neverCallsAnUnknownIssuer() throws JOSEException {
    assertRefused(provider.sign(provider.claims("stranger", "alice")), "issuer is not trusted");
    assertThat(provider.requestedPaths).noneMatch(path -> path.contains("stranger"));
  }

  @Test
  void aProvidersOutageIsNotTheCallersFault() throws JOSEException {
    String token = provider.sign(provider.claims(IdentityProvider.DOWN, "alice"));

    for (int attempt = 0; attempt < 4; attempt++) {
      client.as(token).get(HR).then().statusCode(503).header("Retry-After", notNullValue());
    }
  }

  private JWTClaimsSet.Builder alice() {
    return provider.claims("main", "alice");
  }

  private void assertRefused(String token, String words) {
    client
        .as(token)
        .get(HR)
        .then()
        .statusCode(401)
        .header("WWW-Authenticate", "Bearer")
        .body("error.message", containsString(words))
        .body(not(containsString(token)));
  }

  private void assertWorks(Response tokenReply) {
    tokenReply.then().statusCode(200);
    client.as(tokenReply.path("access_token")).get(SALES).then().statusCode(200);
  }

  private RequestSpecification basic(String id, String secret) {
    return client.request().auth().preemptive().basic(id, secret);
  }

  private static Response post(RequestSpecification request, String form) {
    Response reply =
        request
            .contentType("application/x-www-form-urlencoded")
            .body(form)
            .post("/v1/oauth/tokens");
    assertThat(reply.asString()).doesNotContain(SECRET_MARK);
    return reply;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
