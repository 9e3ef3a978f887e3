package io.deltaberg.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class SchedulerTest {
  private static final long MB = 1 << 20;

  private final AtomicLong now = new AtomicLong();
  private final Scheduler scheduler =
      new Scheduler(1000 * MB, 250 * MB, 2, () -> Instant.ofEpochMilli(now.get()));
  private final Scheduler.Queue queue = scheduler.queue(4);
  private final List<String> runs = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    scheduler.close();
  }

  /** A job that takes some heap, and then runs until it is let go. */
  private final class Held {
    final CompletableFuture<HeapReservation> holding = new CompletableFuture<>();
    final CompletableFuture<Void> release = new CompletableFuture<>();
    final CompletableFuture<String> result;

    Held(String table, long bytes) {
      result =
          queue.submit(
              table,
              table,
              heap -> {
                heap.expect(bytes);
                runs.add(table);
                holding.complete(heap);
                release.join();
                heap.yieldIfOverdue();
                return table;
              });
    }

    @CanIgnoreReturnValue
    Held running() {
      holding.join();
      return this;
    }

    @CanIgnoreReturnValue
    String finish() {
      release.complete(null);
      return result.join();
    }
  }

  private void awaitWaitingForHeap(int jobs) {
    await()
        .forever()
        .pollInterval(Duration.ofMillis(2))
        .until(() -> scheduler.waitingForHeap() == jobs);
  }

  @Test
  void requestsDuringARunBecomeOneMoreRunAndHoldUpNoOtherTable() {
    Held first = new Held("slow", 0).running();
    List<Held> later = Stream.generate(() -> new Held("slow", 0)).limit(100).toList();
    new Held("other", 0).finish();
    assertThat(queue.waiting()).isOne();

    first.finish();

    assertThat(later).allMatch(job -> job.finish().equals("slow"));
    assertThat(runs).containsExactly("slow", "other", "slow");
  }

  @Test
  void oneTableHasOneJobAtATimeAcrossQueues() {
    Held first = new Held("t", 0).running();
    Scheduler.Queue other = scheduler.queue(1);

    CompletableFuture<Boolean> second = other.submit("clean-up", "t", heap -> runs.add("clean-up"));

    assertThat(other.running()).isZero();
    first.finish();
    assertThat(second.join()).isTrue();
  }

  @Test
  void aFullQueueHoldsUpNoOther() {
    List<Held> full = IntStream.range(0, 5).mapToObj(i -> new Held("t" + i, 0)).toList();

    assertThat(scheduler.queue(1).submit("u", "u", heap -> "done").join()).isEqualTo("done");
    assertThat(List.of(queue.running(), queue.waiting())).containsExactly(4, 1);
    full.forEach(Held::finish);
  }

  @Test
  void largeJobsWaitInOrderWithNoThreadAndSmallOnesPassThem() {
    Held first = new Held("first", 400 * MB).running();
    Held second = new Held("second", 400 * MB);
    awaitWaitingForHeap(1);
    Held third = new Held("third", 50 * MB);
    awaitWaitingForHeap(2);

    assertThat(queue.running()).isOne();
    new Held("small", 5 * MB).finish();
    first.finish();
    second.running();
    third.running();
    second.finish();
    third.finish();

    assertThat(runs).startsWith("first", "small").hasSize(4);
    assertThat(scheduler.reservedBytes()).isZero();
  }

  @Test
  void anUrgentLargeJobGoesBeforeThoseThatWait() {
    Held first = new Held("first", 400 * MB).running();
    Held second = new Held("second", 400 * MB);
    awaitWaitingForHeap(1);
    scheduler
        .urgentQueue(1)
        .submit(
            "urgent",
            "urgent",
            heap -> {
              heap.expect(400 * MB);
              return runs.add("urgent");
            });
    awaitWaitingForHeap(2);

    first.finish();
    second.finish();

    assertThat(runs).containsExactly("first", "urgent", "second");
  }

  @Test
  void aJobLargerThanTheBudgetRunsAloneOnceTheCacheHasMadeRoom() {
    scheduler.toMakeRoom(() -> runs.add("room"));
    Held other = new Held("other", 50 * MB).running();
    Held huge = new Held("huge", 800 * MB);
    awaitWaitingForHeap(1);

    other.finish();
    huge.finish();

    assertThat(runs).containsExactly("other", "room", "huge");
  }

  @Test
  void whatCannotFitAloneFailsWithAHeapInWhichItWould() {
    Function<HeapReservation, String> huge =
        heap -> {
          heap.expect(3000 * MB);
          IntStream.range(0, 3000).forEach(i -> heap.use(MB));
          return "done";
        };

    NotEnoughHeapException failure =
        catchThrowableOfType(
            NotEnoughHeapException.class, () -> Futures.join(queue.submit("t", "t", huge)));

    assertThat(scheduler.reservedBytes()).isZero();
    try (Scheduler larger =
        new Scheduler(failure.heapNeeded(), failure.heapNeeded() / 4, 2, InstantSource.system())) {
      assertThat(larger.queue(1).submit("t", "t", huge).join()).isEqualTo("done");
    }
  }

  @Test
  void aLongJobGivesWayToOneThatWaitsAndThenResumes() {
    Held copying = new Held("copying", 400 * MB).running();
    Held waiting = new Held("waiting", 400 * MB);
    awaitWaitingForHeap(1);

    now.addAndGet(Duration.ofMinutes(2).toMillis());
    copying.release.complete(null);
    waiting.running().finish();

    assertThat(copying.finish()).isEqualTo("copying");
    assertThat(runs).containsExactly("copying", "waiting", "copying");
  }

  @Test
  void aPausedTableWaitsAndAClosedQueueCancelsIt() {
    queue.pause("t", Duration.ofDays(1));
    Held paused = new Held("t", 0);
    new Held("other", 0).finish();

    queue.close();

    assertThat(paused.result).isCancelled();
    assertThat(runs).containsExactly("other");
  }

  @Test
  void aJobThatDiesFreesItsTable() {
    CompletableFuture<String> died =
        queue.submit(
            "t",
            "t",
            heap -> {
              throw new OutOfMemoryError();
            });

    assertThatThrownBy(() -> Futures.join(died)).isInstanceOf(OutOfMemoryError.class);
    assertThat(new Held("t", 0).finish()).isEqualTo("t");
  }

  @Test
  void aLargeJobWaitsForSmallOnesThatFillTheHeap() {
    Scheduler.Queue wide = scheduler.queue(30);
    CompletableFuture<Void> release = new CompletableFuture<>();
    for (int i = 0; i < 30; i++) {
      wide.submit(
          i,
          i,
          heap -> {
            heap.expect(15 * MB);
            return release.join();
          });
    }
    await().forever().until(() -> scheduler.reservedBytes() == 30 * 15 * MB);

    Held large = new Held("large", 700 * MB);
    awaitWaitingForHeap(1);
    assertThat(runs).isEmpty();

    release.complete(null);
    assertThat(large.finish()).isEqualTo("large");
  }
}
