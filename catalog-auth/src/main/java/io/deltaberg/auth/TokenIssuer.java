package io.deltaberg.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.deltaberg.auth.AuthenticationException.Rejected;
import java.text.ParseException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Date;
import java.util.Set;

/**
 * Signs and checks this server's own tokens. A token carries all that is needed to check and renew
 * it, so replicas share nothing but their settings.
 */
final class TokenIssuer {
  static final String ISSUER = "deltaberg";

  private static final JWSHeader HEADER = new JWSHeader(JWSAlgorithm.HS256);
  private static final String LOGIN_TIME = "auth_time";
  private static final String SECRET_TAG = "secret_tag";

  private final AuthSettings settings;
  private final InstantSource clock;

  TokenIssuer(AuthSettings settings, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
  }

  AccessToken issue(String clientId, String secret) throws JOSEException {
    return sign(clientId, secret, clock.instant());
  }

  Identity verify(SignedJWT token) throws JOSEException, ParseException {
    signingKeyOf(token);
    JWTClaimsSet claims = token.getJWTClaimsSet();
    clientOf(claims);
    return new Identity(claims.getSubject(), Set.of(), claims.getExpirationTime().toInstant());
  }

  /** The successor of an unexpired token, signed with the newest key. */
  AccessToken renew(SignedJWT token) throws JOSEException, ParseException {
    String key = signingKeyOf(token);
    JWTClaimsSet claims = token.getJWTClaimsSet();
    Instant loginTime = claims.getDateClaim(LOGIN_TIME).toInstant();
    if (!clock.instant().isBefore(loginTime.plus(settings.maxRenewal()))) {
      throw new Rejected("The token has been renewed for as long as allowed. Sign in again");
    }
    for (String secret : clientOf(claims).secrets()) {
      if (tag(key, secret).equals(claims.getStringClaim(SECRET_TAG))) {
        return sign(claims.getSubject(), secret, loginTime);
      }
    }
    throw new Rejected("The secret that this token came from has been removed. Sign in again");
  }

  private AccessToken sign(String clientId, String secret, Instant loginTime) throws JOSEException {
    String key = settings.signingKeys().get(0);
    Instant now = clock.instant();
    SignedJWT token =
        new SignedJWT(
            HEADER,
            new JWTClaimsSet.Builder()
                .issuer(ISSUER)
                .subject(clientId)
                .issueTime(Date.from(now))
                .expirationTime(Date.from(now.plus(settings.tokenLifetime())))
                .claim(LOGIN_TIME, loginTime.getEpochSecond())
                .claim(SECRET_TAG, tag(key, secret))
                .build());
    token.sign(new MACSigner(key));
    return new AccessToken(clientId, token.serialize(), settings.tokenLifetime());
  }

  private String signingKeyOf(SignedJWT token) throws JOSEException {
    if (token.getHeader().getAlgorithm().equals(HEADER.getAlgorithm())) {
      for (String key : settings.signingKeys()) {
        if (token.verify(new MACVerifier(key))) {
          return key;
        }
      }
    }
    throw new Rejected("The token's signature is not this server's");
  }

  private AuthSettings.Client clientOf(JWTClaimsSet claims) {
    AuthSettings.Client client = settings.clients().get(claims.getSubject());
    if (client == null) {
      throw new Rejected("The token's client has been removed");
    }
    return client;
  }

  /**
   * Names a secret. It is keyed, so a token's holder cannot test guesses at the secret; and its
   * input has a colon, which a token's signing input never has, so it is no token's signature.
   */
  private static String tag(String key, String secret) throws JOSEException {
    return new MACSigner(key).sign(HEADER, ("secret:" + secret).getBytes(UTF_8)).toString();
  }
}
