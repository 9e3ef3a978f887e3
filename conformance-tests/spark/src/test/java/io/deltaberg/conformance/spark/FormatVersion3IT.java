package io.deltaberg.conformance.spark;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class FormatVersion3IT {
  private static final String CREATE_WITH_VECTORS =
      """
      CREATE TABLE $t USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true)
      AS SELECT id FROM range(0, 40, 1, 4)""";

  private static Lake lake;
  private static Server plain;
  private static Server version3;

  @BeforeAll
  static void start() throws Exception {
    lake = Lake.create("version3");
    plain = lake.serve("");
    version3 = lake.serve("format-version: 3");
  }

  @AfterAll
  static void stop() {
    Server.closeAll(plain, version3);
  }

  @Test
  void aVariantColumnChoosesVersion3AtFirstPublication() {
    DeltaFolder table =
        lake.table("variants")
            .run(
                """
                CREATE TABLE $t USING delta AS SELECT id, parse_json(json) AS v
                FROM VALUES (1, '{"a": 1, "b": [true, null]}'), (2, '"text"'), (3, NULL), (4, 'null') AS (id, json)""",
                "ALTER TABLE $t SET TBLPROPERTIES ('delta.enableVariantShredding' = true)",
                """
                INSERT INTO $t SELECT id, parse_json('{"a": ' || id || ', "c": "x"}') FROM range(5, 30, 1, 1)""");

    assertThat(plain.metadata(table).formatVersion()).isEqualTo(3);
    Queries.assertExact(table, plain);
    String extraction = "SELECT id FROM $t WHERE try_variant_get(v, '$.a', 'int') IN (1, 7)";
    Rows.of(table.query(extraction)).assertReadBy(plain.query(table, extraction), extraction);
  }

  @Test
  void aVersion2TableThatGainsAVariantNeedsTheSetting() {
    DeltaFolder table = lake.table("gains").run("CREATE TABLE $t USING delta AS SELECT 1 AS id");
    String uuid = plain.metadata(table).uuid();
    table.run(
        "ALTER TABLE $t SET TBLPROPERTIES ('delta.feature.variantType' = 'supported')",
        "ALTER TABLE $t ADD COLUMN payload VARIANT",
        "INSERT INTO $t SELECT 2, parse_json('[1]')");

    assertThat(plain.refusal(table)).contains("payload", "format-version: 3");
    assertThat(version3.metadata(table).uuid()).isEqualTo(uuid);
    Queries.assertExact(table, version3);
  }

  @Test
  void anUpgradeKeepsUuidAndLineageAndMovesDeletesToPuffin() throws Exception {
    DeltaFolder table =
        lake.table("upgraded").run(CREATE_WITH_VECTORS, "DELETE FROM $t WHERE id IN (1, 11)");
    TableMetadata before = plain.metadata(table);
    table.run("DELETE FROM $t WHERE id IN (2, 21)");
    TableMetadata after = version3.metadata(table);

    assertThat(List.of(before.formatVersion(), after.formatVersion())).containsExactly(2, 3);
    assertThat(after.uuid()).isEqualTo(before.uuid());
    assertThat(after.currentSnapshot().parentId()).isEqualTo(before.currentSnapshot().snapshotId());
    Queries.assertExact(table, version3);
    table.rows(1).assertReadBy(version3.read(table, 1), "before the upgrade");
    List<DeleteFile> vectors = DataFiles.deletes(after);
    assertThat(vectors).hasSize(3).allMatch(vector -> vector.format() == FileFormat.PUFFIN);
    for (DeleteFile vector : vectors) {
      try (PuffinReader reader =
          Puffin.read(DataFiles.IO.newInputFile(vector.location())).build()) {
        BlobMetadata blob =
            reader.fileMetadata().blobs().stream()
                .filter(candidate -> candidate.offset() == vector.contentOffset())
                .findAny()
                .orElseThrow();
        assertThat(blob.type()).isEqualTo("deletion-vector-v1");
        assertThat(blob.properties())
            .containsEntry("referenced-data-file", vector.referencedDataFile())
            .containsEntry("cardinality", Long.toString(vector.recordCount()));
      }
    }
  }

  @Test
  void rowIdsSurviveRewritesOfTheirManifests() {
    DeltaFolder table = lake.table("lineage").run(CREATE_WITH_VECTORS);
    Map<Long, Long> before = rowIds(table);
    table.run("DELETE FROM $t WHERE id < 10 OR id = 25", "INSERT INTO $t VALUES (100), (101)");
    Map<Long, Long> after = rowIds(table);

    assertThat(after.values()).hasSize(31).doesNotHaveDuplicates();
    assertThat(before.values()).doesNotContain(after.remove(100L), after.remove(101L));
    assertThat(before).containsAllEntriesOf(after);
  }

  private static Map<Long, Long> rowIds(DeltaFolder table) {
    return version3.query(table, "SELECT id, _row_id FROM $t").collectAsList().stream()
        .collect(toMap(row -> row.getLong(0), row -> row.getLong(1)));
  }
}
