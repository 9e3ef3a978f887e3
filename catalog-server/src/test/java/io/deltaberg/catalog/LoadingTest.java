package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.catalog.TableStatus.State;
import io.deltaberg.catalog.WatchedStorage.Gate;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationEvent;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LoadingTest extends CatalogFixture {
  private static final TableIdentifier ORDERS = name("sales.orders");
  private static final String PUBLISHING = "create .*/%s/_deltaberg/metadata/v\\d+.metadata.json";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private SampleTable orders;

  @BeforeEach
  void writeOrders() {
    orders = SampleLake.orders(lake.resolve("sales/orders"));
    orders.append(1);
  }

  @CanIgnoreReturnValue
  private static LoadedTable load(Warehouse warehouse, TableIdentifier table) {
    return Futures.join(warehouse.loadAsync(table));
  }

  private static long version(LoadedTable table) {
    return table.publication().deltaVersion();
  }

  private Path commit(int version) {
    return lake.resolve("sales/orders/_delta_log/%020d.json".formatted(version));
  }

  private void commitUnknownFeature(int version) throws IOException {
    Files.writeString(
        commit(version),
        """
        {"protocol":{"minReaderVersion":3,"minWriterVersion":7,\
        "readerFeatures":["fromTheFuture"],"writerFeatures":["fromTheFuture"]}}
        """);
  }

  private static void assertRefused(Warehouse warehouse) {
    assertThatThrownBy(() -> load(warehouse, ORDERS)).isInstanceOf(TableRefusedException.class);
  }

  private double loads(String outcome) {
    return meters.get("deltaberg.loads").tag("outcome", outcome).counter().count();
  }

  private long translations(String kind) {
    return meters.get("deltaberg.translation").tag("kind", kind).timer().count();
  }

  @Test
  void aWarmLoadIsTwoStorageCallsAndTheSameBytes() throws IOException {
    Warehouse warehouse = open("");
    byte[] first = load(warehouse, ORDERS).reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).gzip();

    List<String> calls =
        storage.callsDuring(
            () -> {
              CompletableFuture<LoadedTable> warm = warehouse.loadAsync(ORDERS);
              assertThat(warm).isCompleted();
              assertThat(warm.join().reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).gzip())
                  .isSameAs(first);
            });

    assertThat(calls).hasSize(2);
    assertThat(List.of(loads("translated"), loads("cached"))).containsExactly(1.0, 1.0);
  }

  @Test
  void aNewCommitShowsOnTheNextLoad() throws IOException {
    Warehouse warehouse = open("");
    assertThat(warehouse.status(ORDERS).state()).isEqualTo(State.NOT_LOADED);
    String etag = load(warehouse, ORDERS).reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).etag();

    orders.append(1);
    Gate gate = storage.hold(PUBLISHING.formatted("orders"));
    CompletableFuture<LoadedTable> load = warehouse.loadAsync(ORDERS);
    assertThat(warehouse.status(ORDERS).state()).isEqualTo(State.BEHIND);
    advance(Duration.ofSeconds(7));
    assertThat(meters.get("deltaberg.lag").gauge().value()).isEqualTo(7);

    gate.open();
    LoadedTable loaded = load.join();
    assertThat(version(loaded)).isEqualTo(2);
    assertThat(loaded.reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).etag()).isNotEqualTo(etag);
    assertThat(warehouse.status(ORDERS).state()).isEqualTo(State.CURRENT);
    assertThat(meters.get("deltaberg.lag").gauge().value()).isZero();
  }

  @Test
  void aLoadDoesNotSettleForATranslationThatBeganBeforeIt() throws IOException {
    Warehouse warehouse = open("");
    Gate gate = storage.hold(PUBLISHING.formatted("orders"));
    CompletableFuture<LoadedTable> early = warehouse.loadAsync(ORDERS);
    gate.awaitArrival();

    orders.append(1);
    List<CompletableFuture<LoadedTable>> late =
        Stream.generate(() -> warehouse.loadAsync(ORDERS)).limit(20).toList();
    gate.open();

    assertThat(version(early.join())).isGreaterThanOrEqualTo(1);
    assertThat(late).allMatch(load -> version(load.join()) == 2);
    assertThat(translations("first_load") + translations("catch_up")).isEqualTo(2);
  }

  @Test
  void maxStalenessTradesTheCheckAway() throws IOException {
    Warehouse warehouse = open("max-staleness: 1m");
    load(warehouse, ORDERS);
    orders.append(1);

    advance(Duration.ofSeconds(59));
    assertThat(storage.callsDuring(() -> assertThat(version(load(warehouse, ORDERS))).isEqualTo(1)))
        .isEmpty();
    advance(Duration.ofSeconds(1));
    assertThat(version(load(warehouse, ORDERS))).isEqualTo(2);

    orders.append(1);
    assertThat(version(warehouse.catchUp(ORDERS).join())).isEqualTo(3);
  }

  @Test
  void aLoadThatWaitsTooLongLeavesTheWorkRunning() throws IOException {
    limits = new SchedulerLimits(1L << 30, 2, 2, Duration.ofMillis(1));
    Warehouse warehouse = open("");
    Gate gate = storage.hold(PUBLISHING.formatted("orders"));

    assertThatThrownBy(() -> load(warehouse, ORDERS)).isInstanceOf(TableBusyException.class);
    gate.open();

    await().atMost(PATIENCE).until(() -> warehouse.status(ORDERS).state() == State.CURRENT);
    assertThat(version(load(warehouse, ORDERS))).isEqualTo(1);
  }

  @Test
  void firstLoadsHoldUpNeitherCatchUpsNorTablesAlreadyPublished() throws IOException {
    limits = new SchedulerLimits(1L << 30, 1, 1, PATIENCE);
    load(open(""), ORDERS);
    SampleLake.orders(lake.resolve("big"));
    SampleLake.orders(lake.resolve("queued"));
    Warehouse restarted = open("");
    Gate gate = storage.hold(PUBLISHING.formatted("big"));
    CompletableFuture<LoadedTable> big = restarted.loadAsync(name("default.big"));
    gate.awaitArrival();
    CompletableFuture<LoadedTable> queued = restarted.loadAsync(name("default.queued"));

    orders.append(1);
    assertThat(version(load(restarted, ORDERS))).isEqualTo(2);
    assertThat(queued).isNotDone();

    gate.open();
    assertThat(List.of(big, queued)).allMatch(load -> version(load.join()) == 0);
  }

  /** A log of many files, which need not exist for it to take heap. */
  private void writeLargeTable(String name, int files) throws IOException {
    SampleLake.orders(lake.resolve(name));
    Files.write(
        lake.resolve(name + "/_delta_log/%020d.json".formatted(1)),
        IntStream.range(0, files)
            .mapToObj("{\"remove\":{\"path\":\"gone-%0300d.parquet\"}}"::formatted)
            .toList());
  }

  @Test
  void aSmallTablePassesLargeOnesThatWaitForHeap() throws IOException {
    limits = new SchedulerLimits(80 << 20, 2, 1, PATIENCE);
    List<String> large = List.of("a", "b", "c", "d");
    for (String table : large) {
      writeLargeTable(table, 5000);
    }
    Warehouse warehouse =
        openFile("{cache-size: 1MB, warehouses: {a: {location: '${HOME}/lake'}}}");
    Gate gate = storage.hold(PUBLISHING.formatted("[a-d]"));
    List<CompletableFuture<LoadedTable>> loads =
        large.stream().map(table -> warehouse.loadAsync(name("default." + table))).toList();
    gate.awaitArrival();

    assertThat(version(load(warehouse, ORDERS))).isEqualTo(1);

    await().atMost(PATIENCE).until(() -> meters.get("deltaberg.heap.waiting").gauge().value() == 3);
    gate.open();
    assertThat(loads).allMatch(load -> version(load.join()) == 1);
    assertThat(meters.get("deltaberg.heap.reserved").gauge().value()).isZero();
    assertThat(translations("first_load")).isEqualTo(large.size() + 1);
  }

  @Test
  void aSmallTablePassesThoseThatMakeManySmallCopies() throws IOException {
    limits = new SchedulerLimits(1L << 30, 2, 1, PATIENCE);
    List<String> copying = List.of("a", "b");
    for (String name : copying) {
      SampleLake.orders(lake.resolve(name)).append(1);
      repeatFirstFile(lake.resolve(name), 70);
    }
    Warehouse warehouse = open("copy: for-field-ids");
    Gate gate = storage.hold("create .*/[ab]/_deltaberg/copies/.*");
    List<CompletableFuture<LoadedTable>> loads =
        copying.stream().map(table -> warehouse.loadAsync(name("default." + table))).toList();
    gate.awaitArrival();

    assertThat(version(load(warehouse, ORDERS))).isEqualTo(1);

    gate.open();
    assertThat(loads).allMatch(load -> version(load.join()) == 2);
  }

  /** Commits version 2, which adds the one file of version 1 under more names. */
  private static void repeatFirstFile(Path table, int times) throws IOException {
    String add =
        Files.readAllLines(table.resolve("_delta_log/%020d.json".formatted(1))).stream()
            .filter(line -> line.startsWith("{\"add\""))
            .findFirst()
            .orElseThrow();
    String path = new ObjectMapper().readTree(add).at("/add/path").asText();
    List<String> adds = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      Files.copy(table.resolve(path), table.resolve(path + i));
      adds.add(add.replace(path, path + i));
    }
    Files.write(table.resolve("_delta_log/%020d.json".formatted(2)), adds);
  }

  @Test
  void aLineTooLongForTheHeapIsRefusedBeforeItIsHeld() throws IOException {
    limits = new SchedulerLimits(16 << 20, 2, 1, PATIENCE);
    Files.writeString(commit(2), "{\"txn\":{\"appId\":\"%s\"}}".formatted("x".repeat(4 << 20)));
    Warehouse warehouse = open("");

    assertThatThrownBy(() -> load(warehouse, ORDERS))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("JAVA_OPTS=-Xmx");
  }

  @Test
  void aTableTooLargeForTheHeapIsRefusedWithTheHeapThatItNeeds() throws IOException {
    limits = new SchedulerLimits(16 << 20, 2, 1, PATIENCE);
    writeLargeTable("large", 20_000);
    Warehouse warehouse = open("");

    assertThatThrownBy(() -> load(warehouse, name("default.large")))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("JAVA_OPTS=-Xmx64m");
    assertThat(version(load(warehouse, ORDERS))).isEqualTo(1);
  }

  @Test
  void aDeniedWriteIsTriedAgainAndNeverRemembered() throws IOException {
    Warehouse warehouse = open("");
    AtomicInteger denials = new AtomicInteger(Integer.MAX_VALUE);
    storage.beforeEachCall(
        call -> {
          if (call.matches(PUBLISHING.formatted("orders")) && denials.getAndDecrement() > 0) {
            throw new StorageDeniedException("403", null);
          }
        });
    assertRefused(warehouse);
    assertRefused(warehouse);

    denials.set(1);

    assertThat(version(load(warehouse, ORDERS))).isEqualTo(1);
  }

  @Test
  void pollingARefusedTableIsOneCallAndAFixShowsAtOnce() throws IOException {
    Warehouse warehouse = open("");
    load(warehouse, ORDERS);
    commitUnknownFeature(2);
    assertRefused(warehouse);
    assertRefused(warehouse);

    assertThat(storage.callsDuring(() -> assertRefused(warehouse))).hasSize(1);
    assertThat(warehouse.status(ORDERS).refusal().reason()).contains("fromTheFuture");

    Files.delete(commit(2));
    assertThat(version(load(warehouse, ORDERS))).isEqualTo(1);
    assertThat(warehouse.status(ORDERS).refusal()).isNull();
  }

  @Test
  void aRememberedRefusalRunsOutAndYieldsToARefresh() throws IOException {
    Warehouse warehouse = open("");
    commitUnknownFeature(2);
    assertRefused(warehouse);
    assertRefused(warehouse);

    advance(Duration.ofMinutes(5));
    assertRefused(warehouse);
    assertThatThrownBy(() -> Futures.join(warehouse.refresh(ORDERS)))
        .isInstanceOf(TableRefusedException.class);

    assertThat(meters.get("deltaberg.refusals").counter().count()).isEqualTo(4);
  }

  @Test
  void aStorageFaultIsReportedAndNotRemembered() throws IOException {
    Warehouse warehouse = open("");
    storage.beforeEachCall(
        call -> {
          if (call.startsWith("create ")) {
            throw new StorageException("The disk is full", null);
          }
        });

    assertThatThrownBy(() -> load(warehouse, ORDERS)).isInstanceOf(StorageException.class);
    assertThat(warehouse.status(ORDERS).state()).isEqualTo(State.BEHIND);
    assertThat(warehouse.status(ORDERS).fault()).contains("The disk is full");

    storage.beforeEachCall(call -> {});
    assertThat(version(load(warehouse, ORDERS))).isEqualTo(1);
  }

  @Test
  void aDroppedTableIsMissingAndItsSuccessorIsNew() throws IOException {
    Warehouse warehouse = open("");
    String uuid = load(warehouse, ORDERS).publication().metadata().uuid();
    warehouse.allTables();

    FileUtils.deleteDirectory(commit(0).getParent().toFile());
    assertThatThrownBy(() -> load(warehouse, ORDERS)).isInstanceOf(NoSuchTableException.class);
    assertThat(warehouse.listTables(Namespace.of("sales"))).isEmpty();

    SampleLake.orders(lake.resolve("sales/orders"));
    assertThat(load(warehouse, ORDERS).publication().metadata().uuid()).isNotEqualTo(uuid);
  }

  @Test
  void aDroppedTablesCopiesDoNotOutliveIt() throws IOException {
    Warehouse warehouse = open("copy: for-field-ids, metadata-root: '${HOME}/meta'");
    String copies = load(warehouse, ORDERS).folder() + "/copies";
    assertThat(storage.isFolder(copies)).isTrue();

    FileUtils.deleteDirectory(lake.resolve("sales/orders").toFile());
    assertThatThrownBy(() -> load(warehouse, ORDERS)).isInstanceOf(NoSuchTableException.class);

    await().atMost(PATIENCE).until(() -> !storage.isFolder(copies));
  }

  @Test
  void aTableThatDoesNotFitTheCacheIsStillServed() throws IOException {
    Warehouse warehouse =
        openFile("{cache-size: 1kB, warehouses: {a: {location: '${HOME}/lake'}}}");

    String etag = load(warehouse, ORDERS).reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).etag();

    assertThat(warehouse.cached(ORDERS)).isEmpty();
    assertThat(meters.get("deltaberg.cache.size").gauge().value()).isZero();
    assertThat(load(warehouse, ORDERS).reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).etag())
        .isEqualTo(etag);
  }

  /** Runs the rechecks and clean-ups that are due after some time, to their end. */
  private void maintainAfter(Duration time, Warehouse warehouse) {
    advance(time);
    Parallel.await(warehouse.queueMaintenance());
  }

  @Test
  void aTableInUseIsRecheckedAndItsDamagedFilesMended() throws IOException {
    Warehouse warehouse = open("");
    load(warehouse, ORDERS);
    FileUtils.deleteDirectory(lake.resolve("sales/orders/_deltaberg").toFile());

    maintainAfter(Duration.ofMinutes(1), warehouse);

    assertThat(translations("recheck")).isOne();
    Publication mended = load(warehouse, ORDERS).publication();
    assertThat(storage.stat(mended.metadataLocation())).isPresent();
    assertThat(mended.table().source().events())
        .singleElement()
        .returns("the metadata file was lost or damaged", PublicationEvent::reason);
  }

  @Test
  void cleanUpRunsOnATimerAndSparesWhatIsCurrent() throws IOException {
    Warehouse warehouse = open("grace-period: 4s, history: {keep: 1}");
    String superseded = load(warehouse, ORDERS).publication().metadataLocation();
    orders.append(1);
    load(warehouse, ORDERS);
    maintainAfter(Duration.ofHours(1), warehouse);

    assertThat(storage.stat(superseded)).isEmpty();

    String list =
        load(warehouse, ORDERS).publication().metadata().currentSnapshot().manifestListLocation();
    assertThat(storage.stat(list)).isPresent();
  }
}
