package io.deltaberg.concurrent;

import io.deltaberg.storage.FileInfo;
import java.util.Collection;
import java.util.concurrent.Semaphore;

/**
 * One translation's claim on the heap. Small tables need none, so any number of them can wait on
 * storage side by side; large ones, and those that copy data, take turns. Thread-safe.
 */
public final class HeapTurn implements AutoCloseable {
  /** Bytes of log up to which a table is small: some hundreds to some thousands of files. */
  static final long SMALL_LOG = 512 << 10;

  static final int TURNS = Math.max(4, 2 * Parallel.CORES);

  // Shared by the whole process, as the heap is.
  private static final Semaphore UNPUBLISHED = new Semaphore(TURNS, true);
  private static final Semaphore PUBLISHED = new Semaphore(TURNS, true);

  private final Semaphore queue;
  private long bytes;
  private boolean held;

  HeapTurn(Semaphore queue) {
    this.queue = queue;
  }

  public static HeapTurn ofFirstLoad() {
    return new HeapTurn(UNPUBLISHED);
  }

  /** In a queue of its own, so that no first load holds up a table that readers rely on. */
  public static HeapTurn ofPublishedTable() {
    return new HeapTurn(PUBLISHED);
  }

  /** Counts files that are about to be read, and waits for a turn once the table is large. */
  public synchronized void admit(Collection<FileInfo> files) {
    bytes += files.stream().mapToLong(FileInfo::size).sum();
    if (bytes > SMALL_LOG && !held) {
      next();
    }
  }

  /** Ends this turn, if there is one, and waits for another behind all who are waiting. */
  public synchronized void next() {
    close();
    queue.acquireUninterruptibly();
    held = true;
  }

  @Override
  public synchronized void close() {
    if (held) {
      held = false;
      queue.release();
    }
  }
}
