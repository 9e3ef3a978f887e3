package io.deltaberg.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.sun.net.httpserver.HttpServer;
import io.deltaberg.auth.AuthSettings.Grant;
import io.deltaberg.auth.AuthSettings.Oidc;
import io.deltaberg.auth.AuthenticationException.ProviderUnavailable;
import io.deltaberg.auth.AuthenticationException.Rejected;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tokens in the shapes that the providers document, with keys served on loopback. */
final class OidcProviderTest {
  private static final String TENANT = "11111111-2222-3333-4444-555555555555";
  private static final String APP = "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee";
  private static final Map<String, String> NAMES =
      Map.of(
          "$V1", "https://sts.windows.net/" + TENANT + "/",
          "$V2", "https://login.microsoftonline.com/" + TENANT + "/v2.0",
          "$STRANGER", "https://sts.windows.net/" + APP + "/",
          "$APP", APP,
          "$IDP", "https://idp.test");

  private static RSAKey key;

  private final AtomicInteger fetches = new AtomicInteger();
  private final Semaphore asked = new Semaphore(0);
  private final ExecutorService callers = Executors.newCachedThreadPool();
  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private volatile CountDownLatch silence = new CountDownLatch(0);
  private volatile boolean down;
  private HttpServer server;

  @BeforeAll
  static void makeKey() throws JOSEException {
    key = new RSAKeyGenerator(2048).keyID("k").generate();
  }

