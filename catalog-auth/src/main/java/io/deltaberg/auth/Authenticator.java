package io.deltaberg.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jwt.SignedJWT;
import io.deltaberg.auth.AuthenticationException.Rejected;
import java.security.MessageDigest;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns secrets into tokens and tokens into principals. Each method throws an {@link
 * AuthenticationException} if it cannot. Safe across threads.
 */
public final class Authenticator {
  /** How long a token is trusted with no second look at its signature, in case a key is revoked. */
  private static final Duration RECHECK = Duration.ofMinutes(1);

  private static final long CACHED_TOKEN_CHARACTERS = 8_000_000;
  private static final int MAX_CLIENT_ID_LENGTH = 128;

  private record Verified(Principal principal, Instant until) {}

  private final AuthSettings settings;
  private final InstantSource clock;
  private final TokenIssuer issuer;
  private final LoginLimiter limiter;
  private final TrustedProxies proxies;
  private final Map<String, OidcProvider> providers = new HashMap<>();
  private final Cache<String, Verified> verified =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_TOKEN_CHARACTERS)
          .weigher((String token, Verified unused) -> token.length())
          .executor(Runnable::run)
          .build();

  public Authenticator(AuthSettings settings, InstantSource clock) {
    this(settings, clock, new LoginLimiter(clock), null);
  }

  private Authenticator(
      AuthSettings settings,
      InstantSource clock,
      LoginLimiter limiter,
      @Nullable Authenticator earlier) {
    this.settings = settings;
    this.clock = clock;
    this.issuer = new TokenIssuer(settings, clock);
    this.limiter = limiter;
    this.proxies = new TrustedProxies(settings.trustedProxies());
    for (AuthSettings.Oidc oidc : settings.oidc()) {
      providers.put(
          oidc.issuer(),
          earlier != null && earlier.settings.oidc().contains(oidc)
              ? earlier.providers.get(oidc.issuer())
              : new OidcProvider(oidc, clock));
    }
  }

  /**
   * An authenticator for new settings. It checks every token afresh, but keeps the count of failed
   * logins, and the keys of unchanged providers, which may be out of reach just now.
   */
  public Authenticator with(AuthSettings next) {
    return next.equals(settings) ? this : new Authenticator(next, clock, limiter, this);
  }

  public TrustedProxies proxies() {
    return proxies;
  }

  /** The holder of one of our tokens, a long-lived token or an identity provider's token. */
  public Principal authenticate(String token) {
    Instant now = clock.instant();
    Verified known = verified.getIfPresent(token);
    if (known != null && now.isBefore(known.until())) {
      return known.principal();
    }
    Identity identity = longLived(token).orElseGet(() -> signed(token));
    if (!now.isBefore(identity.expiry())) {
      throw new Rejected("The token has expired");
    }
    Principal principal = Principal.of(identity.name(), identity.groups(), settings.grants());
    Instant recheck = now.plus(RECHECK);
    verified.put(
        token,
        new Verified(principal, recheck.isBefore(identity.expiry()) ? recheck : identity.expiry()));
    return principal;
  }

  /**
   * OAuth2's client credentials grant.
   *
   * @param spellings the readings of the one secret that was sent, if its encoding is ambiguous
   * @param address where the attempt came from, for the limit on failed logins
   */
  public AccessToken login(String clientId, List<String> spellings, String address) {
    AuthSettings.Client client = settings.clients().get(clientId);
    Optional<String> secret =
        spellings.stream()
            .filter(sent -> client != null && isAmong(sent, client.secrets()))
            .findFirst();
    limiter.record(
        address, clientId.length() > MAX_CLIENT_ID_LENGTH ? "" : clientId, secret.isPresent());
    try {
      return issuer.issue(
          clientId, secret.orElseThrow(() -> new Rejected("Unknown client, or wrong secret")));
    } catch (JOSEException e) {
      throw new IllegalStateException("Cannot sign a token", e);
    }
  }

  /** OAuth2's token exchange, of one of our unexpired tokens for its successor. */
  public AccessToken renew(String token) {
    authenticate(token);
    try {
      return issuer.renew(SignedJWT.parse(token));
    } catch (ParseException | JOSEException e) {
      throw new Rejected("Only tokens that this server issued can be renewed");
    }
  }

  private Optional<Identity> longLived(String token) {
    return settings.clients().entrySet().stream()
        .filter(client -> isAmong(token, client.getValue().tokens()))
        .map(client -> new Identity(client.getKey(), Set.of(), Instant.MAX))
        .findFirst();
  }

  private Identity signed(String token) {
    try {
      SignedJWT jwt = SignedJWT.parse(token);
      String claimedIssuer = jwt.getJWTClaimsSet().getIssuer();
      if (TokenIssuer.ISSUER.equals(claimedIssuer)) {
        return issuer.verify(jwt);
      }
      return OidcProvider.of(claimedIssuer, providers).verify(jwt);
    } catch (AuthenticationException e) {
      throw e;
    } catch (ParseException | JOSEException | RuntimeException e) {
      // Nimbus meets some malformed headers with unchecked exceptions, and its messages quote them.
      throw new Rejected("The token is not valid");
    }
  }

  private static boolean isAmong(String sent, List<String> secrets) {
    byte[] bytes = sent.getBytes(UTF_8);
    return secrets.stream()
        .anyMatch(secret -> MessageDigest.isEqual(bytes, secret.getBytes(UTF_8)));
  }
}
