package io.deltaberg.refresh;

import io.deltaberg.catalog.LoadedTable;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.table.TableRefusedException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Makes and meters the checks of one warehouse's timed or event-driven refresh. */
final class RefreshMeters {
  private static final Logger LOG = LoggerFactory.getLogger(RefreshMeters.class);
  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(1);

  private final MeterRegistry registry;
  private final Tags tags;
  private final Counter runs;
  private final Counter failures;
  private final AtomicInteger translating = new AtomicInteger();
  private Instant quietUntil = Instant.MIN;

  /**
   * @param trigger {@code timer} or {@code event}
   */
  RefreshMeters(MeterRegistry registry, String warehouse, String trigger) {
    this.registry = registry;
    this.tags = Tags.of("warehouse", warehouse, "trigger", trigger);
    this.runs =
        Counter.builder("deltaberg.refresh.checks")
            .description("Tables that background refresh compared with their logs")
            .tags(tags)
            .register(registry);
    this.failures =
        Counter.builder("deltaberg.refresh.failures")
            .description("Translations, listings and queue reads that failed in the background")
            .tags(tags)
            .register(registry);
  }

  /** Checks a table against its log. The result is null if there was nothing to publish. */
  CompletableFuture<@Nullable LoadedTable> check(Warehouse warehouse, TableIdentifier table) {
    runs.increment();
    translating.incrementAndGet();
    return CompletableFuture.completedFuture(table)
        .thenCompose(warehouse::catchUp)
        .whenComplete((loaded, failure) -> translating.decrementAndGet())
        .exceptionallyCompose(
            failure -> {
              Throwable cause = Futures.cause(failure);
              if (cause instanceof TableRefusedException || cause instanceof NoSuchTableException) {
                LOG.debug("Nothing to publish for {}", table, cause);
                return CompletableFuture.completedFuture(null);
              }
              return CompletableFuture.failedFuture(cause);
            });
  }

  /** An outage fails every table at once, so one warning a minute stands for them all. */
  synchronized void noteFailure(String action, Throwable e) {
    failures.increment();
    Instant now = Instant.now();
    boolean warn = now.isAfter(quietUntil);
    if (warn) {
      quietUntil = now.plus(WARNING_INTERVAL);
    }
    LOG.atLevel(warn ? Level.WARN : Level.DEBUG).log("Cannot {}: {}", action, e.toString());
  }

  void watch(Scheduler.Queue checks) {
    Gauge.builder("deltaberg.refresh.pending", () -> checks.waiting() + translating.get())
        .description("Tables that background refresh has yet to finish")
        .tags(tags)
        .register(registry);
  }

  Counter events(String outcome) {
    return Counter.builder("deltaberg.refresh.events")
        .description("Notifications received from storage")
        .tags(tags.and("outcome", outcome))
        .register(registry);
  }
}
