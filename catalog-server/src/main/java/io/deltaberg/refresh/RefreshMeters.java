package io.deltaberg.refresh;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The meters of one warehouse's timed or event-driven refresh. Counters start out at zero. */
final class RefreshMeters {
  private static final Logger LOG = LoggerFactory.getLogger(RefreshMeters.class);
  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(1);

  private final MeterRegistry registry;
  private final Tags tags;
  private final Counter runs;
  private final Counter failures;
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

  void countCheck() {
    runs.increment();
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

  void watch(WorkQueue<?> queue) {
    Gauge.builder("deltaberg.refresh.pending", queue::size)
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
