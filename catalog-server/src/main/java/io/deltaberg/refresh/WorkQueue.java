package io.deltaberg.refresh;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;

/**
 * Works on each key one run at a time. Any number of requests for a key become one run, which
 * begins after the last of them: a run that has begun may have read the log too early.
 */
final class WorkQueue<K> {
  private final ScheduledExecutorService threads;
  private final Function<K, Duration> work;

  // Guarded by this.
  private final Map<K, CompletableFuture<Void>> waiting = new HashMap<>();
  private final Set<K> occupied = new HashSet<>();

  /**
   * @param work returns how long the key must rest before its next run
   */
  WorkQueue(ScheduledExecutorService threads, Function<K, Duration> work) {
    this.threads = threads;
    this.work = work;
  }

  /** The result completes when the run has ended, however it ended. */
  @CanIgnoreReturnValue
  synchronized CompletableFuture<Void> submit(K key) {
    CompletableFuture<Void> done = waiting.computeIfAbsent(key, same -> new CompletableFuture<>());
    if (occupied.add(key)) {
      threads.execute(() -> run(key));
    }
    return done;
  }

  /** The keys that are waiting, being worked on or resting. */
  synchronized int size() {
    return occupied.size();
  }

  private void run(K key) {
    CompletableFuture<Void> done = take(key);
    Duration rest = Duration.ZERO;
    try {
      rest = work.apply(key);
    } finally {
      Threads.after(rest, threads, () -> release(key));
      done.complete(null);
    }
  }

  private synchronized CompletableFuture<Void> take(K key) {
    return Objects.requireNonNull(waiting.remove(key));
  }

  private synchronized void release(K key) {
    if (waiting.containsKey(key)) {
      threads.execute(() -> run(key));
    } else {
      occupied.remove(key);
    }
  }
}
