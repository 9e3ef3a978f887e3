package io.deltaberg.conformance.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.operations.RefreshedLakes.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times a commit, from the start of its upload until a reader that skips the server has read the
 * new metadata from the store. The build runs it only when it is named.
 */
class EventLatencyBenchmark {
  private static final int COMMITS = 60;

  @Test
  void commitToPublishedMetadata(@TempDir Path folder) throws Exception {
    Recording recording = Recording.of(folder.resolve("recording"), COMMITS + 1);
    try (RefreshedLakes lakes = RefreshedLakes.start(folder)) {
      measure("MinIO, webhook", recording, lakes.onMinio("lake/sales/orders"));
      measure("moto S3, SQS", recording, lakes.onMoto("direct", "lake/sales/orders"));
      assertThat(new Http(lakes.server().uri(), null).meter("deltaberg_loads_total")).isZero();
    }
  }

  private static void measure(String name, Recording recording, Table table) throws Exception {
    recording.create(table.target());
    awaitVersion(table, 0);
    long[] millis = new long[COMMITS];
    for (int version = 1; version <= COMMITS; version++) {
      long start = System.nanoTime();
      recording.commit(table.target(), version);
      awaitVersion(table, version);
      millis[version - 1] = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }
    Arrays.sort(millis);
    System.out.printf(
        "%s: %d commits, median %d ms, 95th percentile %d ms, slowest %d ms%n",
        name, COMMITS, millis[COMMITS / 2], millis[COMMITS * 95 / 100], millis[COMMITS - 1]);
  }

  private static void awaitVersion(Table table, int version) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(20))
        .pollInSameThread()
        .ignoreExceptions()
        .until(() -> table.publishedVersion() == version);
  }
}
