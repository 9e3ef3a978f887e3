package io.deltaberg.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.directory.glue.StubGlue;
import io.deltaberg.directory.unity.FakeUnity;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class CommandsTest {
  @TempDir Path home;
  private Path lake;
  private Path orders;
  private SampleTable writer;

  private record Run(int exit, String out, String err) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(out);
    }
  }

  @BeforeEach
  void writeLake() {
    lake = home.resolve("lake");
    orders = lake.resolve("sales/orders");
    writer = SampleLake.orders(orders);
    writer.append(2);
  }

  private static Run run(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit =
        Main.run(
            new PrintWriter(out, true),
            new PrintWriter(err, true),
            Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Run(exit, out.toString(), err.toString());
  }

  private static Run succeed(Object... arguments) {
    Run run = run(arguments);
    assertThat(run.exit()).as(run.toString()).isZero();
    return run;
  }

  /** Every file and folder, with the time that each file was written. */
  private static Map<Path, Long> contents(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.collect(
          toMap(path -> path, path -> Files.isDirectory(path) ? 0 : path.toFile().lastModified()));
    }
  }

  @Test
  void everyCommandWorksOnACatalogsTables() throws IOException {
    try (StubGlue glue = new StubGlue()) {
      ObjectNode record = glue.register("shop.orders", "file:" + orders);
      glue.register("shop.recent", "").put("TableType", "VIRTUAL_VIEW");
      Path config =
          Files.writeString(
              home.resolve("glue.yaml"),
              "warehouses: {lake: {%s, allowed-locations: '%s'}}"
                  .formatted(StubGlue.keys(glue.port(), ""), lake));
      Set<Path> before = contents(lake).keySet();

      assertThat(succeed("inspect", "--config", config).out())
          .containsPattern("shop.orders .* served")
          .containsPattern("shop.recent +it is a view");
      assertThat(run("inspect", "--config", config, "--table", "shop.recent").err())
          .contains("because it is a view");
      assertThat(succeed("sync", "--config", config, "--table", "SHOP.Orders").out())
          .containsPattern("shop.orders +1 +current");
      succeed("verify", "--config", config);

      record.put("IsRegisteredWithLakeFormation", true);
      glue.register("shop.elsewhere", "file:" + home.resolve("elsewhere"));
      assertThat(run("inspect", "--config", config).out())
          .contains("Lake Formation", "outside allowed-locations");
      assertThat(run("sync", "--config", config).exit()).isEqualTo(Main.FAULT_FOUND);
      assertThat(run("verify", "--config", config).out()).containsPattern("shop.orders .* refused");
      succeed("purge", "--config", config, "--yes");
      assertThat(contents(lake).keySet()).isEqualTo(before);
    }
  }

  @Test
  void unitysTablesAreComparedByNameAndOneWithNoLogIsRefused() throws IOException {
    try (FakeUnity unity = new FakeUnity()) {
      unity.add("shop.orders", "file://" + orders);
      unity.add("shop.empty", "file://" + lake.resolve("empty"));
      Path config =
          Files.writeString(
              home.resolve("unity.yaml"),
              """
          warehouses:
            lake:
              catalog: {type: unity, uri: '%s', name: main}
              allowed-locations: '%s'
              metadata-root: '%s'
          """
                  .formatted(unity.uri(), lake, home.resolve("iceberg")));

      assertThat(run("verify", "--config", config).out())
          .containsPattern("Delta: .* FROM `main`.`shop`.`orders` VERSION AS OF 1")
          .containsPattern("Spark: .* FROM `lake`.`shop`.`orders` VERSION AS OF 1")
          .containsPattern("shop.empty .* refused")
          .contains("Correct its location in the catalog");
    }
  }

  private void writeRefusedTable() throws IOException {
    SampleLake.orders(lake.resolve("sales/future"));
    Files.writeString(
        lake.resolve("sales/future/_delta_log/00000000000000000001.json"),
        """
        {"protocol":{"minReaderVersion":3,"minWriterVersion":7,\
        "readerFeatures":["fromTheFuture"],"writerFeatures":["fromTheFuture"]}}
        """);
  }

  private Path settings(String keys) throws IOException {
    return Files.writeString(
        home.resolve("settings.yaml"),
        "warehouses: {lake: {location: '%s', %s}}".formatted(lake, keys));
  }

  private JsonNode syncedMetadata(Object... arguments) throws IOException {
    String location = succeed(arguments).json().at("/tables/0/metadata-location").asText();
    return new ObjectMapper().readTree(Path.of(location.substring("file://".length())).toFile());
  }

  @Test
  void inspectReportsEachTableAndWritesNothing() throws IOException {
    writeRefusedTable();
    Files.createDirectory(lake.resolve("_staging"));
    Map<Path, Long> before = contents(home);

    Run text = run("inspect", lake);
    JsonNode json = run("inspect", lake, "--json").json();

    assertThat(text.exit()).isEqualTo(Main.FAULT_FOUND);
    assertThat(text.out())
        .contains("fromTheFuture", "Remedy: ", "_staging", "2 tables: 1 refused, 1 served.");
    assertThat(json.get("ok").asBoolean()).isFalse();
    assertThat(json.at("/tables/0/reason").asText()).contains("fromTheFuture");
    assertThat(json.at("/tables/1/table").asText()).isEqualTo("sales.orders");
    assertThat(json.at("/tables/1/delta-version").asLong()).isEqualTo(1);
    assertThat(contents(home)).isEqualTo(before);
  }

  @Test
  void checkTellsAValidFileFromOneWithSlipsAndOneWithAnErrorAndWritesNothing() throws IOException {
    Path file = home.resolve("checked.yaml");
    String settings = "warehouses: {lake: {location: '%s', %%s}}".formatted(lake);
    Map<Path, Long> before = contents(lake);

    Files.writeString(file, settings.formatted("tables: {sales.orders: {}}"));
    assertThat(succeed("check", "--config", file).out()).contains("valid");

    Files.writeString(file, settings.formatted("tables: {sales.order: {}}"));
    Run slip = run("check", "--config", file);
    assertThat(slip.exit()).isEqualTo(Main.FAULT_FOUND);
    assertThat(slip.out()).contains("sales.order on line 1");
    assertThat(succeed("check", "--config", file, "--offline").out()).contains("valid");

    Files.writeString(file, settings.formatted("namespaces: {sales.*: {}}"));
    Run error = run("check", "--config", file);
    assertThat(error.exit()).isEqualTo(Main.CANNOT_RUN);
    assertThat(error.err()).contains("line 1: 'sales.*' is not one namespace's name");
    assertThat(contents(lake)).isEqualTo(before);
  }

  @Test
  void inspectSaysWhetherEachTableIsFitForAReader() throws IOException {
    Run unfit = run("inspect", lake, "--reader", "clickhouse");

    assertThat(succeed("inspect", lake).out())
        .contains("Read by: Spark", "Refused to ClickHouse")
        .doesNotContain("appendOnly", "invariants");
    assertThat(succeed("inspect", lake, "--reader", "pyiceberg@0.12").out())
        .contains("Fit for PyIceberg 0.12: 1 of 1 table.");
    assertThat(unfit.exit()).isEqualTo(Main.FAULT_FOUND);
    assertThat(unfit.out()).contains("(region)", "copy: portable", "0 of 1 table");
    succeed("inspect", "--config", settings("copy: portable"), "--reader", "clickhouse");
    assertThat(run("inspect", lake, "--reader", "excel").err())
        .contains("'excel' is none of spark");
  }

  @Test
  void aCommandCanBeLimitedToOneTable() throws IOException {
    writeRefusedTable();

    assertThat(succeed("inspect", lake, "--table", "sales.orders").out()).contains("1 served");
    assertThat(succeed("inspect", orders).out()).contains("default.orders");
    assertThat(run("inspect", lake, "--table", "sales.odrers").err())
        .isEqualToIgnoringNewLines("deltaberg: no such table: sales.odrers");
  }

  @Test
  void aFolderWithNoTablesIsAFault() throws IOException {
    Run run = run("sync", Files.createDirectory(home.resolve("empty")));

    assertThat(run.exit()).isEqualTo(Main.FAULT_FOUND);
    assertThat(run.out()).contains("No Delta tables were found.");
  }

  @Test
  void syncGoesOnPastARefusedTable() throws IOException {
    writeRefusedTable();

    Run run = run("sync", lake);

    assertThat(run.exit()).isEqualTo(Main.FAULT_FOUND);
    assertThat(run.out()).contains("2 tables: 1 current, 1 refused.");
    assertThat(orders.resolve("_deltaberg/metadata/version-hint.text")).exists();
  }

  @Test
  void syncWithoutAFileKeepsTheSettingsThatShapedATable() throws IOException {
    succeed("sync", "--config", settings("exclude-columns: [status]"));
    writer.append(1);

    JsonNode metadata = syncedMetadata("sync", orders, "--json");

    assertThat(metadata.get("current-snapshot-id").asLong()).isEqualTo(2);
    assertThat(metadata.get("schemas").findValuesAsText("name"))
        .contains("amount")
        .doesNotContain("status");
  }

  @Test
  void verifyChecksAccessAndPrintsCountQueries() throws IOException {
    JsonNode json = succeed("verify", lake, "--json").json();

    assertThat(json.get("access").findValuesAsText("check"))
        .containsExactly("list", "read", "create-if-absent", "delete");
    assertThat(json.at("/tables/0/rows").asLong()).isEqualTo(2);
    assertThat(json.at("/tables/0/count-queries/spark").asText())
        .isEqualTo("SELECT count(*) FROM `lake`.`sales`.`orders` VERSION AS OF 1");
    assertThat(json.at("/tables/0/check-queries/ansi").asText())
        .startsWith("SELECT count(*), sum(1), count(\"order_id\"), ")
        .endsWith(
            "min(\"ordered_at\"), max(\"ordered_at\"), count(\"region\") FROM lake.\"sales\".\"orders\"");
    assertThat(contents(orders).keySet())
        .noneMatch(path -> path.toString().contains("access-check"));
  }

  @Test
  void verifyFindsAMissingDataFile() throws IOException {
    succeed("sync", lake);
    Path file =
        contents(orders).keySet().stream()
            .filter(path -> path.toString().endsWith(".parquet"))
            .findAny()
            .orElseThrow();
    Files.delete(file);

    Run run = run("verify", lake);

    assertThat(run.exit()).isEqualTo(Main.FAULT_FOUND);
    assertThat(run.out()).contains(file.getFileName().toString());
  }

  @Test
  void verifyNamesTheStepThatTheStoreRefuses() throws IOException {
    Files.createSymbolicLink(
        orders.resolve("_deltaberg"), Files.createDirectory(home.resolve("out")));

    Run run = run("verify", lake);

    assertThat(run.exit()).isEqualTo(Main.FAULT_FOUND);
    assertThat(run.out()).containsPattern("create-if-absent +failed").contains("Needs: write");
  }

  @Test
  void purgeDeletesOnlyWithYesAndThenLeavesNoTrace() throws IOException {
    Map<Path, Long> untouched = contents(lake);
    succeed("sync", lake);
    Map<Path, Long> synced = contents(lake);

    assertThat(succeed("purge", lake).out()).contains("sales/orders/_deltaberg", "With --yes");
    assertThat(contents(lake)).isEqualTo(synced);

    succeed("purge", lake, "--yes");
    assertThat(contents(lake)).isEqualTo(untouched);
  }

  @Test
  void purgeSparesWhatWeDidNotWrite() throws IOException {
    succeed("sync", lake);
    Path note = Files.writeString(orders.resolve("_deltaberg/note.txt"), "mine");
    Files.createSymbolicLink(orders.resolve("_deltaberg/copies"), orders.resolve("_delta_log"));
    Path table = Files.createDirectories(lake.resolve("_iceberg/t/metadata"));
    Path metadata = Files.writeString(table.resolve("v1.json"), "{}");
    SampleLake.orders(lake.resolve("linked"));
    Files.createSymbolicLink(lake.resolve("linked/_deltaberg"), table.getParent());
    Map<Path, Long> log = contents(orders.resolve("_delta_log"));

    succeed("purge", lake, "--yes");

    assertThat(orders.resolve("_deltaberg/metadata")).doesNotExist();
    assertThat(note).exists();
    assertThat(metadata).exists();
    assertThat(contents(orders.resolve("_delta_log"))).isEqualTo(log);
  }

  @Test
  void purgeFindsTheFolderThatADroppedTableLeft() throws IOException {
    succeed("sync", lake);
    FileUtils.deleteDirectory(orders.resolve("_delta_log").toFile());

    assertThat(succeed("purge", lake, "--yes").out()).contains("(orphan)");
    assertThat(orders.resolve("_deltaberg")).doesNotExist();
  }

  @Test
  void purgeFindsOrphansInALakeThatHasMoved() throws IOException {
    succeed("sync", lake);
    FileUtils.deleteDirectory(orders.resolve("_delta_log").toFile());
    Path moved = Files.move(lake, home.resolve("moved"));

    succeed("purge", moved, "--yes");

    assertThat(moved.resolve("sales/orders")).isNotEmptyDirectory();
    assertThat(moved.resolve("sales/orders/_deltaberg")).doesNotExist();
  }

  @Test
  void purgeFindsOrphansUnderASharedMetadataRootButNotAnotherLakesFiles() throws IOException {
    Path root = home.resolve("meta");
    Path otherLake = home.resolve("lake2");
    SampleLake.orders(otherLake.resolve("sales/orders"));
    SampleLake.orders(lake.resolve("excluded"));
    succeed("sync", otherLake, "--metadata-root", root);
    succeed("sync", lake.resolve("excluded"), "--metadata-root", root);
    Map<Path, Long> others = contents(root);
    succeed("sync", lake, "--table", "sales.orders", "--metadata-root", root);
    FileUtils.deleteDirectory(orders.toFile());

    succeed("purge", "--config", settings("exclude: excluded"), "--metadata-root", root, "--yes");

    assertThat(contents(root)).isEqualTo(others);
  }

  @Test
  void purgeDoesNotTakeAMetadataRootInTheLakeForOrphans() throws IOException {
    Path root = lake.resolve("iceberg");
    SampleLake.orders(home.resolve("elsewhere"));
    succeed("sync", home.resolve("elsewhere"), "--metadata-root", root);
    Map<Path, Long> theirs = contents(root);

    succeed("purge", lake, "--yes");

    assertThat(contents(root)).isEqualTo(theirs);
  }

  @Test
  void purgeHistoryKeepsTheCurrentSnapshotAlone() throws IOException {
    writer.append(1);
    JsonNode before = syncedMetadata("sync", lake, "--json");
    SampleLake.orders(lake.resolve("unpublished"));

    succeed("purge", lake, "--history");
    assertThat(syncedMetadata("sync", orders, "--json")).isEqualTo(before);
    succeed("purge", lake, "--history", "--yes");

    JsonNode after = syncedMetadata("sync", orders, "--json");
    assertThat(before.get("snapshots")).hasSize(3);
    assertThat(after.get("snapshots")).hasSize(1);
    assertThat(after.get("table-uuid")).isEqualTo(before.get("table-uuid"));
    assertThat(lake.resolve("unpublished/_deltaberg")).doesNotExist();
  }
}
