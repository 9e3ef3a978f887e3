package io.deltaberg.refresh;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * When each table is next checked. The wait doubles with each check that finds nothing new, up to a
 * limit, and falls back once the table changes. Times are milliseconds on any steady clock.
 * Thread-safe.
 */
final class PollSchedule<T> {
  /** Waits are cut by up to this share, so that tables and replicas drift apart. */
  private static final double JITTER = 0.2;

  private static final long BEING_CHECKED = Long.MAX_VALUE;
  private static final long UNKNOWN = -1;

  private record Slot(long due, long waitMillis, long version) {}

  private final long shortest;
  private final long longest;
  private final RandomGenerator random;
  private Map<T, Slot> slots = new HashMap<>();

  PollSchedule(Duration poll, Duration idlePoll, RandomGenerator random) {
    this.shortest = poll.toMillis();
    this.longest = idlePoll.toMillis();
    this.random = random;
  }

  /** Forgets every other table, and spreads the first checks of new ones over one interval. */
  synchronized void follow(Collection<T> tables, long now) {
    Map<T, Slot> followed = new HashMap<>();
    for (T table : tables) {
      Slot slot = slots.get(table);
      followed.put(
          table,
          slot != null ? slot : new Slot(now + random.nextLong(shortest), shortest, UNKNOWN));
    }
    slots = followed;
  }

  /** The tables to check now. None is given again until its outcome is reported. */
  synchronized List<T> takeDue(long now) {
    List<T> due = new ArrayList<>();
    for (Map.Entry<T, Slot> entry : slots.entrySet()) {
      Slot slot = entry.getValue();
      if (slot.due() <= now) {
        due.add(entry.getKey());
        entry.setValue(new Slot(BEING_CHECKED, slot.waitMillis(), slot.version()));
      }
    }
    return due;
  }

  /**
   * @param version null if the check failed, which backs off too, to spare a throttling store
   */
  synchronized void checked(T table, @Nullable Long version, long now) {
    Slot slot = slots.get(table);
    if (slot != null) {
      long found = version == null ? slot.version() : version;
      long wait = found == slot.version() ? Math.min(slot.waitMillis() * 2, longest) : shortest;
      long jittered = (long) (wait * (1 - random.nextDouble(JITTER)));
      slots.put(table, new Slot(now + jittered, wait, found));
    }
  }
}
