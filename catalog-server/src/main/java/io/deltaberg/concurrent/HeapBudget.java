package io.deltaberg.concurrent;

/**
 * The heap that jobs may hold, and how much of it is reserved. A job is small or large by what it
 * reserves. Large jobs are few at a time and leave a part of the budget free, so that small ones
 * never wait for them. Guarded by the {@link Scheduler}'s lock.
 */
final class HeapBudget {
  /** What the server needs with no job running, and what the collector needs to work in. */
  private static final long FIXED_BYTES = 40 << 20;

  private static final double USABLE_SHARE = 0.9;

  /** What a job holds before it has asked for anything. */
  static final long FIRST_BYTES = 256 << 10;

  private final long shared;
  private final long largestSmall;
  private final long largestAlone;
  private final int maxLargeJobs;
  private long smallBytes;
  private long largeBytes;
  private long spareBytes;
  private int largeJobs;

  /**
   * @param cacheBytes of the heap that a cache may fill. Jobs that run side by side leave that much
   *     free; a job that runs alone may count on the cache being emptied
   */
  HeapBudget(long heapBytes, long cacheBytes, int maxLargeJobs) {
    long usable = Math.max(heapBytes / 4, (long) (heapBytes * USABLE_SHARE) - FIXED_BYTES);
    this.shared = Math.max(usable / 4, usable - cacheBytes);
    this.largestSmall = Math.min(shared / 32, 16 << 20);
    this.largestAlone = usable - largestSmall;
    this.maxLargeJobs = maxLargeJobs;
  }

  /** The heap in which a job of this size can run, with a tenth to spare. */
  static long heapFor(long bytes) {
    return (long) ((bytes * 1.1 + FIXED_BYTES) / USABLE_SHARE);
  }

  long shared() {
    return shared;
  }

  long smallestLarge() {
    return largestSmall + 1;
  }

  long largestAlone() {
    return largestAlone;
  }

  long reserved() {
    return smallBytes + largeBytes + spareBytes;
  }

  boolean isLarge(long bytes) {
    return bytes > largestSmall;
  }

  /** Replaces a reservation by another, if that fits. Zero stands for no reservation. */
  boolean tryResize(long from, long to) {
    count(from, -1);
    boolean fits = fits(to);
    count(fits ? to : from, 1);
    return fits;
  }

  void release(long bytes) {
    count(bytes, -1);
  }

  private boolean fits(long bytes) {
    long keptForSmall = 4 * largestSmall;
    if (!isLarge(bytes)) {
      return smallBytes + bytes <= keptForSmall || reserved() + bytes <= shared;
    }
    long others = largeBytes + spareBytes + Math.max(smallBytes, keptForSmall);
    // Small jobs may have spread over the heap that a job which runs alone counts on.
    boolean fitsAlone = smallBytes <= keptForSmall || smallBytes + bytes <= largestAlone;
    return largeJobs == 0 ? fitsAlone : largeJobs < maxLargeJobs && others + bytes <= shared;
  }

  private void count(long bytes, int sign) {
    if (isLarge(bytes)) {
      largeBytes += sign * bytes;
      largeJobs += sign;
    } else {
      smallBytes += sign * bytes;
    }
  }

  /** Heap that only makes a job faster is given while there is plenty. */
  boolean tryReserveSpare(long bytes) {
    boolean plenty = spareBytes + bytes <= shared / 4 && reserved() + bytes <= shared * 3 / 4;
    spareBytes += plenty ? bytes : 0;
    return plenty;
  }

  void releaseSpare(long bytes) {
    spareBytes -= bytes;
  }
}
