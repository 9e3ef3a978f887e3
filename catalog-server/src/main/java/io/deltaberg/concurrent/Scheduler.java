package io.deltaberg.concurrent;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Runs all of a process's background work. A job gets a thread only when its queue has a free
 * place, no other job has its table, and its heap is reserved. Until then it costs almost nothing.
 *
 * <p>Small jobs start in the order of their queue. Large ones start in one order across all queues,
 * and small ones pass them. One lock guards all state, and is never held while a job runs.
 */
public final class Scheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);

  /** How long a large job that can resume keeps its place while another waits. */
  private static final Duration TIME_SLICE = Duration.ofMinutes(1);

  private final HeapBudget budget;
  private final InstantSource clock;
  private final ExecutorService threads = Executors.newCachedThreadPool(daemons("job"));
  private final ScheduledExecutorService timer =
      new ScheduledThreadPoolExecutor(1, daemons("timer"), new ThreadPoolExecutor.DiscardPolicy());

  private final List<Queue> queues = new ArrayList<>();
  private final List<Job<?>> waitingLarge = new ArrayList<>();
  private final Multiset<Object> taken = HashMultiset.create();
  private volatile Runnable makeRoom = () -> {};
  private boolean closed;

  /**
   * @param cacheBytes the part of the heap that a cache may fill
   */
  public Scheduler(long heapBytes, long cacheBytes, int maxLargeJobs, InstantSource clock) {
    this.budget = new HeapBudget(heapBytes, cacheBytes, maxLargeJobs);
    this.clock = clock;
  }

  /** Work that is cut off at exit does no harm, because a publication is one atomic write. */
  public static ThreadFactory daemons(String name) {
    return new ThreadFactoryBuilder().setNameFormat(name + "-%d").setDaemon(true).build();
  }

  /** Sets what empties the cache, for a job that needs the cache's part of the heap too. */
  public void toMakeRoom(Runnable action) {
    makeRoom = action;
  }

  /** A new queue, of which this many jobs may run at a time. */
  public Queue queue(int places) {
    return add(new Queue(places, false));
  }

  /** Like {@link #queue}, but its large jobs go before those of other queues. */
  public Queue urgentQueue(int places) {
    return add(new Queue(places, true));
  }

  private synchronized Queue add(Queue queue) {
    queues.add(queue);
    return queue;
  }

  /** Runs a task on the one timer thread, so the task must only submit work. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failure.
  public void after(Duration delay, Runnable task) {
    timer.schedule(
        () -> {
          try {
            task.run();
          } catch (RuntimeException | OutOfMemoryError e) {
            LOG.warn("A timed task failed", e);
          }
        },
        delay.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  public long budgetBytes() {
    return budget.shared();
  }

  public synchronized long reservedBytes() {
    return budget.reserved();
  }

  /** Whether at most one job runs, and a slight one, such as a look at the settings file. */
  public synchronized boolean isIdle() {
    return budget.reserved() <= HeapBudget.FIRST_BYTES;
  }

  /** The large jobs that wait for heap. */
  public synchronized int waitingForHeap() {
    return waitingLarge.size();
  }

  @Override
  public void close() {
    queues().forEach(Queue::close);
    synchronized (this) {
      closed = true;
    }
    timer.shutdownNow();
    threads.shutdownNow();
  }

  private synchronized List<Queue> queues() {
    return List.copyOf(queues);
  }

  private synchronized void dispatch() {
    for (Iterator<Job<?>> large = waitingLarge.iterator(); large.hasNext() && !closed; ) {
      Job<?> job = large.next();
      if (job.mayStart()) {
        if (!job.tryStart()) {
          break;
        }
        large.remove();
      }
    }
    for (Queue queue : queues) {
      Iterator<Job<?>> small = queue.waitingSmall.iterator();
      while (small.hasNext() && queue.running < queue.places && !closed) {
        Job<?> job = small.next();
        if (job.mayStart()) {
          if (!job.tryStart()) {
            break;
          }
          small.remove();
        }
      }
    }
  }

  /** Jobs of one kind. Each warehouse has its own, so that a silent store fills no other's. */
  public final class Queue implements AutoCloseable {
    private final int places;
    private final boolean urgent;
    private final Set<Job<?>> waitingSmall = new LinkedHashSet<>();
    private final Map<Object, Job<?>> waitingById = new HashMap<>();
    private int running;
    private volatile boolean open = true;

    private Queue(int places, boolean urgent) {
      this.places = places;
      this.urgent = urgent;
    }

    /**
     * Asks for a run that begins after this call. Callers with an equal id share a job while it
     * waits, but never one that has begun, which may have read the log too early for them.
     *
     * @param id equal ids must stand for the same work
     * @param resource no two jobs with an equal one run at a time, in any queue
     */
    @CanIgnoreReturnValue
    @SuppressWarnings("unchecked") // The same work has the same type of result.
    public <T> CompletableFuture<T> submit(
        Object id, Object resource, Function<HeapReservation, T> work) {
      synchronized (Scheduler.this) {
        if (!open) {
          return CompletableFuture.failedFuture(new CancellationException());
        }
        Job<T> job = (Job<T>) waitingById.get(id);
        if (job == null) {
          job = new Job<>(this, id, resource, work);
          job.enqueue();
          dispatch();
        }
        return job.result;
      }
    }

    /** Runs a task after a delay, and again a pause after each run, until the queue is closed. */
    public void repeat(Duration delay, Duration pause, Runnable task) {
      Function<HeapReservation, Boolean> run =
          heap -> {
            try {
              task.run();
            } catch (RuntimeException e) {
              LOG.warn("Background work failed: {}", e.toString());
            } finally {
              repeat(pause, pause, task);
            }
            return true;
          };
      after(delay, () -> submit(task, task, run));
    }

    /** Keeps jobs on a resource from starting for a while. */
    public void pause(Object resource, Duration time) {
      synchronized (Scheduler.this) {
        taken.add(resource);
      }
      after(time, () -> free(resource));
    }

    public int waiting() {
      synchronized (Scheduler.this) {
        return waitingById.size();
      }
    }

    public int running() {
      synchronized (Scheduler.this) {
        return running;
      }
    }

    /** Cancels the jobs that wait. Those that run are left to finish. */
    @Override
    public void close() {
      List<Job<?>> cancelled;
      synchronized (Scheduler.this) {
        open = false;
        queues.remove(this);
        cancelled = new ArrayList<>(waitingSmall);
        waitingLarge.stream().filter(job -> job.queue == this).forEach(cancelled::add);
        waitingLarge.removeAll(cancelled);
        waitingSmall.clear();
        waitingById.clear();
        dispatch();
      }
      cancelled.forEach(job -> job.result.cancel(false));
    }
  }

  private synchronized void free(Object resource) {
    taken.remove(resource);
    dispatch();
  }

  private final class Job<T> implements HeapReservation {
    private final Queue queue;
    private final Object id;
    private final Object resource;
    private final Function<HeapReservation, T> work;
    private final CompletableFuture<T> result = new CompletableFuture<>();

    /** The job's log lines carry the id of the request that asked for it first. */
    private final @Nullable Map<String, String> logContext = MDC.getCopyOfContextMap();

    private final AtomicLong used = new AtomicLong();
    private volatile long expected;
    private volatile long reserved;
    private long wanted = HeapBudget.FIRST_BYTES;
    private long spare;
    private Instant startedAt = Instant.MIN;

    Job(Queue queue, Object id, Object resource, Function<HeapReservation, T> work) {
      this.queue = queue;
      this.id = id;
      this.resource = resource;
      this.work = work;
    }

    void enqueue() {
      queue.waitingById.putIfAbsent(id, this);
      if (budget.isLarge(wanted)) {
        waitingLarge.add(ahead().size(), this);
      } else {
        queue.waitingSmall.add(this);
      }
    }

    /** The large jobs that wait, and that this one must not pass. */
    private List<Job<?>> ahead() {
      return waitingLarge.stream().takeWhile(job -> job.queue.urgent || !queue.urgent).toList();
    }

    boolean mayStart() {
      return queue.running < queue.places && !taken.contains(resource);
    }

    boolean tryStart() {
      if (!budget.tryResize(0, wanted)) {
        return false;
      }
      reserved = wanted;
      used.set(0);
      startedAt = clock.instant();
      try {
        threads.execute(this::run);
      } catch (OutOfMemoryError noThread) {
        // The job keeps its place in the queue, and is tried again when another one comes or goes.
        budget.release(wanted);
        return false;
      }
      queue.waitingById.remove(id, this);
      queue.running++;
      taken.add(resource);
      return true;
    }

    private void run() {
      MDC.setContextMap(logContext);
      Runnable report;
      try {
        makeRoomIfNeeded();
        T value = work.apply(this);
        report = () -> result.complete(value);
      } catch (JobDeferredException deferred) {
        report = this::runLater;
      } catch (RuntimeException | Error e) {
        report = () -> result.completeExceptionally(e);
      }
      MDC.clear();
      synchronized (Scheduler.this) {
        budget.release(reserved);
        budget.releaseSpare(spare);
        spare = 0;
        queue.running--;
        free(resource);
      }
      // Outside the lock, because whoever waits for the result goes on in this thread.
      report.run();
    }

    private void runLater() {
      synchronized (Scheduler.this) {
        if (queue.open) {
          enqueue();
          dispatch();
          return;
        }
      }
      result.cancel(false);
    }

    private void makeRoomIfNeeded() {
      if (reserved > budget.shared()) {
        makeRoom.run();
      }
    }

    @Override
    public void expect(long bytes) {
      expected = Math.max(expected, bytes);
      reserve(bytes);
    }

    @Override
    public void expectLongRun() {
      reserve(budget.smallestLarge());
    }

    @Override
    public void use(long bytes) {
      long total = used.addAndGet(bytes);
      if (total > budget.largestAlone()) {
        throw new NotEnoughHeapException(HeapBudget.heapFor(Math.max(total, expected)));
      }
      if (total > reserved) {
        // In steps, so that the lock is seldom taken and a job is seldom deferred twice.
        reserve(total + total / 4);
      }
    }

    private void reserve(long bytes) {
      synchronized (Scheduler.this) {
        long next = Math.min(bytes, budget.largestAlone());
        if (next <= reserved) {
          return;
        }
        wanted = Math.max(wanted, next);
        boolean wouldOvertake =
            budget.isLarge(next) && !budget.isLarge(reserved) && isKeepingOneWaiting();
        if (wouldOvertake || !budget.tryResize(reserved, next)) {
          throw new JobDeferredException();
        }
        reserved = next;
      }
      makeRoomIfNeeded();
    }

    private boolean isKeepingOneWaiting() {
      return ahead().stream().anyMatch(Job::mayStart);
    }

    @Override
    public boolean tryUseSpare(long bytes) {
      synchronized (Scheduler.this) {
        boolean granted = budget.tryReserveSpare(bytes);
        spare += granted ? bytes : 0;
        return granted;
      }
    }

    @Override
    public void yieldIfOverdue() {
      synchronized (Scheduler.this) {
        if (budget.isLarge(reserved)
            && clock.instant().isAfter(startedAt.plus(TIME_SLICE))
            && isKeepingOneWaiting()) {
          throw new JobDeferredException();
        }
      }
    }
  }
}
