package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.Discovery.Skipped;
import io.deltaberg.directory.FolderNames;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Names depend only on where the log folders are, so these tables' logs are empty. */
class NamingTest extends CatalogFixture {
  private static final Namespace SALES = Namespace.of("sales");

  private void tables(String... paths) throws IOException {
    for (String path : paths) {
      Files.createDirectories(lake.resolve(path).resolve("_delta_log").normalize());
    }
  }

  private String location(String path) {
    return "file://" + lake.resolve(path).normalize();
  }

  private static List<String> texts(List<?> names) {
    return names.stream().map(Object::toString).toList();
  }

  @Test
  void foldersAreNamespacesToAnyDepth() throws IOException {
    tables("top", "sales/orders", "sales/eu/de/returns", "a b/ü+%2F*");
    Files.createDirectory(lake.resolve("empty"));
    Warehouse warehouse = open("");

    assertThat(texts(warehouse.listNamespaces(Namespace.empty())))
        .containsExactly("a b", "default", "empty", "sales");
    assertThat(texts(warehouse.listNamespaces(SALES))).containsExactly("sales.eu");
    assertThat(texts(warehouse.listTables(SALES))).containsExactly("sales.orders");
    assertThat(warehouse.listTables(Namespace.of("empty"))).isEmpty();
    assertThat(texts(warehouse.allTables()))
        .containsExactly("a b.ü+%2F*", "default.top", "sales.eu.de.returns", "sales.orders");
    assertThat(warehouse.allTables()).allMatch(warehouse::tableExists);
    assertThat(warehouse.source(name("default.top")).folder())
        .isEqualTo(location("top/_deltaberg"));
  }

  @Test
  void missingNamesThrowIcebergsExceptions() throws IOException {
    tables("sales/orders");
    Warehouse warehouse = open("");

    assertThat(warehouse.namespaceExists(Namespace.of("default"))).isFalse();
    assertThatThrownBy(() -> warehouse.listTables(Namespace.of("nowhere")))
        .isInstanceOf(NoSuchNamespaceException.class);
    assertThatThrownBy(() -> warehouse.listNamespaces(Namespace.of("sales", "orders")))
        .isInstanceOf(NoSuchNamespaceException.class);
    assertThatThrownBy(() -> warehouse.load(name("sales.orders.snapshots")))
        .isInstanceOf(NoSuchTableException.class)
        .hasMessage("Table does not exist: sales.orders.snapshots");
  }

  @Test
  void aLocationThatIsATableIsServedAlone() throws IOException {
    tables(".", "inner");
    Warehouse warehouse = open("");

    assertThat(texts(warehouse.allTables())).containsExactly("default.lake");
    assertThat(texts(warehouse.listNamespaces(Namespace.empty()))).containsExactly("default");
    assertThat(warehouse.source(name("default.lake")).location()).isEqualTo(location("."));
    assertThat(warehouse.tableExists(name("default.inner"))).isFalse();
  }

  @Test
  void aFolderNamedDefaultJoinsTheTablesAtTheTop() throws IOException {
    tables("a", "default/a", "default/b");
    Warehouse warehouse = open("");

    assertThat(texts(warehouse.listTables(Namespace.of("default"))))
        .containsExactly("default.a", "default.b");
    assertThat(warehouse.source(name("default.a")).location()).isEqualTo(location("a"));
    assertThat(warehouse.source(name("default.b")).location()).isEqualTo(location("default/b"));
    assertThat(warehouse.discover().skipped())
        .containsExactly(new Skipped(location("default/a"), "another table has its name"));
  }

