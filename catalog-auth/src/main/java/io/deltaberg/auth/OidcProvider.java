package io.deltaberg.auth;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jose.util.ResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.deltaberg.auth.AuthenticationException.ProviderUnavailable;
import io.deltaberg.auth.AuthenticationException.Rejected;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.text.ParseException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Date;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the tokens of one identity provider. Its keys are first fetched when a token needs it. */
final class OidcProvider {
  private static final Logger LOG = LoggerFactory.getLogger(OidcProvider.class);
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);
  private static final Duration OUTAGE_TOLERANCE = Duration.ofHours(1);
  private static final int TIMEOUT_MILLIS = 5_000;
  private static final int MAX_DOCUMENT_BYTES = 1 << 20;

  private final AuthSettings.Oidc settings;
  private final InstantSource clock;
  private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
  private final ResourceRetriever http =
      new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_DOCUMENT_BYTES);
  private volatile boolean reachable;

  OidcProvider(AuthSettings.Oidc settings, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
    JWKSource<SecurityContext> keys =
        JWKSourceBuilder.create(firstDocument(settings), this::fetchKeys)
            .refreshAheadCache(false)
            .outageTolerant(OUTAGE_TOLERANCE.toMillis())
            .build();
    // No HMAC: anyone could sign with a public key as the secret.
    Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(JWSAlgorithm.Family.EC);
    processor.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, keys));
    processor.setJWSTypeVerifier(
        new DefaultJOSEObjectTypeVerifier<>(
            JOSEObjectType.JWT,
            new JOSEObjectType("at+jwt"),
            new JOSEObjectType("application/at+jwt"),
            null));
    processor.setJWTClaimsSetVerifier((claims, context) -> checkClaims(claims));
  }

  /** The caller has matched the token's issuer to this provider, and will check the expiry. */
  Identity verify(SignedJWT token) throws JOSEException {
    JWTClaimsSet claims;
    try {
      claims = processor.process(token, null);
    } catch (BadJOSEException | KeySourceException e) {
      // Unknown key ids make Nimbus fetch again, and it limits how often.
      if (e instanceof BadJOSEException || (e instanceof RateLimitReachedException && reachable)) {
        throw new Rejected("The token's signature is not its issuer's");
      }
      throw new ProviderUnavailable();
    }
    if (!(claims.getClaim(settings.subjectClaim()) instanceof String subject)) {
      throw new Rejected("The token has no '%s' claim".formatted(settings.subjectClaim()));
    }
    return new Identity(
        settings.user(subject), groups(claims), claims.getExpirationTime().toInstant());
  }

  private void checkClaims(JWTClaimsSet claims) {
    if (!claims.getAudience().contains(settings.audience())) {
      throw new Rejected("The token is for another audience");
    }
    if (claims.getExpirationTime() == null) {
      throw new Rejected("The token has no expiry");
    }
    Date notBefore = claims.getNotBeforeTime();
    if (notBefore != null && notBefore.toInstant().isAfter(clock.instant().plus(CLOCK_SKEW))) {
      throw new Rejected("The token is not valid yet");
    }
  }

  private Set<String> groups(JWTClaimsSet claims) {
    Object claim = claims.getClaim(settings.groupsClaim());
    Stream<?> values =
        claim instanceof Collection<?> many ? many.stream() : Stream.ofNullable(claim);
    return values
        .filter(String.class::isInstance)
        .map(group -> settings.group((String) group))
        .collect(toUnmodifiableSet());
  }

  private Resource fetchKeys(URL firstDocument) throws IOException {
    try {
      Resource keys =
          http.retrieveResource(
              settings.jwksUri() != null ? firstDocument : discover(firstDocument));
      reachable = true;
      return keys;
    } catch (IOException | ParseException | IllegalArgumentException e) {
      reachable = false;
      LOG.warn("Cannot fetch the signing keys of {}: {}", settings.issuer(), e.toString());
      throw new IOException(e);
    }
  }

  private URL discover(URL configuration) throws IOException, ParseException {
    Map<String, Object> document =
        JSONObjectUtils.parse(http.retrieveResource(configuration).getContent());
    if (!settings.issuer().equals(document.get("issuer"))
        || !(document.get("jwks_uri") instanceof String keys)) {
      throw new IOException(configuration + " names another issuer, or no jwks_uri");
    }
    return AuthSettings.Oidc.secureUri(keys).toURL();
  }

  private static URL firstDocument(AuthSettings.Oidc settings) {
    String uri =
        settings.jwksUri() != null
            ? settings.jwksUri()
            : settings.issuer().replaceFirst("/$", "") + "/.well-known/openid-configuration";
    try {
      return URI.create(uri).toURL();
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException("Not a URL: " + uri, e);
    }
  }
}
