package io.deltaberg.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelTest {
  private final Parallel parallel = new Parallel(4);

  @Test
  void theMainTasksFailureWins() {
    Runnable other =
        () -> {
          throw new IllegalStateException("other");
        };

    assertThatThrownBy(() -> parallel.alongside(() -> "fine", other)).hasMessage("other");
    assertThatThrownBy(() -> parallel.alongside(() -> Integer.valueOf("main"), other))
        .isInstanceOf(NumberFormatException.class);
  }

  @Test
  void workGoesOnWithNoHelperAndGainsThoseThatComeFree() {
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> release = new CompletableFuture<>();
    AtomicBoolean taken = new AtomicBoolean();
    List<CompletableFuture<Void>> busy = new ArrayList<>();
    try {
      while (!taken.get()) {
        busy.add(
            parallel.start(
                () -> {
                  if (Thread.currentThread().equals(caller)) {
                    taken.set(true);
                  } else {
                    release.join();
                  }
                }));
      }

      assertThat(parallel.map(List.of(1, 2, 3), Parallel.CALLS, n -> n * n))
          .containsExactly(1, 4, 9);

      // The first item frees the helpers, and the second can end only if one of them does the
      // third.
      CompletableFuture<Void> third = new CompletableFuture<>();
      List<Runnable> items =
          List.of(
              () -> {
                release.complete(null);
                Parallel.await(busy);
              },
              () -> third.orTimeout(1, TimeUnit.MINUTES).join(),
              () -> third.complete(null));
      parallel.forEach(items, Parallel.CALLS, Runnable::run);
    } finally {
      release.complete(null);
      Parallel.await(busy);
    }
  }

  @Test
  void workInTurnsKeepsToTheCoresHoweverManyAskForIt() {
    Parallel shared = new Parallel();
    AtomicInteger running = new AtomicInteger();
    List<Integer> items = IntStream.range(0, 200).boxed().toList();

    List<List<Integer>> overlaps =
        shared.map(
            List.of(1, 2, 3, 4),
            4,
            caller ->
                shared.mapInTurns(
                    items,
                    item -> {
                      int together = running.incrementAndGet();
                      LockSupport.parkNanos(10_000);
                      running.decrementAndGet();
                      return together;
                    }));

    assertThat(overlaps)
        .allSatisfy(
            each -> assertThat(each).hasSize(200).allMatch(together -> together <= Parallel.CORES));
  }
}
