package io.deltaberg.concurrent;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * Overlaps small storage calls. When its threads are taken the caller does the work itself, so
 * calls can nest, and no listing waits behind another.
 */
public final class Probes implements AutoCloseable {
  private static final int THREADS = 32;

  private final ExecutorService pool =
      new ThreadPoolExecutor(
          0,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          Scheduler.daemons("probe"),
          (task, full) -> task.run());

  /** Results in the order of the inputs. The first failure ends the work and is thrown. */
  public <T, R> List<R> map(List<T> inputs, Function<T, R> call) {
    if (inputs.size() <= 1) {
      return inputs.stream().map(call).toList();
    }
    AtomicBoolean failed = new AtomicBoolean();
    List<CompletableFuture<R>> results = new ArrayList<>();
    for (int i = 0; i < inputs.size() && !failed.get(); i++) {
      T input = inputs.get(i);
      results.add(
          CompletableFuture.supplyAsync(() -> call.apply(input), pool)
              .whenComplete((result, failure) -> failed.compareAndSet(false, failure != null)));
    }
    return results.stream().map(Futures::join).toList();
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
