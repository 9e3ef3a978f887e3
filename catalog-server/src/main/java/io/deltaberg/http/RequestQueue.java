package io.deltaberg.http;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the threads that one warehouse's requests hold, since each may block on a store, a token
 * service or a database that has gone silent. Further requests wait in order, with no thread. They
 * are turned away soon if no request finishes, and later if the queue is only slow.
 */
final class RequestQueue {
  /** The longest wait in a queue that moves, as a multiple of the wait in one that does not. */
  private static final int MAX_WAITS = 5;

  private final String warehouse;
  private final ServerCapacity capacity;
  private final Executor threads;
  private final Scheduler scheduler;
  private final Counter rejected;

  // Guarded by this.
  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private int running;
  private long finished;

  RequestQueue(
      String warehouse,
      ServerCapacity capacity,
      Executor threads,
      Scheduler scheduler,
      MeterRegistry meters) {
    this.warehouse = warehouse;
    this.capacity = capacity;
    this.threads = threads;
    this.scheduler = scheduler;
    Gauge.builder("deltaberg.http.queue.running", this::running)
        .description("Requests that hold one of the warehouse's threads")
        .tag("warehouse", warehouse)
        .register(meters);
    Gauge.builder("deltaberg.http.queue.waiting", this::waiting)
        .description("Requests that wait for one of the warehouse's threads")
        .tag("warehouse", warehouse)
        .register(meters);
    this.rejected =
        Counter.builder("deltaberg.http.queue.rejected")
            .description("Requests that got 503 because none of the warehouse's threads came free")
            .tag("warehouse", warehouse)
            .register(meters);
  }

  /** Runs the work, on the caller's thread if there is room, or else reports why it never will. */
  void submit(Runnable work, Consumer<HttpException> onRejection) {
    synchronized (this) {
      if (running == capacity.threadsPerWarehouse()) {
        waiting.add(work);
        checkLater(work, onRejection, 1);
        return;
      }
      running++;
    }
    run(work);
  }

  private void run(Runnable work) {
    try {
      work.run();
    } finally {
      Runnable next = finish();
      if (next != null) {
        threads.execute(() -> run(next));
      }
    }
  }

  /** Returns the waiting work that takes the place of the finished one. */
  private synchronized @Nullable Runnable finish() {
    finished++;
    if (waiting.isEmpty()) {
      running--;
      return null;
    }
    Runnable next = waiting.iterator().next();
    waiting.remove(next);
    return next;
  }

  private synchronized void checkLater(
      Runnable work, Consumer<HttpException> onRejection, int waits) {
    long finishedBefore = finished;
    Runnable check =
        () -> {
          synchronized (this) {
            if (!waiting.contains(work)) {
              return;
            }
            if (finished > finishedBefore && waits < MAX_WAITS) {
              checkLater(work, onRejection, waits + 1);
              return;
            }
            waiting.remove(work);
          }
          rejected.increment();
          String message = "Warehouse %s has too many requests waiting for its store. Try again";
          onRejection.accept(new HttpException(503, message.formatted(warehouse)));
        };
    scheduler.schedule(check, capacity.queueWait());
  }

  private synchronized int running() {
    return running;
  }

  private synchronized int waiting() {
    return waiting.size();
  }
}
