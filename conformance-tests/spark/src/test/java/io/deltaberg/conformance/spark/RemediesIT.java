package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** The settings that refusals offer: {@code exclude-columns} and {@code copy}. */
@Execution(CONCURRENT)
class RemediesIT {
  /** Column-mapped files give list elements and map entries no field ids. */
  private static final String CREATE_MISREAD =
      """
      CREATE TABLE $t USING delta TBLPROPERTIES (
        'delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = true)
      AS SELECT id, array(id, NULL) AS tags, id * 2 AS secret,
        named_struct('size', id, 'pin', id + 1, 'labels', map('k', string(id))) AS info
      FROM range(0, 20, 1, 2)""";

  private static final String SETTINGS =
      """
      tables:
        db.excluded: {exclude-columns: [tags, secret, info.labels, info.pin]}
        db.copied: {copy: when-needed}
        db.widened: {copy: when-needed}
        db.identified: {copy: for-field-ids}
        db.limited: {copy: when-needed, max-copy-size: 1KB}
        db.vacuumed: {copy: when-needed, grace-period: 2s}
      """;

  private static Lake lake;
  private static Server server;

  @BeforeAll
  static void start() throws Exception {
    lake = Lake.create("remedies");
    server = lake.serve(SETTINGS, ServerProcess.MAINTENANCE);
  }

  @AfterAll
  static void stop() {
    Server.closeAll(server);
  }

  @Test
  void byDefaultTheTableIsRefusedWithBothRemedies() {
    DeltaFolder table = lake.table("refused").run(CREATE_MISREAD);

    assertThat(server.refusal(table))
        .contains("db.refused", "tags", "info.labels", "exclude-columns", "copy: when-needed");
    assertThat(parquetFiles(table)).isEmpty();
  }

  @Test
  void excludedColumnsLeaveNoCopyAndNoStatistics() {
    DeltaFolder table = lake.table("excluded").run(CREATE_MISREAD);
    Rows rest = Rows.of(table.query("SELECT id, named_struct('size', info.size) AS info FROM $t"));

    Queries.assertExact(rest, server.read(table), table.path().toString());
    assertThat(parquetFiles(table)).isEmpty();
    TableMetadata metadata = server.metadata(table);
    Set<Integer> described = new HashSet<>();
    for (DataFile file : DataFiles.current(metadata)) {
      described.addAll(file.lowerBounds().keySet());
      described.addAll(file.upperBounds().keySet());
      described.addAll(file.nullValueCounts().keySet());
    }
    assertThat(described)
        .map(metadata.schema()::findColumnName)
        .containsExactlyInAnyOrder("id", "info.size");
  }

  @Test
  void eachFileIsCopiedOnceAndKeepsItsDeletionVector() throws Exception {
    DeltaFolder table = lake.table("copied").run(CREATE_MISREAD);
    List<Path> copies = DataFiles.copies(server.metadata(table));
    assertThat(copies).hasSize(2);
    table.run("DELETE FROM $t WHERE id IN (3, 14)");

    try (Server replica = Server.start(server.config())) {
      assertThat(DataFiles.copies(replica.metadata(table))).hasSameElementsAs(copies);
    }
    assertThat(DataFiles.copies(server.metadata(table))).hasSameElementsAs(copies);
    Queries.assertExact(table, server);
    table.rows(0).assertReadBy(server.read(table, 0), "version 0");
  }

  @Test
  void onlyFilesFromBeforeAWideningAreRewritten() {
    DeltaFolder table =
        lake.table("widened")
            .run(
                """
                CREATE TABLE $t USING delta TBLPROPERTIES (
                  'delta.enableTypeWidening' = true, 'delta.enableDeletionVectors' = true,
                  'delta.feature.timestampNtz' = 'supported')
                AS SELECT int(id) AS n, CAST(id / 4 AS DECIMAL(6, 2)) AS price,
                  date_add(DATE '1969-12-25', int(id)) AS day, array(int(id), NULL) AS list
                FROM range(0, 12, 1, 1)""",
                "DELETE FROM $t WHERE n = 5",
                "ALTER TABLE $t ALTER COLUMN n TYPE DOUBLE",
                "ALTER TABLE $t ALTER COLUMN price TYPE DECIMAL(24, 4)",
                "ALTER TABLE $t ALTER COLUMN day TYPE TIMESTAMP_NTZ",
                "ALTER TABLE $t ALTER COLUMN list.element TYPE DECIMAL(12, 1)",
                "INSERT INTO $t VALUES (0.5, 0.0001, '2026-01-01 01:02:03.456789', array(0.5))");

    Queries.assertExact(table, server);
    assertThat(DataFiles.current(server.metadata(table)))
        .map(DataFiles::isCopy)
        .containsExactlyInAnyOrder(true, false);
  }

  @Test
  void forFieldIdsGivesIdsToFilesThatHaveNone() throws Exception {
    DeltaFolder table =
        lake.table("identified")
            .run(
                "CREATE TABLE $t USING delta AS SELECT 1 AS id, array(map('k', struct(2 AS x))) AS nested");

    Queries.assertExact(table, server);
    TableMetadata metadata = server.metadata(table);
    assertThat(DataFiles.copies(metadata)).hasSize(1);
    try (ParquetFileReader copy =
        ParquetFileReader.open(new LocalInputFile(DataFiles.copies(metadata).get(0)))) {
      assertThat(copy.getFileMetaData().getSchema().getColumns())
          .map(
              column ->
                  metadata.schema().findColumnName(column.getPrimitiveType().getId().intValue()))
          .containsExactly("id", "nested.element.key", "nested.element.value.x");
    }
  }

  @Test
  void maxCopySizeIsCheckedBeforeAnyByteIsWritten() {
    DeltaFolder table = lake.table("limited").run(CREATE_MISREAD);

    assertThat(server.refusal(table)).contains("max-copy-size");
    assertThat(parquetFiles(table)).isEmpty();
  }

  @Test
  void aCopyGoesWhenItsSourceIsVacuumed() {
    DeltaFolder table = lake.table("vacuumed").run(CREATE_MISREAD);
    List<Path> before = DataFiles.copies(server.metadata(table));
    table.run("INSERT OVERWRITE $t SELECT * FROM $t WHERE id = 1");
    assertThat(server.read(table, 0).collectAsList()).hasSize(20);

    table.run("VACUUM $t RETAIN 0 HOURS");

    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(() -> assertThat(before).hasSize(2).noneMatch(Files::exists));
    Queries.assertExact(table, server);
  }

  private static List<Path> parquetFiles(DeltaFolder table) {
    return Lake.files(table.ourFolder()).stream()
        .filter(file -> file.toString().endsWith(".parquet"))
        .toList();
  }
}
