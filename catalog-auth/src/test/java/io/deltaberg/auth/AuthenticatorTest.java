package io.deltaberg.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.util.Base64URL;
import io.deltaberg.auth.AuthSettings.Client;
import io.deltaberg.auth.AuthSettings.Grant;
import io.deltaberg.auth.AuthenticationException.Rejected;
import io.deltaberg.auth.AuthenticationException.Throttled;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthenticatorTest {
  private static final String OLD_KEY = "o".repeat(32);
  private static final String NEW_KEY = "n".repeat(32);
  private static final String SECRET = "first-secret";
  private static final String LONG_LIVED = "t".repeat(32);

  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final Authenticator server = server(List.of(OLD_KEY), List.of(SECRET));

  @Test
  void aTokenCarriesItsClientsGrantsToAnyReplica() {
    Principal etl = server(List.of(OLD_KEY), List.of(SECRET)).authenticate(login());

    assertThat(etl.name()).isEqualTo("etl");
    assertThat(etl.may(Privilege.READ, Securable.parse("lake.sales.orders"))).isTrue();
    assertThat(etl.may(Privilege.WRITE, Securable.parse("lake.sales.orders"))).isFalse();
    assertThat(etl.may(Privilege.READ, Securable.parse("lake.scratch.t"))).isTrue();
    assertThat(etl.may(Privilege.ADMIN, Securable.parse("lake.scratch.t"))).isFalse();
    assertThat(etl.may(Privilege.READ, Securable.parse("lake"))).isFalse();
    assertThat(etl.sees(Securable.parse("lake"))).isTrue();
    assertThat(etl.sees(Securable.parse("lake.hr"))).isFalse();
  }

  @Test
  void aCachedTokenStillExpiresOnTime() {
    String token = login();
    now = now.plusSeconds(3599);
    assertThat(server.authenticate(token).name()).isEqualTo("etl");
    now = now.plusSeconds(1);

    assertThatThrownBy(() -> server.authenticate(token)).hasMessage("The token has expired");
    assertThatThrownBy(() -> server.renew(token)).hasMessage("The token has expired");
  }

  @Test
  void renewalEndsAtItsMaximumAge() {
    String token = login();
    for (int halfHour = 1; halfHour < 48; halfHour++) {
      now = now.plus(Duration.ofMinutes(30));
      token = server.renew(token).value();
    }
    now = now.plus(Duration.ofMinutes(30));
    String last = token;

    assertThatThrownBy(() -> server.renew(last)).hasMessageContaining("as long as allowed");
  }

  @Test
  void aRemovedSecretEndsRenewalButNotTheTokenInUse() {
    String token = login();
    Authenticator both = server(List.of(OLD_KEY), List.of("second-secret", SECRET));
    Authenticator rotated = server(List.of(OLD_KEY), List.of("second-secret"));
    String renewed = both.renew(token).value();

    assertThat(rotated.authenticate(renewed).name()).isEqualTo("etl");
    assertThatThrownBy(() -> rotated.renew(renewed)).hasMessageContaining("has been removed");
  }

  @Test
  void renewalMovesATokenToTheNewestKey() {
    String token = login();
    String renewed = server(List.of(NEW_KEY, OLD_KEY), List.of(SECRET)).renew(token).value();
    Authenticator rotated = server(List.of(NEW_KEY), List.of(SECRET));

    assertThat(rotated.renew(renewed).client()).isEqualTo("etl");
    assertThatThrownBy(() -> rotated.authenticate(token)).isInstanceOf(Rejected.class);
  }

  @Test
  void aRemovedClientsTokensStopAtOnce() {
    Map<String, Client> others = Map.of("other", new Client(List.of(SECRET), null));
    Authenticator later =
        new Authenticator(
            new AuthSettings(List.of(OLD_KEY), others, null, null, null, null, null), () -> now);

    assertThatThrownBy(() -> later.authenticate(login())).hasMessageContaining("client");
  }

  @Test
  void aLongLivedTokenNeitherExpiresNorRenews() {
    now = now.plus(Duration.ofDays(3650));

    assertThat(server.authenticate(LONG_LIVED).name()).isEqualTo("etl");
    assertThatThrownBy(() -> server.renew(LONG_LIVED)).isInstanceOf(Rejected.class);
    assertThatThrownBy(() -> server.authenticate(SECRET)).isInstanceOf(Rejected.class);
  }

  @Test
  void failedLoginsHoldUpOneClientAtOneAddressForAMinute() {
    for (int i = 0; i < LoginLimiter.MAX_FAILURES; i++) {
      assertThatThrownBy(() -> server.login("etl", List.of("wrong"), "here"))
          .isInstanceOf(Rejected.class);
    }

    assertThatThrownBy(this::login).isInstanceOf(Throttled.class);
    assertThat(server.login("etl", List.of(SECRET), "elsewhere").client()).isEqualTo("etl");
    assertThatThrownBy(() -> server.login("other", List.of(SECRET), "here"))
        .isInstanceOf(Rejected.class);
    now = now.plus(LoginLimiter.WINDOW);
    assertThat(server.authenticate(login()).name()).isEqualTo("etl");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"alg\":\"none\"}", "{\"alg\":\"HS512\"}", "{}", "null", "[", ""})
  void refusesAnotherHeader(String header) {
    String[] parts = login().split("\\.");
    String unsigned = Base64URL.encode(header) + "." + parts[1] + ".";

    assertThatThrownBy(() -> server.authenticate(unsigned)).isInstanceOf(Rejected.class);
    assertThatThrownBy(() -> server.authenticate(unsigned + parts[2])).isInstanceOf(Rejected.class);
  }

  @Property(seed = "1", tries = 200)
  void refusesATokenWhoseSignedPartChanged(
      @ForAll @IntRange(max = 1000) int position, @ForAll char replacement) {
    StringBuilder token = new StringBuilder(login());
    int index = position % token.lastIndexOf(".");
    token.setCharAt(index, token.charAt(index) == replacement ? '!' : replacement);

    assertThatThrownBy(() -> server.authenticate(token.toString())).isInstanceOf(Rejected.class);
  }

  private String login() {
    return server.login("etl", List.of(SECRET), "here").value();
  }

  private Authenticator server(List<String> keys, List<String> secrets) {
    Grant grant = new Grant("etl", List.of("lake.sales"), List.of("lake.scratch"), null);
    Map<String, Client> clients = Map.of("etl", new Client(secrets, List.of(LONG_LIVED)));
    return new Authenticator(
        new AuthSettings(keys, clients, null, List.of(grant), null, null, null), () -> now);
  }
}
