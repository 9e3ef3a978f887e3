package io.deltaberg.catalog;

import io.deltaberg.concurrent.Tasks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * A bounded pool for one kind of work on tables. Its queue holds at most one task for each table.
 */
final class Lane implements AutoCloseable {
  /** How many tasks may be copying beside the lane's own threads. */
  private static final int MAX_STEPPED_ASIDE = 32;

  private final int threads;
  private final Duration turn;
  private final ThreadPoolExecutor pool;
  private int steppedAside;

  /**
   * @param turn how long a task that may copy data keeps its place
   */
  Lane(String name, int threads, Duration turn) {
    this.threads = threads;
    this.turn = turn;
    pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            Tasks.daemons(name));
    pool.allowCoreThreadTimeOut(true);
  }

  void execute(Runnable task) {
    pool.execute(task);
  }

  /** For a task that may copy for hours: once its turn is over, the lane gains a thread. */
  void executeLong(Runnable task) {
    pool.execute(
        () -> {
          CompletableFuture<Boolean> overran =
              new CompletableFuture<Boolean>()
                  .completeOnTimeout(true, turn.toMillis(), TimeUnit.MILLISECONDS);
          CompletableFuture<Integer> widened = overran.thenApply(late -> resize(late ? 1 : 0));
          try {
            task.run();
          } finally {
            overran.complete(false);
            resize(-widened.join());
          }
        });
  }

  private synchronized int resize(int change) {
    steppedAside += change;
    int size = threads + Math.min(steppedAside, MAX_STEPPED_ASIDE);
    // The maximum may never be below the core size.
    pool.setMaximumPoolSize(Math.max(size, pool.getCorePoolSize()));
    pool.setCorePoolSize(size);
    pool.setMaximumPoolSize(size);
    return change;
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
