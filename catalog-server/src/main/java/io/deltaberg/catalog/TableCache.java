package io.deltaberg.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;

/** The publications and replies that all warehouses keep in memory, within {@code cache-size}. */
final class TableCache {
  private final Cache<Object, LoadedTable> cache;

  TableCache(long limit, MeterRegistry meters) {
    cache =
        Caffeine.newBuilder()
            .maximumWeight(limit)
            .weigher((Object key, LoadedTable loaded) -> loaded.weight())
            .executor(Runnable::run)
            .recordStats()
            .build();
    Gauge.builder(
            "deltaberg.cache.size",
            () -> cache.policy().eviction().orElseThrow().weightedSize().orElseThrow())
        .description("The estimated heap that cached tables hold")
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder("deltaberg.cache.limit", () -> limit)
        .description("The cache-size setting")
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder("deltaberg.cache.tables", cache::estimatedSize)
        .description("Tables in the cache")
        .register(meters);
    FunctionCounter.builder("deltaberg.cache.evictions", cache, c -> c.stats().evictionCount())
        .description("Tables dropped from the cache for want of room")
        .register(meters);
  }

  @Nullable LoadedTable use(ServedTable table) {
    return cache.getIfPresent(table.cacheKey());
  }

  /** Unlike {@link #use}, this does not make the table likelier to stay. */
  @Nullable LoadedTable peek(ServedTable table) {
    return cache.policy().getIfPresentQuietly(table.cacheKey());
  }

  void put(ServedTable table, LoadedTable loaded) {
    cache.put(table.cacheKey(), loaded);
  }

  void remove(ServedTable table) {
    cache.invalidate(table.cacheKey());
  }

  /** Frees most of the cache's heap. */
  synchronized void shrink() {
    Policy.Eviction<Object, LoadedTable> eviction = cache.policy().eviction().orElseThrow();
    long limit = eviction.getMaximum();
    eviction.setMaximum(limit / 16);
    eviction.setMaximum(limit);
  }
}