  @Test
  void nothingInsideATableOrAHiddenFolderIsServed() throws IOException {
    tables("sales/orders", "sales/orders/part/copy", "_tmp/t", "lost+found/t", "sales/.old");
    Warehouse warehouse = open("");

    assertThat(texts(warehouse.allTables())).containsExactly("sales.orders");
    assertThat(warehouse.tableExists(name("sales.orders.part.copy"))).isFalse();
    assertThat(warehouse.namespaceExists(Namespace.of("sales", "orders", "part"))).isFalse();
    assertThat(warehouse.tableExists(name("_tmp.t"))).isFalse();
    assertThat(warehouse.discover().skipped())
        .extracting(Skipped::location)
        .containsExactly(location("_tmp"), location("lost+found"), location("sales/.old"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"..", ".", "", "sales/../..", "sales\\..\\..", "%2e%2e", "\ud800", "a\nb", "link"})
  void noNameLeavesTheWarehouse(String level) throws IOException {
    tables("../outside", "sales/orders");
    Files.createSymbolicLink(lake.resolve("link"), home);
    Warehouse warehouse = open("");

    assertThat(warehouse.tableExists(TableIdentifier.of(level, "outside"))).isFalse();
    assertThat(warehouse.namespaceExists(Namespace.of(level))).isFalse();
    assertThat(texts(warehouse.allTables())).containsExactly("sales.orders");
  }

  @Test
  void aLinkDoesNotGiveATableASecondName() throws IOException {
    tables("sales/v2", "_store/t");
    Files.createSymbolicLink(lake.resolve("sales/latest"), lake.resolve("sales/v2"));
    Files.createSymbolicLink(lake.resolve("sales/kept"), lake.resolve("_store/t"));
    Warehouse warehouse = open("");

    assertThat(texts(warehouse.listTables(SALES))).containsExactly("sales.kept", "sales.v2");
    assertThat(warehouse.tableExists(name("sales.latest"))).isFalse();
  }

  @Test
  void aLinkReachesNoTableThatIsExcludedOrNamedOrOutside() throws IOException {
    tables("sales/orders", "private/pay", "_store/t", "../placed", "../meta/other");
    Files.createSymbolicLink(lake.resolve("sales/top"), lake);
    Files.createSymbolicLink(lake.resolve("sales/store"), lake.resolve("_store"));
    Files.createSymbolicLink(lake.resolve("sales/placed"), home.resolve("placed"));
    Files.createSymbolicLink(lake.resolve("sales/meta"), home.resolve("meta"));
    Warehouse warehouse =
        open(
            "exclude: [private], metadata-root: '${HOME}/meta', tables: {"
                + "hr.a: {location: '${HOME}/placed'}, hr.b: {location: '${HOME}/lake/_store/t'}}");

    assertThat(texts(warehouse.allTables())).containsExactly("hr.a", "hr.b", "sales.orders");
    assertThat(
            List.of("sales.top.private.pay", "sales.store.t", "sales.placed", "sales.meta.other"))
        .noneMatch(table -> warehouse.tableExists(name(table)));
  }

  @Test
  void anEmptyMountPointIsAFaultAndNotAnEmptyLake() throws IOException {
    tables("sales/orders", "../placed");
    Warehouse warehouse = open("tables: {sales.old: {location: '${HOME}/placed'}}");
    Path disk = Files.move(lake, home.resolve("disk"));
    Files.createDirectory(lake);

    assertThatThrownBy(() -> warehouse.load(name("sales.orders")))
        .isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> warehouse.listTables(SALES)).isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> warehouse.listNamespaces(Namespace.empty()))
        .isInstanceOf(StorageException.class);
    assertThatThrownBy(warehouse::allTables).isInstanceOf(StorageException.class);

    Files.move(disk.resolve("sales"), lake.resolve("sales"));
    assertThat(warehouse.tableExists(name("sales.absent"))).isFalse();

