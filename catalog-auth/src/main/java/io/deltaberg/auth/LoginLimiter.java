package io.deltaberg.auth;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * Counts failed logins by address and client id. Counting by either alone would let one caller lock
 * a client out everywhere, or lock out every client behind the same proxy.
 */
final class LoginLimiter {
  static final int MAX_FAILURES = 10;
  static final Duration WINDOW = Duration.ofMinutes(1);

  private record Source(String address, String clientId) {}

  private record Failures(int count, Instant until) {}

  private final InstantSource clock;
  private final Cache<Source, Failures> failures =
      Caffeine.newBuilder().maximumSize(100_000).expireAfterWrite(WINDOW).build();

  LoginLimiter(InstantSource clock) {
    this.clock = clock;
  }

  /**
   * Counts an attempt if it failed. Past the limit a right secret is throttled like a wrong one, or
   * the reply would still tell them apart.
   */
  synchronized void record(String address, String clientId, boolean succeeded) {
    Source source = new Source(address, clientId);
    Instant now = clock.instant();
    Failures known = failures.getIfPresent(source);
    if (known == null || !now.isBefore(known.until())) {
      known = new Failures(0, now.plus(WINDOW));
    }
    if (known.count() >= MAX_FAILURES) {
      throw new AuthenticationException.Throttled(Duration.between(now, known.until()));
    }
    if (!succeeded) {
      failures.put(source, new Failures(known.count() + 1, known.until()));
    }
  }
}
