package io.deltaberg.catalog;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** When one table is next rechecked or cleaned up. Times are epoch milliseconds. */
final class MaintenanceSchedule {
  static final long RECHECK_INTERVAL = Duration.ofMinutes(1).toMillis();
  private static final long SHORTEST_CLEAN_UP_INTERVAL = Duration.ofSeconds(1).toMillis();
  private static final long LONGEST_CLEAN_UP_INTERVAL = Duration.ofHours(1).toMillis();

  private final long cleanUpInterval;
  private final AtomicBoolean claimed = new AtomicBoolean();
  private volatile boolean used;
  private volatile long recheckedAt;
  private volatile long cleanedAt;

  MaintenanceSchedule(Duration gracePeriod, long now) {
    cleanUpInterval = cleanUpInterval(gracePeriod);
    recheckedAt = now;
    cleanedAt = now;
  }

  static long cleanUpInterval(Duration gracePeriod) {
    return Math.max(
        SHORTEST_CLEAN_UP_INTERVAL,
        Math.min(LONGEST_CLEAN_UP_INTERVAL, gracePeriod.toMillis() / 4));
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
    if (Math.abs(now - cleanedAt) >= cleanUpInterval) {
      due = Optional.of(TableJob.CLEAN_UP);
    } else if (used && Math.abs(now - recheckedAt) >= RECHECK_INTERVAL) {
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
