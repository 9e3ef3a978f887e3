package io.deltaberg.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.storage.FileInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeapTurnTest {
  private final Semaphore turns = new Semaphore(1);

  private static List<FileInfo> log(long bytes) {
    return List.of(new FileInfo("file:///t/_delta_log/0.json", bytes, 0, ""));
  }

  @Test
  void onlyALargeTableWaitsForAnother() throws InterruptedException {
    HeapTurn first = new HeapTurn(turns);
    first.admit(log(HeapTurn.SMALL_LOG + 1));
    first.admit(log(1));
    HeapTurn second = new HeapTurn(turns);
    second.admit(log(HeapTurn.SMALL_LOG));

    CompletableFuture<Void> grown = Parallel.start(() -> second.admit(log(1)));
    while (!turns.hasQueuedThreads() && !grown.isDone()) {
      Thread.sleep(1);
    }
    assertThat(grown).isNotDone();
    first.close();
    grown.join();

    assertThat(turns.availablePermits()).isZero();
  }

  @Test
  void firstLoadsDoNotHoldUpAPublishedTable() {
    List<HeapTurn> firstLoads =
        Stream.generate(HeapTurn::ofFirstLoad).limit(HeapTurn.TURNS).toList();
    HeapTurn published = HeapTurn.ofPublishedTable();
    try {
      firstLoads.forEach(HeapTurn::next);

      assertThat(Parallel.start(published::next)).succeedsWithin(Duration.ofMinutes(1));
    } finally {
      firstLoads.forEach(HeapTurn::close);
      published.close();
    }
  }

  @Test
  void givesBackOnlyWhatItTook() {
    HeapTurn large = new HeapTurn(turns);
    large.admit(log(HeapTurn.SMALL_LOG + 1));
    large.next();
    large.close();
    large.close();
    new HeapTurn(turns).close();

    assertThat(turns.availablePermits()).isOne();
  }
}
