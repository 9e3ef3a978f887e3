package io.deltaberg.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.deltaberg.auth.AuthSettings.Client;
import io.deltaberg.auth.AuthSettings.Grant;
import io.deltaberg.auth.AuthSettings.Oidc;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AuthSettingsTest {
  private static final List<String> KEYS = List.of("hush-".repeat(8));
  private static final Map<String, Client> CLIENTS =
      Map.of("etl", new Client(List.of("hush-hush"), KEYS));

  @Test
  void hasDefaultsAndPrintsNoSecret() {
    AuthSettings settings = new AuthSettings(KEYS, CLIENTS, null, null, null, null, null);

    assertThat(settings.tokenLifetime()).isEqualTo(Duration.ofHours(1));
    assertThat(settings.maxRenewal()).isEqualTo(Duration.ofHours(24));
    assertThat(settings + " " + settings.clients()).doesNotContain("hush");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void refuses(String message, ThrowingCallable settings) {
    assertThatIllegalArgumentException()
        .isThrownBy(settings)
        .withMessageContaining(message)
        .withMessageNotContaining("hush");
  }

  static Stream<Arguments> refuses() {
    Client bearer = new Client(null, KEYS);
    return Stream.of(
        fault("nobody could sign in", () -> settings(KEYS, null, null, null)),
        fault("need 'signing-keys'", () -> settings(null, CLIENTS, null, null)),
        fault("at least 32 characters", () -> settings(List.of("hush"), CLIENTS, null, null)),
        fault("at least 8 characters", () -> new Client(List.of("hush"), null)),
        fault("listed twice", () -> settings(null, Map.of("a", bearer, "b", bearer), null, null)),
        fault("only letters", () -> settings(null, Map.of("group:a", bearer), null, null)),
        fault("https", () -> oidc("http://login.example.com")),
        fault(
            "'audience' is required",
            () -> new Oidc("https://a.test", null, null, null, null, null)),
        fault(
            "different values of 'name'",
            () ->
                settings(
                    null, null, List.of(oidc("https://a.test"), oidc("https://b.test")), null)),
        fault(
            "a grant is to 'elt'",
            () ->
                settings(
                    KEYS, CLIENTS, null, List.of(new Grant("elt", List.of("*"), null, null)))));
  }

  private static Arguments fault(String message, ThrowingCallable settings) {
    return arguments(message, settings);
  }

  private static Oidc oidc(String issuer) {
    return new Oidc(issuer, "deltaberg", null, null, null, null);
  }

  private static AuthSettings settings(
      List<String> keys, Map<String, Client> clients, List<Oidc> oidc, List<Grant> grants) {
    return new AuthSettings(keys, clients, oidc, grants, null, null, null);
  }
}
