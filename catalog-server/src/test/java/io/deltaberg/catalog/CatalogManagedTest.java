package io.deltaberg.catalog;

import static io.deltaberg.publish.ManagedTestTable.FIRST_MILLIS;
import static io.deltaberg.publish.ManagedTestTable.managedAs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.Futures;
import io.deltaberg.directory.unity.FakeUnity;
import io.deltaberg.directory.unity.FakeUnity.Reply;
import io.deltaberg.publish.ManagedTestTable;
import io.deltaberg.publish.cleanup.CleanUp;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose latest commits only Unity Catalog knows. Each starts at version 0, with row 0. */
class CatalogManagedTest extends CatalogFixture {
  private final FakeUnity unity = new FakeUnity();
  private FakeUnity.Table entry;
  private ManagedTestTable table;
  private Warehouse warehouse;

  @BeforeEach
  void createTable() throws IOException {
    Path folder = lake.resolve("db/t");
    entry = unity.add("db.t", "file://" + folder).manage();
    table = new ManagedTestTable(folder, entry);
    table.write(0, managedAs(entry.id()) + "\n" + table.row(0));
    warehouse = replica();
  }

  @AfterEach
  void stopUnity() {
    unity.close();
  }

  private Warehouse replica() throws IOException {
    return openFile(
        """
        warehouses:
          lake:
            catalog: {type: unity, uri: '%s', name: main}
            allowed-locations: ['${HOME}/lake']
            metadata-root: '${HOME}/iceberg'
        """
            .formatted(unity.uri()));
  }

  private static LoadedTable load(Warehouse from, String name) {
    return Futures.join(from.loadAsync(name(name)));
  }

  private Publication load() {
    return load(warehouse, "db.t").publication();
  }

  private List<Long> rows() {
    return ManagedTestTable.rows(load());
  }

  @ParameterizedTest(name = "preview API: {0}")
  @ValueSource(booleans = {false, true})
  void ratifiedCommitsAreServedAtOnceWithTheirOwnTimes(boolean preview) throws IOException {
    unity.override(
        call -> preview && call.path().startsWith("/delta/v1") ? Reply.of(404, "") : null);
    assertThat(rows()).containsExactly(0L);
    table.commit(table.row(1));
    assertThat(rows()).containsExactly(0L, 1L);
    table.publish();
    table.commit(table.row(2));
    table.commit(table.row(3));

    assertThat(rows()).containsExactly(0L, 1L, 2L, 3L);
    assertThat(ManagedTestTable.rows(load(), 2)).containsExactly(0L, 1L, 2L);
    assertThat(load().metadata().snapshots())
        .extracting(Snapshot::timestampMillis)
        .containsExactly(FIRST_MILLIS, FIRST_MILLIS + 1, FIRST_MILLIS + 2, FIRST_MILLIS + 3);
  }

  @ParameterizedTest(name = "loaded before: {0}")
  @ValueSource(booleans = {false, true})
  void whatTheCatalogDidNotRatifyIsNeverServed(boolean warm) throws IOException {
    if (warm) {
      load();
    }
    table.stage(1, table.row(91));
    table.commit(table.row(1));
    table.stage(2, table.row(92));
    table.write(1, table.row(93));
    table.write(2, table.row(94));
    Path log = table.published(0).getParent();
    Files.writeString(log.resolve("%020d.checkpoint.parquet".formatted(900)), "not to be read");
    Files.writeString(log.resolve("_last_checkpoint"), "{\"version\":900}");

    assertThat(rows()).containsExactly(0L, 1L);
    assertThat(load().metadata().snapshots()).hasSize(2);
  }

