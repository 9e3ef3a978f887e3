package io.deltaberg.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationEvent;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Replaces, restores, cleans and drops a log before each storage call of a translation in turn.
 * Whatever is published must be a history that the table had, and the next load must give the
 * history that it has now.
 *
 * <p>Each data file holds one row of its own, so the files of a snapshot tell its rows. All commits
 * of a version have one length, as when a job is run again. {@code -Dchanging-log.seeds} runs more,
 * each at every call.
 */
@Tag("slow")
class ChangingLogTest {
  private static final int SEEDS = Integer.getInteger("changing-log.seeds", 200);

  /** These seeds try every call. The others try every fifth, each from a start of its own. */
  private static final int THOROUGH_SEEDS = Integer.getInteger("changing-log.seeds", 30);

  private static final String TABLE = "s3://bucket/t";
  private static final String LOG = TABLE + "/_delta_log/";

  /** With no helpers, the order of calls depends on the seed alone. */
  private static final Parallel PARALLEL = new Parallel(0);

  private static final int DATA_FILES = 30;
  private static final MemoryStorage DATA = new MemoryStorage();
  private static final Map<Integer, String> ADDS = new HashMap<>();

  private final AtomicLong now = new AtomicLong();
  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);

  @BeforeAll
  static void writeDataFiles(@TempDir Path folder) throws IOException {
    TestTable table = new TestTable(folder);
    for (int row = 10; row < 10 + DATA_FILES; row++) {
      ADDS.put(row, table.file("f" + row, row));
      DATA.write(TABLE + "/f" + row, Files.readAllBytes(folder.resolve("f" + row)));
    }
  }

  /** A table's commits, and its rows after each. */
  private record History(String id, List<String> commits, List<SortedSet<Integer>> rows) {
    static History of(String id) {
      return new History(id, List.of(), List.of());
    }

    History upTo(int versions) {
      return new History(id, commits.subList(0, versions), rows.subList(0, versions));
    }

    /** Every commit adds a row, and every third removes one too. */
    History extendedTo(int versions, Random random) {
      History longer = new History(id, new ArrayList<>(commits), new ArrayList<>(rows));
      for (int version = commits.size(); version < versions; version++) {
        SortedSet<Integer> live =
            new TreeSet<>(version == 0 ? Set.of() : longer.rows.get(version - 1));
        int added =
            random
                .ints(10, 10 + DATA_FILES)
                .filter(row -> !live.contains(row))
                .findFirst()
                .orElseThrow();
        String commit =
            "{\"commitInfo\":{\"txnId\":\"%016x\"}}\n%s%s\n"
                .formatted(random.nextLong(), version == 0 ? definition() : "", ADDS.get(added));
        if (version % 3 == 2) {
          int removed = List.copyOf(live).get(random.nextInt(live.size()));
          live.remove(removed);
          commit += TestTable.remove("f" + removed) + "\n";
        }
        live.add(added);
        longer.commits.add(commit);
        longer.rows.add(live);
      }
      return longer;
    }

    String definition() {
      return TestTable.PROTOCOL + "\n" + TestTable.metadata(id, "long") + "\n";
    }

    void write(MemoryStorage store, int from, int to) {
      IntStream.range(from, to)
          .forEach(
              version ->
                  store.write(
                      LogFolder.commit(TABLE, version), commits.get(version).getBytes(UTF_8)));
    }

    void checkpoint(MemoryStorage store, int version) {
      String actions =
          definition() + rows.get(version).stream().map(ADDS::get).collect(joining("\n"));
      store.write(LOG + "%020d.checkpoint.0a.json".formatted(version), actions.getBytes(UTF_8));
    }

    boolean explains(Map<Long, Set<Integer>> snapshots) {
      return snapshots.entrySet().stream()
          .allMatch(
              each ->
                  each.getKey() < rows.size()
                      && rows.get(each.getKey().intValue()).equals(each.getValue()));
    }
  }

  private static void deleteCommits(MemoryStorage store, int from, int to) {
    store.removeIf(
        IntStream.range(from, to).mapToObj(version -> LogFolder.commit(TABLE, version)).toList()
            ::contains);
  }

  private TableSource source(Storage store) {
    return TableSource.alone(
        "db.t",
        TABLE,
        TABLE + "/_deltaberg",
        store,
        PARALLEL,
        () -> Instant.ofEpochMilli(now.get()));
  }

  /** As a server does it. */
  private Publication load(TableSource source, Publication cached) {
    return cached != null && Publisher.isCurrent(source, cached)
        ? cached
        : publisher.publish(source, cached);
  }

  /** The rows of each snapshot, by Delta version, as Iceberg's own reader finds them. */
  private static Map<Long, Set<Integer>> snapshots(Publication publication, Storage store) {
    Table table = TestTable.open(publication, store);
    Map<Long, Set<Integer>> rows = new TreeMap<>();
    Map<String, List<Integer>> byManifest = new HashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      Set<Integer> live = new TreeSet<>();
      for (ManifestFile manifest : snapshot.dataManifests(table.io())) {
        live.addAll(byManifest.computeIfAbsent(manifest.path(), path -> rows(manifest, table)));
      }
      rows.put(snapshot.sequenceNumber() - 1, live);
    }
    return rows;
  }

  private static List<Integer> rows(ManifestFile manifest, Table table) {
    List<Integer> rows = new ArrayList<>();
    ManifestFiles.readPaths(manifest, table.io(), table.specs())
        .forEach(path -> rows.add(Integer.valueOf(path.substring(path.length() - 2))));
    return rows;
  }

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void neverServesAHistoryThatTheTableDidNotHave(int seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    int published = random.nextInt(3);
    int versions = published + 1 + random.nextInt(seed % 10 == 0 ? 9 : 2);
    History before = History.of("first").extendedTo(versions, random);
    MemoryStorage start = DATA.copy();
    before.write(start, 0, published);
    Publication first = published == 0 ? null : publisher.publish(source(start), null);
    Publication cached = random.nextBoolean() ? first : null;

    // The new log keeps some commits of the old one: none if replaced, and all if only cleaned.
    int kept =
        switch (seed % 3) {
          case 0 -> 0;
          case 1 -> 1 + random.nextInt(Math.max(1, versions - 1));
          default -> versions;
        };
    History after =
        (kept == 0 ? History.of(random.nextBoolean() ? "other" : "first") : before.upTo(kept))
            .extendedTo(Math.max(1, versions - 1 + random.nextInt(3)), random);
    int cleanedTo = kept == versions ? random.nextInt(after.rows().size()) : 0;

    int step = seed < THOROUGH_SEEDS ? 1 : 5;
    for (int call = 1 + random.nextInt(step); ; call += step) {
      MemoryStorage store = start.copy();
      TableSource source = source(store);
      if (cached != null) {
        assertThat(Publisher.isCurrent(source, cached)).isTrue();
      }
      before.write(store, published, versions);
      store.before(
          call,
          () -> {
            deleteCommits(store, kept, versions);
            after.write(store, kept, after.commits().size());
            if (cleanedTo > 0) {
              after.checkpoint(store, cleanedTo);
              deleteCommits(store, 0, cleanedTo);
            }
          });
      Publication during = load(source, cached);
      if (!store.hasActed()) {
        assertThat(call).isGreaterThan(8);
        return;
      }
      Map<Long, Set<Integer>> seen = snapshots(during, store);
      assertThat(seen)
          .as("changed before call %d", call)
          .matches(each -> before.explains(each) || after.explains(each));

      Publication next = load(source, call % 2 == 0 ? during : null);
      assertThat(next.deltaVersion()).as("after call %d", call).isEqualTo(after.rows().size() - 1);
      assertThat(next.isSameFile(during) ? seen : snapshots(next, store))
          .as("after call %d", call)
          .matches(after::explains);
      // Between these two cases, the UUID depends on how much was published before the change.
      if (first != null && (kept < published || kept == versions)) {
        assertThat(next.table().uuid().equals(first.table().uuid()))
            .as("same UUID after call %d", call)
            .isEqualTo(kept == versions);
      }
    }
  }

  @Test
  void aTableDroppedDuringItsFirstLoadDoesNotGetItsFolderBack() {
    for (int call = 1; ; call++) {
      MemoryStorage store = DATA.copy();
      History.of("first").extendedTo(2, new Random(1)).write(store, 0, 2);
      store.before(call, () -> store.removeIf(location -> true));
      Throwable failure = catchThrowable(() -> publisher.publish(source(store), null));
      if (!store.hasActed()) {
        return;
      }
      assertThat(failure).as("before call %d", call).isInstanceOf(NoDeltaTableException.class);
      assertThat(store.isFolder(TABLE)).as("before call %d", call).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "true, 2", "false, 1", "false, 2"})
  void findsTheCommitsBeyondAHole(boolean restarted, int firstDeleted) {
    MemoryStorage store = DATA.copy();
    History history = History.of("first").extendedTo(11, new Random(1));
    history.write(store, 0, 1);
    TableSource running = source(store);
    Publication before = load(running, null);
    history.write(store, 1, 11);
    history.checkpoint(store, 10);
    deleteCommits(store, firstDeleted, 10);
    now.addAndGet(restarted ? 0 : 60_000);

    Publication after = restarted ? load(source(store), null) : load(running, before);

    assertThat(snapshots(after, store)).containsEntry(10L, history.rows().get(10));
    assertThat(after.table().uuid()).isEqualTo(before.table().uuid());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitReadHalfWrittenIsReadAgainUnderTheSameUuid(boolean restarted) {
    MemoryStorage store = DATA.copy();
    History history = History.of("first").extendedTo(3, new Random(1));
    history.write(store, 0, 2);
    String whole = history.commits().get(2);
    store.write(
        LogFolder.commit(TABLE, 2), whole.substring(0, whole.indexOf("{\"remove")).getBytes(UTF_8));
    TableSource source = source(store);
    Publication half = load(source, null);
    history.write(store, 2, 3);

    Publication after = load(source, restarted ? null : half);

    assertThat(snapshots(after, store)).hasSize(3).matches(history::explains);
    assertThat(after.table().uuid()).isEqualTo(half.table().uuid());
    assertThat(after.table().source().events())
        .singleElement()
        .returns("commit 2 had been read before it was fully written", PublicationEvent::reason);
  }

  @Test
  void replicasNameOneMetadataFileAsSoonAsOneOfThemExpiresSnapshots() {
    MemoryStorage store = DATA.copy();
    History history = History.of("first").extendedTo(4, new Random(1));
    history.write(store, 0, 4);
    TableSource other = source(store);
    Publication one = publisher.publish(source(store), null);
    Publication two = publisher.publish(other, null);
    history.checkpoint(store, 3);
    deleteCommits(store, 0, 3);

    Publication warned = publisher.cleanUp(source(store), one);
    assertThat(warned.metadataLocation()).isEqualTo(one.metadataLocation());
    two = publisher.recheckCheaply(other, two);
    Publication expired =
        new Publisher(
                Clock.offset(Clock.systemUTC(), Duration.ofMinutes(2)), HeapReservation.UNLIMITED)
            .cleanUp(source(store), warned);

    assertThat(TestTable.versions(expired)).containsExactly(3L);
    assertThat(load(other, two).metadataLocation()).isEqualTo(expired.metadataLocation());
  }

  /** The other replica publishes, or the log is replaced, before each storage call in turn. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void workThatIsNotPublishedLeavesNoManifests(boolean raced) {
    History history = History.of("first").extendedTo(2, new Random(1));
    History other = History.of("other").extendedTo(2, new Random(2));
    for (int call = 1; ; call++) {
      MemoryStorage store = DATA.copy();
      history.write(store, 0, 2);
      store.before(
          call,
          raced ? () -> publisher.publish(source(store), null) : () -> other.write(store, 0, 2));

      Publication published = publisher.publish(source(store), null);
      if (!store.hasActed()) {
        return;
      }

      Table table = TestTable.open(published, store);
      Set<String> needed = new HashSet<>();
      for (Snapshot snapshot : table.snapshots()) {
        needed.add(snapshot.manifestListLocation());
        snapshot.allManifests(table.io()).forEach(manifest -> needed.add(manifest.path()));
      }
      assertThat(store.list(TABLE + "/_deltaberg/manifests", null).files())
          .as("before call %d", call)
          .extracting(FileInfo::location)
          .containsExactlyInAnyOrderElementsOf(needed);
    }
  }

  @Test
  void aTableThatIsLoadedAllTheTimeAlsoFindsTheCommitsBeyondAHole() {
    MemoryStorage store = DATA.copy();
    History history = History.of("first").extendedTo(11, new Random(1));
    history.write(store, 0, 1);
    TableSource source = source(store);
    Publication served = load(source, null);
    // As when a mirror receives only what is left of its original's log.
    history.write(store, 10, 11);
    history.checkpoint(store, 10);

    for (int load = 0; load < 20; load++) {
      now.addAndGet(30_000);
      served = load(source, served);
    }

    assertThat(served.deltaVersion()).isEqualTo(10);
  }
}
