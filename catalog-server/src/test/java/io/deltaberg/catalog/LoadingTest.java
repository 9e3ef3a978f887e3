package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltaberg.catalog.TableStatus.State;
import io.deltaberg.catalog.WatchedStorage.Gate;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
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
    assertThatThrownBy(() -> warehouse.load(ORDERS)).isInstanceOf(TableRefusedException.class);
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
    byte[] first = warehouse.load(ORDERS).allSnapshots().gzip();

    List<String> calls =
        storage.callsDuring(
            () -> {
              CompletableFuture<LoadedTable> warm = warehouse.loadAsync(ORDERS);
              assertThat(warm).isCompleted();
              assertThat(warm.join().allSnapshots().gzip()).isSameAs(first);
            });

    assertThat(calls).hasSize(2);
    assertThat(List.of(loads("translated"), loads("cached"))).containsExactly(1.0, 1.0);
  }

  @Test
  void aNewCommitShowsOnTheNextLoad() throws IOException {
    Warehouse warehouse = open("");
    assertThat(warehouse.status(ORDERS).state()).isEqualTo(State.NOT_LOADED);
    String etag = warehouse.load(ORDERS).allSnapshots().etag();

    orders.append(1);
    assertThat(warehouse.check(ORDERS).state()).isEqualTo(State.BEHIND);
    advance(Duration.ofSeconds(7));
    assertThat(meters.get("deltaberg.lag").gauge().value()).isEqualTo(7);

    LoadedTable loaded = warehouse.load(ORDERS);
    assertThat(version(loaded)).isEqualTo(2);
    assertThat(loaded.allSnapshots().etag()).isNotEqualTo(etag);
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
    warehouse.load(ORDERS);
    orders.append(1);

    advance(Duration.ofSeconds(59));
    assertThat(storage.callsDuring(() -> assertThat(version(warehouse.load(ORDERS))).isEqualTo(1)))
        .isEmpty();
    advance(Duration.ofSeconds(1));
    assertThat(version(warehouse.load(ORDERS))).isEqualTo(2);

    orders.append(1);
    assertThat(version(warehouse.catchUp(ORDERS))).isEqualTo(3);
  }

  @Test
  void aLoadThatWaitsTooLongLeavesTheWorkRunning() throws IOException {
    limits = new SchedulerLimits(2, 2, 2, Duration.ofMillis(1), PATIENCE, PATIENCE);
    Warehouse warehouse = open("");
    Gate gate = storage.hold(PUBLISHING.formatted("orders"));

    assertThatThrownBy(() -> warehouse.load(ORDERS)).isInstanceOf(TableBusyException.class);
    gate.open();

    await().atMost(PATIENCE).until(() -> warehouse.status(ORDERS).state() == State.CURRENT);
    assertThat(version(warehouse.load(ORDERS))).isEqualTo(1);
  }

  @Test
  void firstLoadsHoldUpNeitherCatchUpsNorTablesAlreadyPublished() throws IOException {
    limits = new SchedulerLimits(1, 1, 1, PATIENCE, PATIENCE, PATIENCE);
    open("").load(ORDERS);
    SampleLake.orders(lake.resolve("big"));
    SampleLake.orders(lake.resolve("queued"));
    Warehouse restarted = open("");
    Gate gate = storage.hold(PUBLISHING.formatted("big"));
    CompletableFuture<LoadedTable> big = restarted.loadAsync(name("default.big"));
    gate.awaitArrival();
    CompletableFuture<LoadedTable> queued = restarted.loadAsync(name("default.queued"));

    orders.append(1);
    assertThat(version(restarted.load(ORDERS))).isEqualTo(2);
    assertThat(queued).isNotDone();

    gate.open();
    assertThat(List.of(big, queued)).allMatch(load -> version(load.join()) == 0);
  }

  @Test
  void aTableThatMayBeCopyingGivesUpItsPlace() throws IOException {
    limits = new SchedulerLimits(1, 1, 1, PATIENCE, Duration.ofMillis(1), PATIENCE);
    SampleLake.orders(lake.resolve("big"));
    Warehouse warehouse = open("copy: when-needed");
    Gate gate = storage.hold(PUBLISHING.formatted("big"));
    CompletableFuture<LoadedTable> big = warehouse.loadAsync(name("default.big"));
    gate.awaitArrival();

    assertThat(version(warehouse.load(ORDERS))).isEqualTo(1);
    assertThat(big).isNotDone();

    gate.open();
    assertThat(version(big.join())).isZero();
  }

  @Test
  void pollingARefusedTableIsOneCallAndAFixShowsAtOnce() throws IOException {
    Warehouse warehouse = open("");
    warehouse.load(ORDERS);
    commitUnknownFeature(2);
    assertRefused(warehouse);
    assertRefused(warehouse);

    assertThat(storage.callsDuring(() -> assertRefused(warehouse))).hasSize(1);
    assertThat(warehouse.status(ORDERS).refusal().reason()).contains("fromTheFuture");

    Files.delete(commit(2));
    assertThat(version(warehouse.load(ORDERS))).isEqualTo(1);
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
    assertThatThrownBy(() -> warehouse.refresh(ORDERS)).isInstanceOf(TableRefusedException.class);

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

    assertThatThrownBy(() -> warehouse.load(ORDERS)).isInstanceOf(StorageException.class);
    assertThat(warehouse.status(ORDERS).state()).isEqualTo(State.BEHIND);
    assertThat(warehouse.status(ORDERS).fault()).contains("The disk is full");

    storage.beforeEachCall(call -> {});
    assertThat(version(warehouse.load(ORDERS))).isEqualTo(1);
  }

  @Test
  void aDroppedTableIsMissingAndItsSuccessorIsNew() throws IOException {
    Warehouse warehouse = open("");
    String uuid = warehouse.load(ORDERS).publication().metadata().uuid();
    warehouse.allTables();

    FileUtils.deleteDirectory(commit(0).getParent().toFile());
    assertThatThrownBy(() -> warehouse.load(ORDERS)).isInstanceOf(NoSuchTableException.class);
    assertThat(warehouse.listTables(Namespace.of("sales"))).isEmpty();

    SampleLake.orders(lake.resolve("sales/orders"));
    assertThat(warehouse.load(ORDERS).publication().metadata().uuid()).isNotEqualTo(uuid);
  }

  @Test
  void aDroppedTablesCopiesDoNotOutliveIt() throws IOException {
    Warehouse warehouse = open("copy: for-field-ids, metadata-root: '${HOME}/meta'");
    String copies = warehouse.load(ORDERS).folder() + "/copies";
    assertThat(storage.isFolder(copies)).isTrue();

    FileUtils.deleteDirectory(lake.resolve("sales/orders").toFile());
    assertThatThrownBy(() -> warehouse.load(ORDERS)).isInstanceOf(NoSuchTableException.class);

    await().atMost(PATIENCE).until(() -> !storage.isFolder(copies));
  }

  @Test
  void aTableThatDoesNotFitTheCacheIsStillServed() throws IOException {
    Warehouse warehouse =
        openFile("{cache-size: 1kB, warehouses: {a: {location: '${HOME}/lake'}}}");

    String etag = warehouse.load(ORDERS).allSnapshots().etag();

    assertThat(warehouse.cached(ORDERS)).isEmpty();
    assertThat(meters.get("deltaberg.cache.size").gauge().value()).isZero();
    assertThat(warehouse.load(ORDERS).allSnapshots().etag()).isEqualTo(etag);
  }

  @Test
  void aTableInUseIsRecheckedAndItsDamagedFilesMended() throws IOException {
    Warehouse warehouse = open("");
    warehouse.load(ORDERS);
    catalog.startUpkeep();
    FileUtils.deleteDirectory(lake.resolve("sales/orders/_deltaberg").toFile());

    advance(Duration.ofMinutes(1));

    await()
        .atMost(PATIENCE)
        .until(() -> translations("recheck") == 1 && !warehouse.status(ORDERS).translating());
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                storage.stat(warehouse.load(ORDERS).publication().metadataLocation()).isPresent());
  }

  @Test
  void cleanUpRunsOnATimerAndSparesWhatIsCurrent() throws IOException {
    Warehouse warehouse = open("grace-period: 4s, history: {keep: 1}");
    String superseded = warehouse.load(ORDERS).publication().metadataLocation();
    orders.append(1);
    warehouse.load(ORDERS);
    catalog.startUpkeep();

    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              advance(Duration.ofHours(1));
              return storage.stat(superseded).isEmpty();
            });

    String list =
        warehouse.load(ORDERS).publication().metadata().currentSnapshot().manifestListLocation();
    assertThat(storage.stat(list)).isPresent();
  }
}