  @BeforeEach
  void serveKeys() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          fetches.incrementAndGet();
          try (exchange) {
            exchange.sendResponseHeaders(down ? 503 : 200, 0);
            asked.release();
            // Blanks keep the read timeout from ending the fetch before the test does.
            while (!silence.await(100, TimeUnit.MILLISECONDS)) {
              exchange.getResponseBody().write(' ');
              exchange.getResponseBody().flush();
            }
            exchange.getResponseBody().write(new JWKSet(key).toString().getBytes(UTF_8));
          } catch (InterruptedException e) {
            throw new IOException(e);
          }
        });
    server.start();
  }

  @AfterEach
  void stop() {
    silence.countDown();
    server.stop(0);
    callers.shutdownNow();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          Entra v1 for v2 | $V2  | $APP          | group:g | 'iss':'$V1', 'aud':'api://$APP', 'groups':['g']
          Entra v2 for v1 | $V1  | api://$APP    | group:g | 'iss':'$V2', 'aud':'$APP', 'groups':['g']
          Entra service   | $V2  | $APP          | role:r  | 'iss':'$V2', 'aud':'$APP', 'azp':'job', 'roles':['r']
          Entra overage   | $V2  | $APP          | user:u  | 'iss':'$V2', 'aud':'$APP', '_claim_names':{'groups':'src1'}
          Okta            | $IDP | api://default | group:g | 'iss':'$IDP', 'aud':'api://default', 'cid':'c', 'groups':['g']
          Cognito access  | $IDP | c             | group:g | 'iss':'$IDP', 'client_id':'c', 'token_use':'access', 'cognito:groups':['g']
          Keycloak        | $IDP | c             | role:r  | 'iss':'$IDP', 'aud':'account', 'azp':'c', 'realm_access':{'roles':['r']}
          Keycloak mapper | $IDP | c             | user:u  | 'iss':'$IDP', 'aud':['c','account'], 'azp':'job'
          """)
  void acceptsATokenAsItComes(
      String provider, String issuer, String audience, String grantee, String claims)
      throws Exception {
    Principal caller = authenticator(issuer, audience, null, grantee).authenticate(token(claims));

    assertThat(caller.may(Privilege.READ, Securable.of("lake"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          $V2  | $APP | 'iss':'$STRANGER', 'aud':'$APP'                 | 'iss' claim is '$STRANGER'
          $IDP | c    | 'iss':'<b>', 'aud':'c'                          | 'iss' claim is (not shown)
          $IDP | c    | 'aud':'c'                                       | no 'iss' claim
          $V2  | $APP | 'iss':'$V1', 'aud':'api://other', 'azp':'$APP'  | 'aud' claim is 'api://other'
          $IDP | $APP | 'iss':'$IDP', 'aud':'api://$APP'                | 'aud' claim is 'api://$APP'
          $IDP | c    | 'iss':'$IDP', 'aud':['account','x'], 'azp':'c'  | 'aud' claim is 'account', 'x'
          $IDP | c    | 'iss':'$IDP', 'aud':'account', 'azp':'job'      | 'azp' claim is 'job'
          $IDP | c    | 'iss':'$IDP', 'client_id':'job'                 | 'client_id' claim is 'job'
          $IDP | c    | 'iss':'$IDP'                                    | no 'aud' claim
          """)
  void saysWhichClaimIsWrong(String issuer, String audience, String claims, String words) {
    assertThatThrownBy(
            () -> authenticator(issuer, audience, null, "user:u").authenticate(token(claims)))
        .isInstanceOf(Rejected.class)
        .hasMessageContaining(expand(words));
  }

  @Test
  void aRoleIsNoGroupUnlessTheSettingsSaySo() throws Exception {
    String token =
        token("'iss':'$IDP', 'aud':'c', 'roles':['x'], 'resource_access':{'c':{'roles':['x']}}");

    assertThat(authenticator("$IDP", "c", null, "group:x").authenticate(token).isListed())
        .isFalse();
    assertThat(
            authenticator("$IDP", "c", "resource_access.c.roles", "group:x")
                .authenticate(token)
                .isListed())
        .isTrue();
  }

  @Test
  void onlyAFewRequestsWaitForASilentProvider() throws Exception {
    Authenticator authenticator = authenticator("$IDP", "c", null, "user:u");
    String token = plainToken();
    silence = new CountDownLatch(1);
    CompletionService<Principal> requests = new ExecutorCompletionService<>(callers);
    int held = 1 + ProviderKeys.MAX_WAITING;
    for (int i = 0; i < held + 5; i++) {
      var unused = requests.submit(() -> authenticator.authenticate(token));
    }

    for (int i = 0; i < 5; i++) {
      assertThatThrownBy(() -> requests.take().get()).hasCauseInstanceOf(ProviderUnavailable.class);
    }
    silence.countDown();
    for (int i = 0; i < held; i++) {
      var unused = requests.take();
    }
    assertThat(authenticator.authenticate(token).name()).isEqualTo("user:u");
    assertThat(fetches).hasValue(1);
  }

  @Test
  void oldKeysServeWhileOneRequestRefreshesThem() throws Exception {
    Authenticator authenticator = authenticator("$IDP", "c", null, "user:u");
    String token = plainToken();
    authenticator.authenticate(token);
    now = now.plus(Duration.ofMinutes(6));
    silence = new CountDownLatch(1);
    Future<Principal> refreshing = callers.submit(() -> authenticator.authenticate(token));
    asked.acquire(2);

    assertThat(authenticator.authenticate(token).name()).isEqualTo("user:u");
    assertThat(refreshing).isNotDone();
  }

  @Test
  void ridesOutAnHoursOutageAndAsksAgainOnlyAfterAPause() throws Exception {
    Authenticator authenticator = authenticator("$IDP", "c", null, "user:u");
    String token = plainToken();
    authenticator.authenticate(token);
    down = true;
    now = now.plus(Duration.ofMinutes(58));
    authenticator.authenticate(token);
    now = now.plus(Duration.ofMinutes(3));
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> authenticator.authenticate(token))
          .isInstanceOf(ProviderUnavailable.class);
    }
    assertThat(fetches).hasValue(3);

    down = false;
    now = now.plusSeconds(10);
    assertThat(authenticator.authenticate(token).name()).isEqualTo("user:u");
  }

  @Test
  void unknownKeysCauseOneFetchInHalfAMinute() throws Exception {
    Authenticator authenticator = authenticator("$IDP", "c", null, "user:u");
    authenticator.authenticate(plainToken());
    for (int i = 0; i < 3; i++) {
      String token = token("'iss':'$IDP', 'aud':'c'", "unknown" + i);
      assertThatThrownBy(() -> authenticator.authenticate(token)).isInstanceOf(Rejected.class);
    }

    assertThat(fetches).hasValue(2);
  }

  private Authenticator authenticator(
      String issuer, String audience, String groupsClaim, String grantee) {
    String keys = "http://127.0.0.1:" + server.getAddress().getPort();
    Oidc oidc = new Oidc(expand(issuer), expand(audience), keys, null, groupsClaim, null);
    Grant grant = new Grant(grantee, List.of("lake"), null, null);
    return new Authenticator(
        new AuthSettings(null, null, List.of(oidc), List.of(grant), null, null, null), () -> now);
  }

  private static String plainToken() throws JOSEException {
    return token("'iss':'$IDP', 'aud':'c'");
  }

  private static String token(String claims) throws JOSEException {
    return token(claims, key.getKeyID());
  }

  private static String token(String claims, String keyId) throws JOSEException {
    String json = "{'sub':'u', 'exp':1900000000, %s}".formatted(expand(claims)).replace('\'', '"');
    JWSObject token =
        new JWSObject(
            new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(keyId).build(), new Payload(json));
    token.sign(new RSASSASigner(key));
    return token.serialize();
  }

  private static String expand(String text) {
    return Pattern.compile("\\$[A-Z0-9]+")
        .matcher(text)
        .replaceAll(name -> NAMES.get(name.group()));
  }
}
