package io.deltaberg.refresh;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.CronSchedule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Brings all of a warehouse's tables up to date, by {@code poll} and by {@code cron}. */
final class TimedRefresh implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(200);
  private static final int WORKERS = 16;

  private final Warehouse warehouse;
  private final RefreshMeters meters;
  private final @Nullable PollSchedule<TableIdentifier> schedule;

  private final Scheduler scheduler;

  /** A place each for ticks, poll's listings and cron's, so that a slow listing delays nothing. */
  private final Scheduler.Queue timers;

  private final Scheduler.Queue checks;

  TimedRefresh(Warehouse warehouse, Scheduler scheduler, RefreshMeters meters) {
    this.scheduler = scheduler;
    this.timers = scheduler.queue(3);
    this.checks = scheduler.queue(WORKERS);
    this.warehouse = warehouse;
    this.meters = meters;
    Duration poll = warehouse.settings().refresh().poll();
    Duration idlePoll = warehouse.settings().refresh().idlePoll();
    this.schedule =
        poll == null || idlePoll == null ? null : new PollSchedule<>(poll, idlePoll, new Random());
    meters.watch(checks);
  }

  void start() {
    Duration poll = warehouse.settings().refresh().poll();
    PollSchedule<TableIdentifier> polls = schedule;
    if (poll != null && polls != null) {
      timers.repeat(
          Duration.ZERO, poll, () -> list().ifPresent(tables -> polls.follow(tables, now())));
      timers.repeat(TICK, TICK, () -> polls.takeDue(now()).forEach(this::queueCheck));
    }
    String cron = warehouse.settings().refresh().cron();
    if (cron != null) {
      planSweep(CronSchedule.parse(cron), Instant.now());
    }
  }

  private void planSweep(CronSchedule cron, Instant after) {
    Instant planned = cron.next(after).orElseThrow();
    scheduler.after(
        Duration.between(Instant.now(), planned),
        () -> timers.submit(planned, this, heap -> sweep(cron, planned)));
  }

  private boolean sweep(CronSchedule cron, Instant planned) {
    // A timer can fire a moment early by the wall clock, and that must not repeat the sweep.
    Instant now = Instant.now();
    planSweep(cron, now.isAfter(planned) ? now : planned);
    list().ifPresent(tables -> tables.forEach(this::queueCheck));
    return true;
  }

  private Optional<List<TableIdentifier>> list() {
    try {
      return Optional.of(warehouse.allTables());
    } catch (RuntimeException e) {
      meters.noteFailure("look for tables to refresh in " + warehouse.name(), e);
      return Optional.empty();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The check reports its own failure.
  private void queueCheck(TableIdentifier table) {
    checks.submit(
        table,
        List.of(this, table),
        heap ->
            meters
                .check(warehouse, table)
                .whenComplete(
                    (loaded, failure) -> {
                      if (failure != null) {
                        meters.noteFailure("refresh " + table, Futures.cause(failure));
                      }
                      if (schedule != null) {
                        schedule.checked(
                            table,
                            loaded == null ? null : loaded.publication().deltaVersion(),
                            now());
                      }
                    }));
  }

  private static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  @Override
  public void close() {
    timers.close();
    checks.close();
  }
}
