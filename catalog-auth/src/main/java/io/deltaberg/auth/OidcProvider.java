package io.deltaberg.auth;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.deltaberg.auth.AuthenticationException.Rejected;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the tokens of one identity provider, in the shapes that the common providers issue. */
final class OidcProvider {
  private static final Logger LOG = LoggerFactory.getLogger(OidcProvider.class);
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);
  private static final String GUID = "(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})";
  private static final Pattern ENTRA_V1 =
      Pattern.compile("https://sts\\.windows\\.net/" + GUID + "/");
  private static final Pattern ENTRA_V2 =
      Pattern.compile("https://login\\.microsoftonline\\.com/" + GUID + "/v2\\.0");
  private static final Pattern ENTRA_APPLICATION = Pattern.compile("(?:api://)?" + GUID);
  private static final Set<String> TYPES = Set.of("jwt", "at+jwt", "application/at+jwt");

  private final AuthSettings.Oidc settings;
  private final InstantSource clock;
  private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();

  OidcProvider(AuthSettings.Oidc settings, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
    // No HMAC: anyone could sign with a public key as the secret.
    Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(JWSAlgorithm.Family.EC);
    processor.setJWSKeySelector(
        new JWSVerificationKeySelector<>(algorithms, new ProviderKeys(settings, clock)));
    processor.setJWSTypeVerifier((type, context) -> checkType(type));
    processor.setJWTClaimsSetVerifier((claims, context) -> checkClaims(claims));
  }

  /**
   * The provider of a token's issuer. It is chosen before any key is fetched, so that a token
   * cannot make the server call an address of the sender's choice.
   */
  static OidcProvider of(@Nullable String issuer, Map<String, OidcProvider> byIssuer) {
    if (issuer == null) {
      throw new Rejected("The token has no 'iss' claim");
    }
    OidcProvider provider = byIssuer.getOrDefault(issuer, byIssuer.get(otherEntraIssuer(issuer)));
    if (provider == null) {
      throw new Rejected("The token's issuer is not trusted: its 'iss' claim is " + quote(issuer));
    }
    return provider;
  }

  /** An Entra tenant has two issuers with the same keys. The application's manifest picks one. */
  private static String otherEntraIssuer(String issuer) {
    Matcher v1 = ENTRA_V1.matcher(issuer);
    Matcher v2 = ENTRA_V2.matcher(issuer);
    if (v1.matches()) {
      return "https://login.microsoftonline.com/" + v1.group(1) + "/v2.0";
    }
    return v2.matches() ? "https://sts.windows.net/" + v2.group(1) + "/" : issuer;
  }

  /** The caller has matched the token's issuer to this provider, and will check the expiry. */
  Identity verify(SignedJWT token) throws JOSEException {
    JWTClaimsSet claims;
    try {
      claims = processor.process(token, null);
    } catch (BadJOSEException e) {
      throw new Rejected("The token's signature is not its issuer's");
    }
    if (!(claim(claims, settings.subjectClaim()) instanceof String subject)) {
      throw new Rejected("The token has no '%s' claim".formatted(settings.subjectClaim()));
    }
    if (claim(claims, "_claim_names.groups") != null || claims.getClaim("hasgroups") != null) {
      LOG.warn(
          "The token of {} has no 'groups' claim, because Entra found too many groups. Have it send only the groups assigned to the application, or grant to roles",
          quote(subject));
    }
    Stream<String> groups = strings(claims, settings.groupsClaim());
    if (settings.groupsClaim().equals("groups")) {
      groups = Stream.concat(groups, strings(claims, "cognito:groups"));
    }
    Stream<String> roles =
        Stream.concat(strings(claims, "roles"), strings(claims, "realm_access.roles"));
    return new Identity(
        settings.user(subject),
        Stream.concat(groups.map(settings::group), roles.map(settings::role))
            .collect(toUnmodifiableSet()),
        claims.getExpirationTime().toInstant());
  }

  private static void checkType(@Nullable JOSEObjectType type) {
    if (type != null && !TYPES.contains(type.getType().toLowerCase(Locale.ROOT))) {
      throw new Rejected(
          "The token is not an access token for other services: its 'typ' header is "
              + quote(type.getType()));
    }
  }

  private void checkClaims(JWTClaimsSet claims) {
    checkAudience(claims);
    if (claims.getExpirationTime() == null) {
      throw new Rejected("The token has no expiry: it lacks the 'exp' claim");
    }
    Date notBefore = claims.getNotBeforeTime();
    if (notBefore != null && notBefore.toInstant().isAfter(clock.instant().plus(CLOCK_SKEW))) {
      throw new Rejected("The token is not valid yet: its 'nbf' claim is " + notBefore.toInstant());
    }
  }

  private void checkAudience(JWTClaimsSet claims) {
    List<String> audience = claims.getAudience();
    if (audience.stream().anyMatch(this::isOurs)) {
      return;
    }
    String found =
        audience.isEmpty()
            ? "it has no 'aud' claim"
            : "its 'aud' claim is "
                + audience.stream().map(OidcProvider::quote).collect(joining(", "));
    // Cognito names no audience, and Keycloak by default only its own account page. The client
    // that asked for the token then stands in. It never does for a token that names another
    // service.
    if (audience.isEmpty() || audience.equals(List.of("account"))) {
      String name = claims.getClaim("azp") != null ? "azp" : "client_id";
      if (claims.getClaim(name) instanceof String client) {
        if (client.equals(settings.audience())) {
          return;
        }
        found += ", and its '%s' claim is %s".formatted(name, quote(client));
      }
    }
    throw new Rejected("The token is for another audience: " + found);
  }

  /**
   * Entra names an application as {@code api://ID} in a v1 token, and as {@code ID} in a v2 one.
   */
  private boolean isOurs(@Nullable String audience) {
    Matcher application = ENTRA_APPLICATION.matcher(settings.audience());
    boolean isEntra = !otherEntraIssuer(settings.issuer()).equals(settings.issuer());
    return (isEntra && application.matches())
        ? application.group(1).equals(audience)
            || ("api://" + application.group(1)).equals(audience)
        : settings.audience().equals(audience);
  }

  /** The claim of that very name, or else the one that its dots lead to. */
  private static @Nullable Object claim(JWTClaimsSet claims, String name) {
    if (claims.getClaim(name) != null) {
      return claims.getClaim(name);
    }
    Object value = claims.getClaims();
    for (String step : name.split("\\.", -1)) {
      value = value instanceof Map<?, ?> object ? object.get(step) : null;
    }
    return value;
  }

  private static Stream<String> strings(JWTClaimsSet claims, String name) {
    Object claim = claim(claims, name);
    Stream<?> values =
        claim instanceof Collection<?> many ? many.stream() : Stream.ofNullable(claim);
    return values.filter(String.class::isInstance).map(String.class::cast);
  }

  /** Anyone can write a token, so only a short and plain value reaches a reply or a log. */
  private static String quote(@Nullable String value) {
    return value != null && value.matches("[\\w.:/@+|-]{1,200}")
        ? "'" + value + "'"
        : "(not shown)";
  }
}
