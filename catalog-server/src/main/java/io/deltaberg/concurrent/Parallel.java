package io.deltaberg.concurrent;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * Overlaps independent calls. The caller always works too, and never waits for a helper, so a large
 * translation can slow a small one but not stop it. Each warehouse has helpers of its own, so that
 * a silent store takes no other's.
 */
public final class Parallel {
  /** For work that only computes. */
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  /** For work that both waits on storage and holds much memory. */
  public static final int MIXED = Math.min(2 * CORES, 16);

  /** For work that mostly waits on storage. */
  public static final int CALLS = 32;

  /** Leaves half of a bucket's connections to loads that translate nothing. */
  private static final int MAX_HELPERS = Math.max(256, 4 * CORES);

  private final Semaphore idleHelpers;
  private final Semaphore processors = new Semaphore(CORES, true);

  /** Threads start when needed and end when idle, so there is nothing to close. */
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Scheduler.daemons("helper"));

  /**
   * For a few calls that only look at files. On a disk, another thread costs more than such a call.
   */
  public static int forLooks(boolean onDisk) {
    return onDisk ? 1 : CALLS;
  }

  public Parallel() {
    this(MAX_HELPERS);
  }

  public Parallel(int helpers) {
    idleHelpers = new Semaphore(helpers);
  }

  /** Results in the order of the items. */
  public <T, R> List<R> map(List<T> items, int width, Function<T, R> function) {
    List<R> results = new ArrayList<>(Collections.nCopies(items.size(), null));
    run(items.size(), width, index -> results.set(index, function.apply(items.get(index))));
    return results;
  }

  public <T> void forEach(List<T> items, int width, Consumer<T> action) {
    run(items.size(), width, index -> action.accept(items.get(index)));
  }

  /** Whether every check holds. At a width of 1, they are made in order until one fails. */
  public boolean allHold(List<BooleanSupplier> checks, int width) {
    return width == 1
        ? checks.stream().allMatch(BooleanSupplier::getAsBoolean)
        : !map(checks, width, BooleanSupplier::getAsBoolean).contains(false);
  }

  /**
   * For long work that mostly computes. All callers together keep at most {@link #CORES} threads
   * busy, since more would finish no sooner and would crowd out small loads. Calls must not nest.
   */
  @CanIgnoreReturnValue
  public <T, R> List<R> mapInTurns(List<T> items, Function<T, R> function) {
    return map(
        items,
        CORES,
        item -> {
          processors.acquireUninterruptibly();
          try {
            return function.apply(item);
          } finally {
            processors.release();
          }
        });
  }

  /** Runs two tasks side by side and returns the first's result. If both fail, its failure wins. */
  public <T> T alongside(Supplier<T> main, Runnable other) {
    CompletableFuture<Void> started = start(other);
    T result;
    try {
      result = main.get();
    } finally {
      started.exceptionally(failure -> null).join();
    }
    await(List.of(started));
    return result;
  }

  /** When every helper is taken, the task is done on return. */
  public CompletableFuture<Void> start(Runnable task) {
    return onHelper(task).orElseGet(() -> CompletableFuture.runAsync(task, Runnable::run));
  }

  private Optional<CompletableFuture<Void>> onHelper(Runnable task) {
    if (!idleHelpers.tryAcquire()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          CompletableFuture.runAsync(task, threads)
              .whenComplete((done, failure) -> idleHelpers.release()));
    } catch (OutOfMemoryError noThread) {
      idleHelpers.release();
      throw noThread;
    }
  }

  /** Waits for every task, even after one has failed, and then throws a failure as it was. */
  public static void await(Collection<CompletableFuture<Void>> tasks) {
    Futures.join(CompletableFuture.allOf(tasks.toArray(new CompletableFuture<?>[0])));
  }

  private void run(int count, int width, IntConsumer action) {
    AtomicInteger next = new AtomicInteger();
    Runnable helper = () -> drain(next, count, action);
    List<CompletableFuture<Void>> workers = new ArrayList<>();
    // Before each item, because helpers that were all taken at the start may have come free.
    IntConsumer recruitAndAct =
        index -> {
          for (int missing = Math.min(width, count - index) - 1 - workers.size();
              missing > 0;
              missing--) {
            onHelper(helper).ifPresent(workers::add);
          }
          action.accept(index);
        };
    CompletableFuture<Void> own =
        CompletableFuture.runAsync(() -> drain(next, count, recruitAndAct), Runnable::run);
    workers.add(own);
    await(workers);
  }

  /** Takes items until none is left. A failure leaves none for the others. */
  private static void drain(AtomicInteger next, int count, IntConsumer action) {
    try {
      for (int index; (index = next.getAndIncrement()) < count; ) {
        action.accept(index);
      }
    } finally {
      next.set(count);
    }
  }
}
