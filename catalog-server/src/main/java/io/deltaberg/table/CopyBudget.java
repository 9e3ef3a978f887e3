package io.deltaberg.table;

import com.google.common.base.Suppliers;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The bytes that one warehouse's repaired copies take in storage, held to {@code
 * max-total-copy-size}. Each table's clean-up measures them anew, which is how the copies of other
 * replicas come to be counted. Thread-safe.
 */
public final class CopyBudget {
  private final long limit;
  private final Supplier<Boolean> surveyed;
  private final Map<String, Long> bytesByFolder = new HashMap<>();
  private long total;

  /**
   * @param limit {@link Long#MAX_VALUE} for none
   * @param survey reports every table's copies to {@link #noteFound}. It runs before the first
   *     reservation, so that a restart does not free the budget
   */
  public CopyBudget(long limit, Runnable survey) {
    this.limit = limit;
    this.surveyed =
        Suppliers.memoize(
            () -> {
              survey.run();
              return true;
            });
  }

  public static CopyBudget unlimited() {
    return new CopyBudget(Long.MAX_VALUE, () -> {});
  }

  public synchronized long totalBytes() {
    return total;
  }

  public synchronized boolean knows(String folder) {
    return bytesByFolder.containsKey(folder);
  }

  /** For a survey, which must not undo what the table's own jobs have reported meanwhile. */
  public synchronized void noteFound(String folder, long bytes) {
    if (!knows(folder)) {
      add(folder, bytes);
    }
  }

  /** For a job of the table that has listed all of its copies. */
  public synchronized void noteMeasured(String folder, long bytes) {
    add(folder, bytes - bytesByFolder.getOrDefault(folder, 0L));
  }

  /** Corrects a reservation by what was really written, whatever the limit. */
  public synchronized void add(String folder, long bytes) {
    bytesByFolder.merge(folder, bytes, Long::sum);
    total += bytes;
  }

  /**
   * Counts copies that are about to be written.
   *
   * @throws UnservableException if they do not fit
   */
  public void reserve(String folder, long bytes) {
    // Outside the lock, because the survey waits for storage.
    boolean limited = limit < Long.MAX_VALUE && surveyed.get();
    synchronized (this) {
      if (limited && bytes > limit - total) {
        throw new UnservableException(
            ("its repaired copies need %d more bytes, the warehouse's copies take %d, and"
                    + " max-total-copy-size is %d")
                .formatted(bytes, total, limit),
            "Allow them with `max-total-copy-size: %dMB` on the warehouse"
                .formatted((total + bytes) / 1_000_000 + 1),
            bytes,
            null);
      }
      add(folder, bytes);
    }
  }
}
