package io.deltaberg.catalog;

import io.deltaberg.publish.UpkeepIntervals;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.table.TableSource;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** When one table is next rechecked or cleaned up. Times are epoch milliseconds. */
final class MaintenanceSchedule {
  /** How late a recheck may be before loads look at the stored metadata themselves. */
  private static final long LATENESS = Duration.ofSeconds(30).toMillis();

  private final UpkeepIntervals usual;
  private final AtomicBoolean claimed = new AtomicBoolean();
  private volatile UpkeepIntervals intervals;
  private volatile boolean used;
  private volatile long recheckedAt;
  private volatile long cleanedAt;
  private volatile long cleanedWellAt;
  private volatile long latestAt;

  MaintenanceSchedule(Duration gracePeriod, long now) {
    usual = UpkeepIntervals.usual(gracePeriod);
    intervals = usual;
    recheckedAt = now;
    cleanedAt = now;
  }

  void noteSuccess(TableJob job, TableSource table, Publication publication, long startedAt) {
    if (job == TableJob.CLEAN_UP) {
      cleanedWellAt = startedAt;
    }
    intervals = UpkeepIntervals.of(table, publication, cleanedWellAt, startedAt);
    noteLatest(startedAt);
  }

  /** After a refusal or a failure, nothing can be put off on the strength of earlier work. */
  void noteTrouble() {
    cleanedWellAt = 0;
    intervals = usual;
  }

  /** Notes that no other replica had published anything newer. */
  void noteLatest(long millis) {
    latestAt = millis;
  }

  /** Whether that was longer ago than it is for a table in use. */
  boolean hasMissedRechecks(long now) {
    return Math.abs(now - latestAt) > intervals.recheck() + LATENESS;
  }

  void noteUse() {
    // Most loads only read this flag, so cores do not contend for it.
    if (!used) {
      used = true;
    }
  }

  /** The work that is due, if any. Nothing more is due until {@link #release}. */
  Optional<TableJob> claim(long now) {
    Optional<TableJob> due = Optional.empty();
    if (Math.abs(now - cleanedAt) >= intervals.cleanUp()) {
      due = Optional.of(TableJob.CLEAN_UP);
    } else if (used && Math.abs(now - recheckedAt) >= intervals.recheck()) {
      due = Optional.of(TableJob.RECHECK);
    }
    return due.filter(work -> claimed.compareAndSet(false, true));
  }

  /** Failed work counts too, so that a store in trouble is not asked again at once. */
  void noteDone(TableJob work, long now) {
    used = false;
    recheckedAt = now;
    if (work == TableJob.CLEAN_UP) {
      cleanedAt = now;
    }
  }

  void release() {
    claimed.set(false);
  }
}
