package io.deltaberg.delta;

import io.deltaberg.storage.FileInfo;
import java.util.Collection;
import java.util.concurrent.Semaphore;

/**
 * One translation's claim on the heap. Small tables need none, so any number of them can wait on
 * storage side by side; large ones take turns. Thread-safe.
 */
final class HeapTurn implements AutoCloseable {
  /** Bytes of log up to which a table is small: some hundreds to some thousands of files. */
  static final long SMALL_LOG = 512 << 10;

  /** Shared by the whole process, as the heap is. */
  static final Semaphore SHARED = new Semaphore(Math.max(4, 2 * Parallel.CORES), true);

  private final Semaphore turns;
  private long bytes;
  private boolean held;

  HeapTurn(Semaphore turns) {
    this.turns = turns;
  }

  /** Counts files that are about to be read, and waits for a turn once the table is large. */
  synchronized void admit(Collection<FileInfo> files) {
    bytes += files.stream().mapToLong(FileInfo::size).sum();
    if (bytes > SMALL_LOG && !held) {
      turns.acquireUninterruptibly();
      held = true;
    }
  }

  @Override
  public synchronized void close() {
    if (held) {
      held = false;
      turns.release();
    }
  }
}
