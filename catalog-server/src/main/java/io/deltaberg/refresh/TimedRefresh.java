package io.deltaberg.refresh;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.config.CronSchedule;
import io.deltaberg.table.TableRefusedException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings all of a warehouse's tables up to date, by {@code poll} and by {@code cron}. */
final class TimedRefresh implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TimedRefresh.class);
  private static final Duration TICK = Duration.ofMillis(200);
  private static final int WORKERS = 16;

  private final Warehouse warehouse;
  private final RefreshMeters meters;
  private final @Nullable PollSchedule<TableIdentifier> schedule;

  /** A thread each for ticks, poll's listings and cron's, so that a slow listing delays nothing. */
  private final ScheduledExecutorService timers = Threads.pool("refresh-timer", 3);

  private final ScheduledExecutorService workers = Threads.pool("refresh-timed", WORKERS);
  private final WorkQueue<TableIdentifier> queue = new WorkQueue<>(workers, this::catchUp);

  TimedRefresh(Warehouse warehouse, RefreshMeters meters) {
    this.warehouse = warehouse;
    this.meters = meters;
    Duration poll = warehouse.settings().refresh().poll();
    Duration idlePoll = warehouse.settings().refresh().idlePoll();
    this.schedule =
        poll == null || idlePoll == null ? null : new PollSchedule<>(poll, idlePoll, new Random());
    meters.watch(queue);
  }

  void start() {
    Duration poll = warehouse.settings().refresh().poll();
    PollSchedule<TableIdentifier> polls = schedule;
    if (poll != null && polls != null) {
      Threads.repeat(poll, timers, () -> list().ifPresent(tables -> polls.follow(tables, now())));
      Threads.repeat(TICK, timers, () -> polls.takeDue(now()).forEach(queue::submit));
    }
    String cron = warehouse.settings().refresh().cron();
    if (cron != null) {
      planSweep(CronSchedule.parse(cron), Instant.now());
    }
  }

  private void planSweep(CronSchedule cron, Instant after) {
    Instant planned = cron.next(after).orElseThrow();
    Threads.after(
        Duration.between(Instant.now(), planned),
        timers,
        () -> {
          // A timer can fire a moment early by the wall clock, and that must not repeat the sweep.
          Instant now = Instant.now();
          planSweep(cron, now.isAfter(planned) ? now : planned);
          list().ifPresent(tables -> tables.forEach(queue::submit));
        });
  }

  private Optional<List<TableIdentifier>> list() {
    try {
      return Optional.of(warehouse.allTables());
    } catch (RuntimeException e) {
      meters.noteFailure("look for tables to refresh in " + warehouse.name(), e);
      return Optional.empty();
    }
  }

  private Duration catchUp(TableIdentifier table) {
    Long version = null;
    meters.countCheck();
    try {
      version = warehouse.catchUp(table).publication().deltaVersion();
    } catch (TableRefusedException | NoSuchTableException e) {
      LOG.debug("Nothing to publish for {}", table, e);
    } catch (RuntimeException e) {
      meters.noteFailure("refresh " + table, e);
    } finally {
      if (schedule != null) {
        schedule.checked(table, version, now());
      }
    }
    return Duration.ZERO;
  }

  private static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  @Override
  public void close() {
    timers.shutdownNow();
    workers.shutdownNow();
  }
}
