package io.deltaberg.directory.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.Discovery.Skipped;
import io.deltaberg.directory.FolderNames;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FolderNamingTest extends FolderFixture {
  private static final Namespace SALES = Namespace.of("sales");

  @Test
  void foldersAreNamespacesToAnyDepth() throws IOException {
    tables("top", "sales/orders", "sales/eu/de/returns", "a b/ü+%2F*");
    Files.createDirectory(lake.resolve("empty"));
    TableDirectory directory = open("");

    assertThat(texts(directory.listNamespaces(Namespace.empty())))
        .containsExactly("a b", "default", "empty", "sales");
    assertThat(texts(directory.listNamespaces(SALES))).containsExactly("sales.eu");
    assertThat(texts(directory.listTables(SALES))).containsExactly("sales.orders");
    assertThat(directory.listTables(Namespace.of("empty"))).isEmpty();
    assertThat(texts(directory.discover().tables()))
        .containsExactly("a b.ü+%2F*", "default.top", "sales.eu.de.returns", "sales.orders");
    assertThat(directory.discover().tables()).allMatch(directory::tableExists);
  }

  @Test
  void namesAtOrBelowATableAreNoNamespaces() throws IOException {
    tables("sales/orders");
    TableDirectory directory = open("");

    assertThat(directory.namespaceExists(Namespace.of("default"))).isFalse();
    assertThatThrownBy(() -> directory.listTables(Namespace.of("nowhere")))
        .isInstanceOf(NoSuchNamespaceException.class);
    assertThatThrownBy(() -> directory.listNamespaces(Namespace.of("sales", "orders")))
        .isInstanceOf(NoSuchNamespaceException.class);
    assertThat(directory.resolve(name("sales.orders.snapshots"))).isEmpty();
  }

  @Test
  void aLocationThatIsATableIsServedAlone() throws IOException {
    tables(".", "inner");
    TableDirectory directory = open("");

    assertThat(texts(directory.discover().tables())).containsExactly("default.lake");
    assertThat(texts(directory.listNamespaces(Namespace.empty()))).containsExactly("default");
    assertThat(directory.resolve(name("default.lake")).orElseThrow().location())
        .isEqualTo(location("."));
    assertThat(directory.tableExists(name("default.inner"))).isFalse();
  }

  @Test
  void aFolderNamedDefaultJoinsTheTablesAtTheTop() throws IOException {
    tables("a", "default/a", "default/b");
    TableDirectory directory = open("");

    assertThat(texts(directory.listTables(Namespace.of("default"))))
        .containsExactly("default.a", "default.b");
    assertThat(directory.resolve(name("default.a")).orElseThrow().location())
        .isEqualTo(location("a"));
    assertThat(directory.resolve(name("default.b")).orElseThrow().location())
        .isEqualTo(location("default/b"));
    assertThat(directory.discover().skipped())
        .containsExactly(new Skipped(location("default/a"), "another table has its name"));
  }

  @Test
  void nothingInsideATableOrAHiddenFolderIsServed() throws IOException {
    tables("sales/orders", "sales/orders/part/copy", "_tmp/t", "lost+found/t", "sales/.old");
    TableDirectory directory = open("");

    assertThat(texts(directory.discover().tables())).containsExactly("sales.orders");
    assertThat(directory.tableExists(name("sales.orders.part.copy"))).isFalse();
    assertThat(directory.namespaceExists(Namespace.of("sales", "orders", "part"))).isFalse();
    assertThat(directory.tableExists(name("_tmp.t"))).isFalse();
    assertThat(directory.discover().skipped())
        .extracting(Skipped::location)
        .containsExactly(location("_tmp"), location("lost+found"), location("sales/.old"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"..", ".", "", "sales/../..", "sales\\..\\..", "%2e%2e", "\ud800", "a\nb", "link"})
  void noNameLeavesTheWarehouse(String level) throws IOException {
    tables("../outside", "sales/orders");
    Files.createSymbolicLink(lake.resolve("link"), home);
    TableDirectory directory = open("");

    assertThat(directory.tableExists(TableIdentifier.of(level, "outside"))).isFalse();
    assertThat(directory.namespaceExists(Namespace.of(level))).isFalse();
    assertThat(texts(directory.discover().tables())).containsExactly("sales.orders");
  }

  @Test
  void aLinkDoesNotGiveATableASecondName() throws IOException {
    tables("sales/v2", "_store/t");
    Files.createSymbolicLink(lake.resolve("sales/latest"), lake.resolve("sales/v2"));
    Files.createSymbolicLink(lake.resolve("sales/kept"), lake.resolve("_store/t"));
    TableDirectory directory = open("");

    assertThat(texts(directory.listTables(SALES))).containsExactly("sales.kept", "sales.v2");
    assertThat(directory.tableExists(name("sales.latest"))).isFalse();
  }

  @Test
  void aLinkReachesNoTableThatIsExcludedOrNamedOrOutside() throws IOException {
    tables("sales/orders", "private/pay", "_store/t", "../placed", "../meta/other");
    Files.createSymbolicLink(lake.resolve("sales/top"), lake);
    Files.createSymbolicLink(lake.resolve("sales/store"), lake.resolve("_store"));
    Files.createSymbolicLink(lake.resolve("sales/placed"), home.resolve("placed"));
    Files.createSymbolicLink(lake.resolve("sales/meta"), home.resolve("meta"));
    TableDirectory directory =
        open(
            "exclude: [private], metadata-root: '${HOME}/meta', tables: {"
                + "hr.a: {location: '${HOME}/placed'}, hr.b: {location: '${HOME}/lake/_store/t'}}");

    assertThat(texts(directory.discover().tables()))
        .containsExactly("hr.a", "hr.b", "sales.orders");
    assertThat(
            List.of("sales.top.private.pay", "sales.store.t", "sales.placed", "sales.meta.other"))
        .noneMatch(table -> directory.tableExists(name(table)));
  }

  @Test
  void namesPastTheLimitsAreNotLookedFor() throws IOException {
    TableDirectory directory = open("");
    TableIdentifier deep =
        name(String.join(".", Collections.nCopies(FolderNames.MAX_DEPTH + 1, "a")));
    TableIdentifier wide = name("sales." + "é".repeat(128));

    List<String> calls =
        storage.callsDuring(
            () -> assertThat(List.of(deep, wide)).noneMatch(directory::tableExists));

    assertThat(calls).noneMatch(call -> call.contains("/a/") || call.contains("é"));
  }

  @Test
  void excludedTablesAreNeitherListedNorLoaded() throws IOException {
    tables("scratch/a", "scratch/x/b", "sales/orders", "sales/tmp_1", "old/t", "t1", "t10");
    TableDirectory directory = open("exclude: ['scratch.*', '*.tmp_*', old, 'default.t?']");

    assertThat(texts(directory.discover().tables())).containsExactly("default.t10", "sales.orders");
    assertThat(texts(directory.listNamespaces(Namespace.empty())))
        .containsExactly("default", "sales");
    assertThat(List.of("scratch.a", "scratch.x.b", "sales.tmp_1", "old.t", "default.t1"))
        .noneMatch(table -> directory.tableExists(name(table)));
  }

  @Test
  void aTableWithALocationHasOnlyTheNameThatItIsGiven() throws IOException {
    tables("../elsewhere", "sales/orders", "raw/events");
    TableDirectory directory =
        open(
            """
            tables: {sales.orders: {location: '${HOME}/elsewhere'},
                     a.b.events: {location: '${HOME}/lake/raw/events'},
                     a.gone: {location: '${HOME}/gone'}}
            """);

    assertThat(texts(directory.discover().tables())).containsExactly("a.b.events", "sales.orders");
    assertThat(texts(directory.listNamespaces(Namespace.of("a")))).containsExactly("a.b");
    assertThat(directory.resolve(name("sales.orders")).orElseThrow().location())
        .isEqualTo(location("../elsewhere"));
    assertThat(directory.tableExists(name("raw.events"))).isFalse();
    assertThat(directory.tableAt(location("raw/events/_delta_log/1.json")))
        .contains(name("a.b.events"));
    assertThat(directory.tableAt(location("sales/orders/_delta_log/1.json"))).isEmpty();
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
    TableDirectory directory = open("");

    assertThat(directory.tableAt(location("sales/t10/_delta_log/1.json")))
        .contains(name("sales.t10"));
    assertThat(directory.tableAt(location("top"))).contains(name("default.top"));
    assertThat(directory.tableAt(location("sales/t2/_delta_log/1.json"))).isEmpty();
    assertThat(directory.tableAt(location("../lake2/top"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "s3://bucket/lake/t, s3://meta/root/s3/bucket/lake/t/_deltaberg",
    "gs://bucket/lake/t, s3://meta/root/gs/bucket/lake/t/_deltaberg",
    "file:///bucket/a@b/t, s3://meta/root/file/bucket/a@b/t/_deltaberg",
    "abfss://box@acct.dfs.core.windows.net/t, s3://meta/root/abfss/box/acct.dfs.core.windows.net/t/_deltaberg"
  })
  void aFolderUnderTheMetadataRootSpellsOutItsTablesLocation(String table, String folder) {
    WarehouseLocations locations =
        new WarehouseLocations(WarehouseSettings.of("any", table, "s3://meta/root"));

    assertThat(locations.ownFolder(table)).isEqualTo(folder);
  }

  @Test
  void aMetadataRootInTheLakeIsNoNamespace() throws IOException {
    tables("sales/orders");
    Files.createDirectory(lake.resolve("iceberg"));

    assertThat(open("metadata-root: '${HOME}/lake/iceberg'").listNamespaces(Namespace.empty()))
        .containsExactly(SALES);
  }

  @Test
  void refusesSettingsThatWouldFightOverOneFolder() throws IOException {
    assertThatThrownBy(() -> open("tables: {a.x: {location: /t}, a.y: {location: /t/inner}}"))
        .hasMessageContaining("tables a.x and a.y have the same location");
    Settings rivals =
        SettingsFile.read(
            Files.writeString(
                home.resolve("rivals.yaml"),
                "warehouses: {a: {location: /l}, b: {location: /l/x, format-version: 3}}"),
            Map.of(),
            Overrides.NONE);
    assertThatThrownBy(() -> Warehouses.open(rivals, new SimpleMeterRegistry()))
        .hasMessageContaining("warehouses a and b overlap");
  }

  @Test
  void listingKnownTablesTakesAHandfulOfCalls() throws IOException {
    tables(IntStream.range(0, 300).mapToObj(i -> "sales/t" + i).toArray(String[]::new));
    TableDirectory directory = open("");
    directory.listTables(SALES);

    assertThat(storage.callsDuring(() -> directory.listTables(SALES))).hasSize(3);
    advance(Duration.ofHours(1));
    assertThat(storage.callsDuring(() -> directory.listTables(SALES))).hasSize(7);
  }

  @Test
  void listingsNoticeNewAndDroppedTables() throws IOException {
    tables("sales/dropped", "sales/emptied", "sales/kept");
    Files.createDirectories(lake.resolve("sales/beingWritten"));
    TableDirectory directory = open("");
    directory.listTables(SALES);

    tables("sales/new", "sales/beingWritten");
    FileUtils.deleteDirectory(lake.resolve("sales/dropped").toFile());
    assertThat(directory.listTables(SALES))
        .extracting(TableIdentifier::name)
        .containsExactly("beingWritten", "emptied", "kept", "new");

    FileUtils.deleteDirectory(lake.resolve("sales/emptied/_delta_log").toFile());
    advance(Duration.ofMinutes(2));
    assertThat(directory.listTables(SALES)).doesNotContain(name("sales.emptied"));
  }

  @Test
  void aFailedProbeFailsTheListingInsteadOfShorteningIt() throws IOException {
    tables("sales/a", "sales/b", "sales/c");
    TableDirectory directory = open("");
    storage.beforeEachCall(
        call -> {
          if (call.contains("/b/_delta_log")) {
            throw new StorageException("Slow down", null);
          }
        });

    assertThatThrownBy(() -> directory.listTables(SALES)).isInstanceOf(StorageException.class);
    storage.beforeEachCall(call -> {});
    assertThat(directory.listTables(SALES)).hasSize(3);
  }

  @Test
  void foldersThatWereListedBeforeTheirLogsAreAllFoundAtOnce() throws IOException {
    String[] paths = IntStream.range(0, 200).mapToObj(i -> "sales/t" + i).toArray(String[]::new);
    for (String path : paths) {
      Files.createDirectories(lake.resolve(path));
    }
    TableDirectory directory = open("");
    assertThat(directory.listTables(SALES)).isEmpty();

    tables("sales/t99");
    assertThat(directory.listTables(SALES)).containsExactly(name("sales.t99"));
    tables(paths);
    assertThat(directory.listTables(SALES)).hasSize(200);
  }

  @ParameterizedTest
  @CsvSource({
    "sales, ''",
    "., ''",
    "sales/eu, ''",
    "sales, _last_checkpoint",
    "sales, 00000000000000000000.json",
    "sales, .00000000000000000000.json.crc"
  })
  void aLogWithNoCommitHidesNoTable(String folder, String emptyFile) throws IOException {
    tables("sales/eu/orders");
    Path log = Files.createDirectory(lake.resolve(folder).resolve("_delta_log"));
    if (!emptyFile.isEmpty()) {
      Files.createFile(log.resolve(emptyFile));
    }
    TableDirectory directory = open("");

    assertThat(directory.tableExists(name("sales.eu.orders"))).isTrue();
    assertThat(directory.listNamespaces(Namespace.empty())).containsExactly(SALES);
    assertThat(texts(directory.discover().tables())).containsExactly("sales.eu.orders");
    assertThat(directory.tableAt(location("sales/eu/orders/a"))).contains(name("sales.eu.orders"));
    assertThat(directory.discover().skipped())
        .containsExactly(
            new Skipped(
                location(folder + "/_delta_log"),
                "it holds no commit, so the folder above it is a namespace"));
  }

  @Test
  void aLogWithNoCommitIsATableUntilATableAppearsBelowIt() throws IOException {
    Files.createDirectories(lake.resolve("sales/_delta_log"));
    TableDirectory directory = open("");
    assertThat(texts(directory.discover().tables())).containsExactly("default.sales");

    tables("sales/orders");
    assertThat(texts(directory.discover().tables())).containsExactly("sales.orders");
  }

  @Test
  void aLogThatHasLostItsFirstCommitStillHidesWhatIsInsideAndSaysSo() throws IOException {
    tables("sales/orders");
    Path log = Files.createDirectory(lake.resolve("sales/_delta_log"));
    Files.writeString(log.resolve("00000000000000000010.checkpoint.parquet"), "x");
    TableDirectory directory = open("");

    assertThat(texts(directory.discover().tables())).containsExactly("default.sales");
    assertThat(directory.tablesInside(location("sales")))
        .containsExactly(
            new Skipped(
                location("sales/orders"), "it lies inside the table at " + location("sales")));
  }

  @Test
  void ourFolderAloneIsNoNamespace() throws IOException {
    Files.createDirectories(lake.resolve("sales/orders/_deltaberg/manifests"));
    TableDirectory directory = open("");

    assertThat(directory.listNamespaces(SALES)).isEmpty();
    assertThat(directory.namespaceExists(Namespace.of("sales", "orders"))).isFalse();
    assertThat(directory.discover().skipped())
        .containsExactly(new Skipped(location("sales/orders/_deltaberg"), "its table was dropped"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"probe", "put"})
  void aWriteDoesNotBringBackADroppedTablesFolder(String droppedBefore) throws IOException {
    tables("sales/orders");
    Storage table = open("").resolve(name("sales.orders")).orElseThrow().storage();
    storage.beforeEachCall(
        call -> {
          if (call.startsWith(droppedBefore)) {
            FileUtils.deleteQuietly(lake.resolve("sales").toFile());
          }
        });

    assertThatThrownBy(
            () -> table.put(location("sales/orders/_deltaberg/a/b"), Content.of(new byte[1])))
        .isInstanceOf(NoDeltaTableException.class);
    assertThat(lake).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          scratch/t  | scratch.t   | exclude: Scratch.*
          top        | default.top | exclude: TOP
          café/t     | café.t      | exclude: cafe\u0301
          sales/t    | sales.t     | tables: {Sales.T: {exclude-columns: id}}
          """)
  void anExclusionInAnotherCaseOrUnicodeFormRefusesTheTable(String path, String table, String keys)
      throws IOException {
    tables(path);
    TableDirectory directory = open(keys);

    assertThatThrownBy(() -> directory.resolve(name(table)))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("line 1 of the settings");
  }

  @Test
  void columnsCannotBeExcludedUnderANameThatTheFolderDoesNotHave() {
    assertThatThrownBy(
            () ->
                open(
                    "tables: {a.b: {location: '${HOME}/lake/raw/t'}, raw.t: {exclude-columns: id}}"))
        .hasMessageContaining("line 1 of the settings excludes columns of raw.t");
  }

  @Test
  void exclusionsThatMeanWhatTheySayRefuseNothing() throws IOException {
    tables("sales/orders", "sales/ORDERS", "old sales/t", "web/Clicks");
    TableDirectory directory =
        open(
            """
            exclude: [old sales, 'sales.* *', '*é*', web.clicks],
            tables: {sales.ORDERS: {exclude-columns: id}, web.Clicks: {location: '${HOME}/lake/web/Clicks'}}
            """);

    assertThat(directory.discover().tables())
        .hasSize(3)
        .allMatch(t -> directory.resolve(t).isPresent());
    assertThat(directory.discover().skipped())
        .extracting(Skipped::reason)
        .contains("exclude on line 1 of the settings has '*é*', which matched no name")
        .noneMatch(reason -> reason.contains("old sales"));
  }
}
