package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.Unity;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two replicas in front of the open-source Unity Catalog. Delta's Spark reader gives the expected
 * rows of a catalog-managed table, from a mirror of its ratified commits.
 */
class UnityIT {
  private static Path python;
  private static Lake mirrors;
  private static Path tables;
  private static Unity unity;
  private static Server first;
  private static Server second;

  @BeforeAll
  static void start(@TempDir Path home) throws Exception {
    python = Programs.tool("py/bin/python");
    unity = Unity.start(home);
    mirrors = Lake.create("unity");
    tables = Files.createDirectory(mirrors.root().resolve("tables"));
    unity.send(
        "POST", "/catalogs", "{'name': 'main', 'storage_root': '%s'}".formatted(tables.toUri()));
    unity.send("POST", "/schemas", "{'name': 'db', 'catalog_name': 'main'}");
    Path config =
        Files.writeString(
            home.resolve("settings.yaml"),
            """
            warehouses:
              main:
                catalog: {type: unity, uri: "%s", name: main, token: any, cache: 0s}
                allowed-locations: ["%s"]
                metadata-root: %s
            """
                .formatted(unity.uri(), tables, mirrors.root().resolve("iceberg")));
    first = Server.start(config);
    second = Server.start(config);
  }

  @AfterAll
  static void stop() {
    Server.closeAll(first, second);
    if (unity != null) {
      unity.close();
    }
  }

  @ParameterizedTest(name = "column mapping {0}")
  @ValueSource(strings = {"none", "name"})
  void aManagedTableReadsTheSameBeforeAndAfterItsCommitsArePublished(String mapping)
      throws Exception {
    // The mirror has the name under which the table is served.
    DeltaFolder table = mirrors.table("managed_" + mapping);
    ManagedTable managed =
        new ManagedTable(unity, table.name(), Map.of("delta.columnMapping.mode", mapping));
    assertThat(first.read(table).count()).isZero();
    if (mapping.equals("none")) {
      managed.append(0, 10);
      assertThat(second.read(table).count()).isEqualTo(10);
      managed.append(10, 20);
    } else {
      managed.runInSpark(table, "INSERT INTO $t SELECT id FROM range(0, 10, 1, 1)");
      assertThat(second.read(table).count()).isEqualTo(10);
      managed.runInSpark(table, "INSERT INTO $t SELECT id FROM range(10, 20, 1, 1)");
    }
    managed.runInSpark(table, "DELETE FROM $t WHERE id % 7 = 0");
    assertThat(managed.folder().path().resolve("_delta_log/%020d.json".formatted(1)))
        .doesNotExist();

    assertThat(table.rows().rows()).hasSize(17);
    assertThat(first.metadata(table).currentSnapshot().summary())
        .containsEntry("total-position-deletes", "3");
    assertReadExactly(table);
    HttpResponse<String> before = first.load(table);

    managed.publish();
    managed.reportPublished(3);

    for (Server server : List.of(first, second)) {
      HttpResponse<String> after = server.load(table);
      assertThat(after.body()).isEqualTo(before.body());
      assertThat(after.headers().firstValue("ETag")).isEqualTo(before.headers().firstValue("ETag"));
    }
    String uuid = first.metadata(table).uuid();
    managed.runInSpark(table, "DELETE FROM $t WHERE id % 5 = 1");
    assertReadExactly(table);
    assertThat(second.metadata(table).uuid()).isEqualTo(uuid);
  }

  private static void assertReadExactly(DeltaFolder table) throws Exception {
    Rows latest = table.rows();
    Rows earlier = table.rows(1);
    Instant time = Instant.ofEpochMilli(ManagedTable.inCommitMillis(table, 1));
    for (Server server : List.of(first, second)) {
      latest.assertReadBy(server.read(table), "the latest version");
      earlier.assertReadBy(server.read(table, 1), "version 1");
      earlier.assertReadBy(
          server.query(table, "SELECT * FROM $t TIMESTAMP AS OF '%s'".formatted(time)),
          "the time of version 1");
    }
    String output =
        Command.output(
            new ProcessBuilder(
                python.toString(),
                "src/test/python/read_ids.py",
                "db." + table.name(),
                "1",
                first.process().uri(),
                second.process().uri()));
    assertThat(output.lines())
        .containsExactly(ids(latest), ids(earlier), ids(latest), ids(earlier));
  }

  private static String ids(Rows rows) {
    return rows.rows().stream().map(row -> row.getLong(0)).sorted().toList().toString();
  }

  @Test
  void externalTablesAreListedAndKeepTheirMetadataUnderANewName() throws Exception {
    DeltaFolder files =
        new DeltaFolder(tables.resolve("a b+c"))
            .run("CREATE TABLE $t USING delta AS SELECT id FROM range(5)");
    unity.send("POST", "/schemas", "{'name': 'many', 'catalog_name': 'main'}");
    // More than one of Unity's pages.
    for (int i = 0; i <= 100; i++) {
      register("many", "t" + i, i == 0 ? "PARQUET" : "DELTA", tables.resolve("t" + i));
    }
    assertThat(Spark.sql("SHOW TABLES IN %s.many".formatted(first.catalog())).count())
        .isEqualTo(100);
    unity.send("DELETE", "/schemas/main.many?force=true", "");

    register("db", "old", "DELTA", files.path());
    files.rows().assertReadBy(first.read(mirrors.table("old")), "an external table");
    TableMetadata before = first.metadata(mirrors.table("old"));
    unity.send(
        "POST", "/delta/v1/catalogs/main/schemas/db/tables/old/rename", "{'new-name': 'new'}");

    assertThat(first.load(mirrors.table("old")).statusCode()).isEqualTo(404);
    assertThat(second.metadata(mirrors.table("new")).metadataFileLocation())
        .isEqualTo(before.metadataFileLocation());
    assertThat(files.ourFolder()).doesNotExist();
    for (String absent : List.of("NEW", "new%3Fx=1", "*", "%25", "%C3%A9;", "a%5Cb")) {
      assertThat(first.load(mirrors.table(absent)).statusCode()).as(absent).isEqualTo(404);
    }
  }

  private static void register(String schema, String name, String format, Path folder)
      throws Exception {
    unity.send(
        "POST",
        "/tables",
        """
        {'catalog_name': 'main', 'schema_name': '%s', 'name': '%s', 'table_type': 'EXTERNAL',
         'data_source_format': '%s', 'storage_location': '%s', 'columns': []}"""
            .formatted(schema, name, format, folder.toUri()));
  }
}