  @Test
  void publishingChangesNothingForReaders() throws IOException {
    table.commit(table.row(1));
    table.commit(table.row(2));
    LoadedTable before = load(warehouse, "db.t");
    table.publish();

    for (Warehouse each : List.of(warehouse, replica())) {
      LoadedTable after = load(each, "db.t");
      assertThat(after.reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).etag())
          .isEqualTo(before.reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).etag());
      assertThat(after.reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).plain())
          .isEqualTo(before.reply(ReaderProfile.UNKNOWN, SnapshotMode.ALL).plain());
    }
    table.commit(table.row(3));
    assertThat(load().table().uuid()).isEqualTo(before.publication().table().uuid());
    assertThat(load().table().source().events()).isEmpty();
  }

  @Test
  void aWarmLoadAsksTheCatalogOnceAndAnOrdinaryTablesNever() throws IOException {
    table.commit(table.row(1));
    load();
    assertThat(unity.requestsDuring(this::load)).hasSize(1);
    assertThat(storage.callsDuring(this::load)).isEmpty();
    table.publish();
    load();
    assertThat(unity.requestsDuring(this::load)).hasSize(1);

    Path folder = lake.resolve("db/plain");
    ManagedTestTable plain =
        new ManagedTestTable(folder, unity.add("db.plain", "file://" + folder));
    plain.write(0, ManagedTestTable.ordinary());
    load(warehouse, "db.plain");
    plain.write(1, plain.row(1));
    assertThat(
            unity.requestsDuring(
                () -> assertThat(load(warehouse, "db.plain").publication().deltaVersion()).isOne()))
        .isEmpty();
  }

  @Test
  void aCatalogThatLagsBehindAnotherReplicaIsNoRollback() throws IOException {
    String uuid = load().table().uuid();
    table.commit(table.row(1));
    load(replica(), "db.t");
    var ratified = entry.staged.pollLastEntry();
    entry.latest = 0;

    assertThatThrownBy(() -> load(replica(), "db.t"))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("is below 1, which it had ratified");

    entry.staged.put(ratified.getKey(), ratified.getValue());
    entry.latest = 1;
    assertThat(rows()).containsExactly(0L, 1L);
    assertThat(load().table().uuid()).isEqualTo(uuid);
    assertThat(load().number()).isEqualTo(2);
  }

  @Test
  void aCommitThatIsPublishedWhileItIsLookedForIsFound() throws IOException {
    Path staged = table.commit(table.row(1));
    String stale =
        "{'metadata': {'table-uuid': '%s', 'properties': {'delta.feature.catalogManaged': 'supported'}}, 'latest-table-version': 1, 'commits': [{'version': 1, 'file-name': '%s', 'file-size': %d}]}"
            .formatted(entry.id(), staged.getFileName(), Files.size(staged));
    table.publish();
    AtomicBoolean first = new AtomicBoolean(true);
    unity.override(
        call ->
            call.path().endsWith("/tables/t") && first.getAndSet(false)
                ? Reply.of(200, stale)
                : null);

    assertThat(rows()).containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"staged file gone", "staged file cut", "gap", "nothing published"})
  void aRatifiedCommitThatCannotBeReadIsAFaultAndNotAnOlderTable(String fault) throws IOException {
    load();
    table.commit(table.row(1));
    Path last = table.commit(table.row(2));
    switch (fault) {
      case "staged file gone" -> Files.delete(last);
      case "staged file cut" -> Files.writeString(last, Files.readAllLines(last).get(0));
      case "gap" -> entry.staged.remove(1L);
      default -> entry.staged.clear();
    }

    assertThatThrownBy(this::load)
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("The catalog has ratified");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../../other.json",
        "00000000000000000007.a.json",
        "00000000000000000001.a/b.json"
      })
  void onlyAStagedFileOfItsVersionIsOpened(String name) {
    entry.staged.put(1L, Map.entry(name, 1L));
    entry.latest = 1;

    assertThatThrownBy(this::load)
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("commit 1 has no staged file's name");
  }

  @Test
  void aTableThatBecomesManagedIsFollowedAtOnce() throws IOException {
    entry.with("'properties': {}");
    table.write(0, ManagedTestTable.ordinary());
    String uuid = load().table().uuid();

    table.write(1, managedAs(entry.id()));
    entry.manage().latest = 1;
    table.commit(table.row(2));
    table.write(3, table.row(93));

    assertThat(rows()).containsExactly(2L);
    assertThat(load().table().uuid()).isEqualTo(uuid);
  }

  @Test
  void aTableThatStopsBeingManagedIsFollowedInItsFolder() throws IOException {
    load();
    table.commit(ManagedTestTable.ordinary());
    table.publish();
    entry.with("'properties': {}");
    table.write(2, table.row(2));

    assertThat(rows()).containsExactly(0L, 2L);
  }

  @Test
  void aRememberedRefusalDoesNotHideARatifiedCommit() throws IOException {
    table.commit(managedAs(entry.id()).replace("long", "interval"));
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(this::load).isInstanceOf(TableRefusedException.class);
    }
    table.commit(managedAs(entry.id()));

    assertThat(rows()).containsExactly(0L);
  }

  @Test
  void aLogOfAnotherCatalogsTableIsRefused() throws IOException {
    table.write(0, managedAs("another"));
    assertThatThrownBy(this::load)
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("does not name the catalog's table " + entry.id());
  }

  @Test
  void aManagedLogIsRefusedUnderAnExternalTablesName() {
    entry.with("'table_type': 'EXTERNAL'");
    assertThatThrownBy(this::load)
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("only its own catalog knows");
  }

  @Test
  void aFolderWarehouseRefusesItEvenWithItsMetadataAtHand() throws IOException {
    load();
    Warehouse folders = open("metadata-root: '${HOME}/iceberg'");
    assertThat(folders.source(name("db.t")).folder())
        .isEqualTo(warehouse.source(name("db.t")).folder());

    assertThatThrownBy(() -> load(folders, "db.t"))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("only its own catalog knows");
  }

  @Test
  void aRenameKeepsTheMetadataAndADropIsSeenAtOnce() throws IOException {
    table.commit(table.row(1));
    Publication before = load();
    unity.rename("db.t", "db.u");

    assertThatThrownBy(this::load).isInstanceOf(NoSuchTableException.class);
    assertThat(load(warehouse, "db.u").publication().isSameFile(before)).isTrue();
    unity.drop("db.u");
    assertThatThrownBy(() -> load(warehouse, "db.u")).isInstanceOf(NoSuchTableException.class);
  }

  @Test
  void anOutageOrALostPermissionStopsAWarmTable() {
    load();
    unity.override(call -> Reply.of(503, ""));
    assertThatThrownBy(this::load).isInstanceOf(StorageException.class);

    unity.override(
        call ->
            call.path().endsWith("credentials")
                ? Reply.of(403, "{'error_code': 'PERMISSION_DENIED'}")
                : null);
    advance(Duration.ofSeconds(30));
    assertThatThrownBy(this::load)
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("PERMISSION_DENIED");
  }

  @Test
  void unpublishedHistoryIsNotTakenForHistoryThatLeftTheLog() throws IOException {
    table.commit(managedAs(entry.id()).replace("long", "string"));
    table.commit(managedAs(entry.id()));
    table.commit(table.row(3));
    Publication published = load();

    assertThat(published.table().snapshots().get(0).version()).isEqualTo(2);
    assertThat(CleanUp.mayExpire(warehouse.source(name("db.t")), published)).isFalse();
  }

  @ParameterizedTest(name = "loaded before: {0}")
  @ValueSource(booleans = {false, true})
  void anUpgradedTableIsNotTakenBackToTheVersionThatItsCatalogStartsAt(boolean warm)
      throws IOException {
    entry.with("'properties': {}");
    table.write(0, ManagedTestTable.ordinary());
    table.write(1, table.row(1));
    if (warm) {
      load();
    }
    table.write(2, managedAs(entry.id()));
    entry.manage().latest = -1;
    unity.override(call -> call.path().startsWith("/delta/v1") ? Reply.of(404, "") : null);

    assertThatThrownBy(this::load)
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("later commits may exist");

    entry.latest = 2;
    table.commit(table.row(3));
    assertThat(rows()).containsExactly(1L, 3L);
    assertThat(load().table().source().events()).isEmpty();
  }

  @Test
  void aCheckOfStatesSurvivesADropAndShowsARestriction() {
    load();
    entry.with("'row_filter': {}");
    advance(Duration.ofSeconds(30));
    assertThat(warehouse.check(List.of(name("db.t"))).get(0).refusal())
        .hasMessageContaining("row filter");

    entry.record.remove("row_filter");
    advance(Duration.ofSeconds(30));
    load();
    unity.drop("db.t");
    advance(Duration.ofSeconds(1));
    TableStatus before = warehouse.status(name("db.t"));
    assertThat(warehouse.check(List.of(name("db.t")))).containsExactly(before);
  }
}
