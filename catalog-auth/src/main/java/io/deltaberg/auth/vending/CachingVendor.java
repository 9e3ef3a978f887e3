package io.deltaberg.auth.vending;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Reuses a table's credential, for all callers alike, until it is near its end. */
public final class CachingVendor implements CredentialVendor {
  /** Java clients renew five minutes before the end, and PyIceberg never does. */
  static final Duration LEAST_LEFT = Duration.ofMinutes(10);

  /** Keeps a cloud that issues only short credentials from being asked on every load. */
  private static final Duration LEAST_REUSE = Duration.ofSeconds(10);

  private final CredentialVendor vendor;
  private final LoadingCache<Table, VendedCredential> cache;

  public CachingVendor(CredentialVendor vendor, Clock clock) {
    this.vendor = vendor;
    this.cache =
        Caffeine.newBuilder()
            .maximumSize(20_000)
            // Expiry is wall-clock time, which goes on while a machine is suspended.
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
            .expireAfter(
                Expiry.<Table, VendedCredential>creating(
                    (table, issued) ->
                        reuse(Duration.between(clock.instant(), issued.expiresAt()))))
            .build(table -> vendor.vend(table.location(), table.metadataFolder()));
  }

  private static Duration reuse(Duration life) {
    Duration reserve = longer(LEAST_LEFT, life.dividedBy(4));
    return longer(LEAST_REUSE, life.minus(reserve));
  }

  private static Duration longer(Duration a, Duration b) {
    return a.compareTo(b) > 0 ? a : b;
  }

  @Override
  public VendedCredential vend(String tableLocation, String metadataFolder) {
    return cache.get(new Table(tableLocation, metadataFolder));
  }

  @Override
  public VendedCredential passOn(String tableLocation, TableCredential issued, Instant expiresAt) {
    return vendor.passOn(tableLocation, issued, expiresAt);
  }

  @Override
  public void close() {
    vendor.close();
  }

  private record Table(String location, String metadataFolder) {}
}
