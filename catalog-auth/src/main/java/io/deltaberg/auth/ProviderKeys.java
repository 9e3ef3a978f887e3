package io.deltaberg.auth;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.ResourceRetriever;
import io.deltaberg.auth.AuthenticationException.ProviderUnavailable;
import java.io.IOException;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The signing keys of one identity provider, fetched when a token first needs them.
 *
 * <p>One request at a time fetches. Others go on with the keys at hand, and only a few may wait for
 * keys that are not at hand, so a silent provider cannot take the server's request threads.
 */
final class ProviderKeys implements JWKSource<SecurityContext> {
  static final int MAX_WAITING = 32;

  private static final Logger LOG = LoggerFactory.getLogger(ProviderKeys.class);
  private static final Duration REFRESH = Duration.ofMinutes(5);
  private static final Duration OUTAGE_TOLERANCE = Duration.ofHours(1);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(10);

  /** Anyone can send a token that names an unknown key, and so ask for a fetch. */
  private static final Duration PAUSE_AFTER_UNKNOWN_KEY = Duration.ofSeconds(30);

  private static final int TIMEOUT_MILLIS = 5_000;
  private static final int MAX_DOCUMENT_BYTES = 1 << 20;

  private final AuthSettings.Oidc settings;
  private final InstantSource clock;
  private final ResourceRetriever http =
      new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_DOCUMENT_BYTES);

  // All guarded by this.
  private JWKSet keys = new JWKSet();
  private Instant fetchedAt = Instant.MIN;
  private Instant pausedUntil = Instant.MIN;
  private boolean failing;
  private @Nullable CountDownLatch fetching;
  private int waiting;

  ProviderKeys(AuthSettings.Oidc settings, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
  }

  /**
   * @throws ProviderUnavailable if the key is not at hand and the provider cannot be asked for it
   */
  @Override
  public List<JWK> get(JWKSelector wanted, @Nullable SecurityContext unused) {
    CountDownLatch done;
    boolean fetches;
    synchronized (this) {
      Instant now = clock.instant();
      List<JWK> atHand = atHand(wanted);
      boolean fresh = now.isBefore(fetchedAt.plus(REFRESH));
      if (!atHand.isEmpty() && (fresh || fetching != null)) {
        return atHand;
      }
      fetches = fetching == null;
      if (fetching == null) {
        if (now.isBefore(pausedUntil) && (fresh || failing)) {
          return answer(wanted);
        }
        if (fresh) {
          pausedUntil = now.plus(PAUSE_AFTER_UNKNOWN_KEY);
        }
        fetching = new CountDownLatch(1);
      } else if (failing || waiting == MAX_WAITING) {
        throw new ProviderUnavailable();
      } else {
        waiting++;
      }
      done = fetching;
    }
    if (fetches) {
      fetch(done);
    } else {
      await(done);
    }
    return answer(wanted);
  }

  private synchronized List<JWK> atHand(JWKSelector wanted) {
    return clock.instant().isBefore(fetchedAt.plus(OUTAGE_TOLERANCE))
        ? wanted.select(keys)
        : List.of();
  }

  private synchronized List<JWK> answer(JWKSelector wanted) {
    List<JWK> found = atHand(wanted);
    if (found.isEmpty() && failing) {
      throw new ProviderUnavailable();
    }
    return found;
  }

  private void await(CountDownLatch done) {
    try {
      // Discovery and the keys each have a timeout to connect and one to read.
      if (!done.await(4L * TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
        throw new ProviderUnavailable();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ProviderUnavailable();
    } finally {
      synchronized (this) {
        waiting--;
      }
    }
  }

  private void fetch(CountDownLatch done) {
    JWKSet fetched = null;
    try {
      fetched =
          JWKSet.parse(download(settings.jwksUri() != null ? settings.jwksUri() : discover()));
    } catch (IOException | ParseException | RuntimeException e) {
      LOG.warn("Cannot fetch the signing keys of {}: {}", settings.issuer(), e.toString());
    } finally {
      synchronized (this) {
        failing = fetched == null;
        if (fetched == null) {
          pausedUntil = clock.instant().plus(PAUSE_AFTER_FAILURE);
        } else {
          keys = fetched;
          fetchedAt = clock.instant();
        }
        fetching = null;
      }
      done.countDown();
    }
  }

  private String discover() throws IOException, ParseException {
    String url = settings.issuer().replaceFirst("/$", "") + "/.well-known/openid-configuration";
    Map<String, Object> document = JSONObjectUtils.parse(download(url));
    if (!settings.issuer().equals(document.get("issuer"))
        || !(document.get("jwks_uri") instanceof String jwksUri)) {
      throw new IOException(
          "%s names the issuer %s, or no jwks_uri".formatted(url, document.get("issuer")));
    }
    return jwksUri;
  }

  private String download(String url) throws IOException {
    return http.retrieveResource(AuthSettings.Oidc.secureUri(url).toURL()).getContent();
  }
}
