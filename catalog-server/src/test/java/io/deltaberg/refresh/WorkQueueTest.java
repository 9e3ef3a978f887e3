package io.deltaberg.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class WorkQueueTest {
  private final ScheduledExecutorService threads = Threads.pool("test", 4);
  private final List<String> runs = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() {
    threads.shutdownNow();
  }

  @Test
  void requestsDuringARunBecomeOneMoreRunAndHoldUpNoOtherKey() {
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Void> gate = new CompletableFuture<>();
    WorkQueue<String> queue =
        new WorkQueue<>(
            threads,
            key -> {
              runs.add(key);
              if (key.equals("slow")) {
                started.complete(null);
                gate.join();
              }
              return Duration.ZERO;
            });

    CompletableFuture<Void> first = queue.submit("slow");
    started.join();
    List<CompletableFuture<Void>> later =
        Stream.generate(() -> queue.submit("slow")).limit(100).toList();
    queue.submit("other").join();
    assertThat(first).isNotDone();
    gate.complete(null);
    later.forEach(CompletableFuture::join);

    await().forever().until(() -> queue.size() == 0);
    assertThat(runs).containsExactly("slow", "other", "slow");
  }

  @Test
  void aKeyRestsAsLongAsItsRunAsks() {
    WorkQueue<String> queue =
        new WorkQueue<>(
            threads,
            key -> {
              runs.add(key);
              return Duration.ofDays(1);
            });

    queue.submit("busy").join();
    CompletableFuture<Void> again = queue.submit("busy");
    queue.submit("other").join();

    assertThat(again).isNotDone();
    assertThat(runs).containsExactly("busy", "other");
  }

  @Test
  void aRunThatDiesFreesItsKey() {
    WorkQueue<String> queue =
        new WorkQueue<>(
            threads,
            key -> {
              runs.add(key);
              throw new OutOfMemoryError();
            });

    queue.submit("table").join();
    queue.submit("table").join();

    assertThat(runs).containsExactly("table", "table");
  }
}
