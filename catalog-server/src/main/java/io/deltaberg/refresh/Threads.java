package io.deltaberg.refresh;

import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The pools that background refresh runs on. */
final class Threads {
  private Threads() {}

  /** Threads start when needed. Work that arrives after shutdown is dropped, as any hint may be. */
  static ScheduledExecutorService pool(String name, int size) {
    AtomicInteger count = new AtomicInteger();
    return new ScheduledThreadPoolExecutor(
        size,
        task -> {
          Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
          thread.setDaemon(true);
          return thread;
        },
        new ThreadPoolExecutor.DiscardPolicy());
  }

  /** The task must report its own failures. */
  @SuppressWarnings("FutureReturnValueIgnored")
  static void after(Duration delay, ScheduledExecutorService pool, Runnable task) {
    pool.schedule(task, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Runs a task now, and again a pause after each run, even one that died. */
  static void repeat(Duration pause, ScheduledExecutorService pool, Runnable task) {
    pool.execute(
        () -> {
          try {
            task.run();
          } finally {
            after(pause, pool, () -> repeat(pause, pool, task));
          }
        });
  }
}