    Files.move(lake.resolve("sales"), disk.resolve("sales"));
    assertThat(texts(warehouse.allTables())).containsExactly("sales.old");
  }

  @Test
  void namesPastTheLimitsAreNotLookedFor() throws IOException {
    Warehouse warehouse = open("");
    TableIdentifier deep =
        name(String.join(".", Collections.nCopies(FolderNames.MAX_DEPTH + 1, "a")));
    TableIdentifier wide = name("sales." + "é".repeat(128));

    List<String> calls =
        storage.callsDuring(
            () -> assertThat(List.of(deep, wide)).noneMatch(warehouse::tableExists));

    assertThat(calls).noneMatch(call -> call.contains("/a/") || call.contains("é"));
  }

  @Test
  void excludedTablesAreNeitherListedNorLoaded() throws IOException {
    tables("scratch/a", "scratch/x/b", "sales/orders", "sales/tmp_1", "old/t", "t1", "t10");
    Warehouse warehouse = open("exclude: ['scratch.*', '*.tmp_*', old, 'default.t?']");

    assertThat(texts(warehouse.allTables())).containsExactly("default.t10", "sales.orders");
    assertThat(texts(warehouse.listNamespaces(Namespace.empty())))
        .containsExactly("default", "sales");
    assertThat(List.of("scratch.a", "scratch.x.b", "sales.tmp_1", "old.t", "default.t1"))
        .noneMatch(table -> warehouse.tableExists(name(table)));
  }

  @Test
  void aTableWithALocationHasOnlyTheNameThatItIsGiven() throws IOException {
    tables("../elsewhere", "sales/orders", "raw/events");
    Warehouse warehouse =
        open(
            """
            tables: {sales.orders: {location: '${HOME}/elsewhere'},
                     a.b.events: {location: '${HOME}/lake/raw/events'},
                     a.gone: {location: '${HOME}/gone'}}
            """);

    assertThat(texts(warehouse.allTables())).containsExactly("a.b.events", "sales.orders");
    assertThat(texts(warehouse.listNamespaces(Namespace.of("a")))).containsExactly("a.b");
    assertThat(warehouse.source(name("sales.orders")).location())
        .isEqualTo(location("../elsewhere"));
    assertThat(warehouse.tableExists(name("raw.events"))).isFalse();
    assertThat(warehouse.tableAt(location("raw/events/_delta_log/1.json")))
        .contains(name("a.b.events"));
    assertThat(warehouse.tableAt(location("sales/orders/_delta_log/1.json"))).isEmpty();
  }

  @Test
  void saysWhenTheSettingsNameATableThatIsNotThere() throws IOException {
    tables("sales/orders");

    assertThat(open("tables: {sales.odrers: {copy: when-needed}}").discover().skipped())
        .containsExactly(
            new Skipped(
                location("sales/odrers"), "the settings name sales.odrers, but no table is there"));
  }

  @Test
  void findsTheTableThatHoldsALocation() throws IOException {
    tables("sales/t1", "sales/t10", "top");
    Warehouse warehouse = open("");

    assertThat(warehouse.tableAt(location("sales/t10/_delta_log/1.json")))
        .contains(name("sales.t10"));
    assertThat(warehouse.tableAt(location("top"))).contains(name("default.top"));
    assertThat(warehouse.tableAt(location("sales/t2/_delta_log/1.json"))).isEmpty();
    assertThat(warehouse.tableAt(location("../lake2/top"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "s3://bucket/lake/t, s3://meta/root/s3/bucket/lake/t/_deltaberg",
    "gs://bucket/lake/t, s3://meta/root/gs/bucket/lake/t/_deltaberg",
    "file:///bucket/a@b/t, s3://meta/root/file/bucket/a@b/t/_deltaberg",
    "abfss://box@acct.dfs.core.windows.net/t, s3://meta/root/abfss/box/acct.dfs.core.windows.net/t/_deltaberg"
  })
  void aFolderUnderTheMetadataRootSpellsOutItsTablesLocation(String table, String folder) {
    WarehouseLocations layout =
        new WarehouseLocations(WarehouseSettings.of("any", table, "s3://meta/root"));

    assertThat(layout.ownFolder(table)).isEqualTo(folder);
  }

  @Test
  void aMetadataRootInTheLakeIsNoNamespace() throws IOException {
    tables("sales/orders");
    Files.createDirectory(lake.resolve("iceberg"));

    assertThat(open("metadata-root: '${HOME}/lake/iceberg'").listNamespaces(Namespace.empty()))
        .containsExactly(SALES);
  }

  @Test
  void refusesSettingsThatWouldFightOverOneFolder() {
    assertThatThrownBy(() -> open("tables: {a.x: {location: /t}, a.y: {location: /t/inner}}"))
        .hasMessageContaining("tables a.x and a.y have the same location");
    assertThatThrownBy(
            () ->
                openFile("warehouses: {a: {location: /l}, b: {location: /l/x, format-version: 3}}"))
        .hasMessageContaining("warehouses a and b overlap");
  }

  @Test
  void listingKnownTablesTakesAHandfulOfCalls() throws IOException {
    tables(IntStream.range(0, 300).mapToObj(i -> "sales/t" + i).toArray(String[]::new));
    Warehouse warehouse = open("");
    warehouse.listTables(SALES);

    assertThat(storage.callsDuring(() -> warehouse.listTables(SALES))).hasSize(3);
    advance(Duration.ofHours(1));
    assertThat(storage.callsDuring(() -> warehouse.listTables(SALES))).hasSize(7);
  }

  @Test
  void listingsNoticeNewAndDroppedTables() throws IOException {
    tables("sales/dropped", "sales/emptied", "sales/kept");
    Files.createDirectories(lake.resolve("sales/beingWritten"));
    Warehouse warehouse = open("");
    warehouse.listTables(SALES);

    tables("sales/new", "sales/beingWritten");
    FileUtils.deleteDirectory(lake.resolve("sales/dropped").toFile());
    assertThat(warehouse.listTables(SALES))
        .extracting(TableIdentifier::name)
        .containsExactly("beingWritten", "emptied", "kept", "new");

    Files.delete(lake.resolve("sales/emptied/_delta_log"));
    advance(Duration.ofMinutes(2));
    assertThat(warehouse.listTables(SALES)).doesNotContain(name("sales.emptied"));
  }

  @Test
  void aFailedProbeFailsTheListingInsteadOfShorteningIt() throws IOException {
    tables("sales/a", "sales/b", "sales/c");
    Warehouse warehouse = open("");
    storage.beforeEachCall(
        call -> {
          if (call.endsWith("/b/_delta_log")) {
            throw new StorageException("Slow down", null);
          }
        });

    assertThatThrownBy(() -> warehouse.listTables(SALES)).isInstanceOf(StorageException.class);
    storage.beforeEachCall(call -> {});
    assertThat(warehouse.listTables(SALES)).hasSize(3);
  }

  @Test
  void aLakeWhoseDiskIsGoneIsAFaultAndNotEmpty() throws IOException {
    Warehouse warehouse = open("");
    Files.delete(lake);

    assertThatThrownBy(() -> warehouse.listNamespaces(Namespace.empty()))
        .isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> warehouse.listTables(SALES)).isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> warehouse.load(name("sales.t"))).isInstanceOf(StorageException.class);
  }
}
