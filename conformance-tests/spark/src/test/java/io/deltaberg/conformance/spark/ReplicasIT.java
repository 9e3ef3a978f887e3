package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.Test;

/** Server processes that race each other, or die. */
class ReplicasIT {
  private static final int COMMITS = 100;

  @Test
  void twoServersAgreeOnEachVersionUnderConcurrentCommits() throws Exception {
    Lake lake = Lake.create("replicas");
    DeltaFolder table = lake.table("raced").run("CREATE TABLE $t USING delta AS SELECT 0L AS id");
    Appender appender = new Appender(table, ids());
    AtomicLong committed = new AtomicLong();
    AtomicLong loaded = new AtomicLong(-1);
    Map<Long, Set<String>> locations = new ConcurrentHashMap<>();
    Set<String> uuids = ConcurrentHashMap.newKeySet();
    ExecutorService readers = Executors.newCachedThreadPool();

    try (Server first = lake.serve("");
        Server second = lake.serve("")) {
      List<Future<?>> loops = new ArrayList<>();
      for (Server server : List.of(first, second, first, second)) {
        loops.add(
            readers.submit(
                () -> {
                  long version = -1;
                  while (version < COMMITS) {
                    long finished = committed.get();
                    TableMetadata metadata = server.metadata(table);
                    version = Versions.current(metadata);
                    assertThat(version).as("freshness").isGreaterThanOrEqualTo(finished);
                    locations
                        .computeIfAbsent(version, unused -> ConcurrentHashMap.newKeySet())
                        .add(metadata.metadataFileLocation());
                    uuids.add(metadata.uuid());
                    loaded.accumulateAndGet(version, Math::max);
                  }
                }));
      }
      while (appender.hasNext()) {
        // Commits keep two ahead of the loads, so that they land in mid-translation.
        awaitClosely(
            () -> loaded.get() >= committed.get() - 1 || loops.stream().anyMatch(Future::isDone));
        committed.set(appender.commitNext());
      }
      for (Future<?> loop : loops) {
        loop.get();
      }

      assertThat(uuids).hasSize(1);
      assertThat(locations).hasSizeGreaterThanOrEqualTo(COMMITS / 2);
      assertThat(locations)
          .allSatisfy((version, files) -> assertThat(files).as("version %d", version).hasSize(1));
      Queries.assertExact(table, first);
      table.rows(COMMITS / 2).assertReadBy(second.read(table, COMMITS / 2), "an older version");
    } finally {
      readers.shutdownNow();
    }
  }

  @Test
  void aServerKilledInMidTranslationLeavesNothingWrong() throws Exception {
    Lake lake = Lake.create("killed");
    DeltaFolder history =
        lake.table("history").run("CREATE TABLE $t USING delta AS SELECT 0L AS id");
    Appender appender = new Appender(history, ids());
    DeltaFolder copied =
        lake.table("copied")
            .run(
                """
                CREATE TABLE $t USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
                AS SELECT id, array(id) AS list FROM range(0, 60, 1, 30)""");
    Server server = lake.serve("copy: when-needed");
    try {
      String uuid = server.metadata(history).uuid();
      while (appender.hasNext()) {
        appender.commitNext();
      }

      server = killWhileItWrites(server, history);
      server = killWhileItWrites(server, copied);

      assertThat(server.metadata(history).uuid()).isEqualTo(uuid);
      assertThat(Versions.offered(server.metadata(history))).hasSize(COMMITS + 1);
      Queries.assertExact(history, server);
      Queries.assertExact(copied, server);
    } finally {
      server.close();
    }
  }

  /** Returns the server that takes over. */
  private static Server killWhileItWrites(Server server, DeltaFolder table)
      throws IOException, InterruptedException {
    int before = countFiles(table.ourFolder());
    CompletableFuture<?> load = CompletableFuture.runAsync(() -> server.load(table));
    awaitClosely(() -> countFiles(table.ourFolder()) > before + 5 || load.isDone());
    server.process().kill();
    return server.restart();
  }

  /** Lists names alone, because files come and go meanwhile. */
  private static int countFiles(Path folder) {
    String[] names = folder.toFile().list();
    return names == null
        ? 0
        : Stream.of(names).mapToInt(name -> 1 + countFiles(folder.resolve(name))).sum();
  }

  private static void awaitClosely(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(2)).atMost(Duration.ofMinutes(2)).until(condition);
  }

  private static List<Long> ids() {
    return LongStream.rangeClosed(1, COMMITS).boxed().toList();
  }
}
