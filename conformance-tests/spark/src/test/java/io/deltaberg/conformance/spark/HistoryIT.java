package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Time travel, metadata tables and incremental reads. */
@Execution(CONCURRENT)
class HistoryIT {
  private static Lake lake;
  private static Server server;

  @BeforeAll
  static void start() throws Exception {
    lake = Lake.create("history");
    server =
        lake.serve("tables: {db.busy: {history: {merge: true}}, db.brief: {history: {keep: 2}}}");
  }

  @AfterAll
  static void stop() {
    Server.closeAll(server);
  }

  @Test
  void eachVersionHasDeltasRowsSchemaTimeAndOperation() {
    DeltaFolder table =
        lake.table("travel")
            .run(
                """
                CREATE TABLE $t USING delta TBLPROPERTIES (
                  'delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = true)
                AS SELECT /*+ COALESCE(1) */ id, 'a' || id AS name, id * 2 AS size FROM range(6)""",
                "DELETE FROM $t WHERE id = 2",
                "ALTER TABLE $t RENAME COLUMN name TO label",
                "ALTER TABLE $t DROP COLUMN size");
    server.metadata(table);
    table.run(
        "ALTER TABLE $t ADD COLUMN size STRING",
        "INSERT INTO $t VALUES (10, 'b', 'large')",
        "RESTORE TABLE $t TO VERSION AS OF 0");
    List<Row> history =
        table
            .query("DESCRIBE HISTORY $t")
            .select("version", "timestamp", "operation")
            .sort("version")
            .collectAsList();

    for (int version = 0; version < history.size(); version++) {
      Rows rows = table.rows(version);
      Instant committed = history.get(version).getInstant(1);
      rows.assertReadBy(server.read(table, version), "version " + version);
      rows.assertReadBy(readAt(table, committed), "the time of version " + version);
      if (version + 1 < history.size()) {
        Instant last = history.get(version + 1).getInstant(1).minusMillis(1);
        rows.assertReadBy(readAt(table, last), "the last moment of version " + version);
      }
    }
    assertThatException().isThrownBy(() -> server.read(table, 7).collectAsList());
    assertThatException()
        .isThrownBy(
            () -> readAt(table, history.get(0).getInstant(1).minusMillis(1)).collectAsList());
    assertThat(
            server
                .query(
                    table,
                    """
                    SELECT bigint(summary['delta-version']), made_current_at, summary['delta-operation']
                    FROM $t.snapshots JOIN $t.history USING (snapshot_id) WHERE is_current_ancestor""")
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(history);
  }

  @Test
  void commitTimesThatStepBackAreAdjustedAsDeltaDoes() throws Exception {
    DeltaFolder table = numbers("clock", 4);
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(3600);
    List<Integer> seconds = List.of(0, 600, -600, 1200);
    for (int version = 0; version < seconds.size(); version++) {
      Files.setLastModifiedTime(
          table.commit(version), FileTime.from(start.plusSeconds(seconds.get(version))));
    }
    table.forget();

    for (long millis : List.of(599_999L, 600_000L, 600_001L, 1_199_999L, 1_200_000L)) {
      Instant time = start.plusMillis(millis);
      Rows.of(table.query("SELECT * FROM $t TIMESTAMP AS OF '" + time + "'"))
          .assertReadBy(readAt(table, time), time.toString());
    }
  }

  @Test
  void inCommitTimestampsOutrankFileTimes() throws Exception {
    DeltaFolder table =
        lake.table("stamped")
            .run(
                "CREATE TABLE $t (id BIGINT) USING delta TBLPROPERTIES ('delta.enableInCommitTimestamps' = true)",
                "INSERT INTO $t VALUES (1)");
    Instant committed = table.query("DESCRIBE HISTORY $t LIMIT 1").first().getAs("timestamp");
    Files.setLastModifiedTime(table.commit(1), FileTime.from(committed.plusSeconds(3600)));

    assertThat(readAt(table, committed).count()).isOne();
    assertThat(readAt(table, committed.minusMillis(1)).count()).isZero();
  }

  @Test
  void skippedVersionsAndTheirTimesAreErrors() throws Exception {
    DeltaFolder table = numbers("busy", 1);
    long first = server.metadata(table).currentSnapshot().snapshotId();
    table.run(
        "INSERT INTO $t VALUES (1)", "INSERT INTO $t VALUES (2)", "DELETE FROM $t WHERE id = 0");
    Instant skipped = Files.getLastModifiedTime(table.commit(2)).toInstant();

    assertThat(server.metadata(table).currentSnapshot().parentId()).isEqualTo(first);
    Queries.assertExact(table, server);
    assertThatException().isThrownBy(() -> server.read(table, 2).collectAsList());
    assertThatException().isThrownBy(() -> readAt(table, skipped).collectAsList());
  }

  @Test
  void expiredVersionsAreErrors() {
    DeltaFolder table = numbers("brief", 2);
    assertThat(Versions.offered(server.metadata(table))).containsExactly(0L, 1L);
    table.run("INSERT INTO $t VALUES (2)");

    assertThat(Versions.offered(server.metadata(table))).containsExactly(1L, 2L);
    assertThatException().isThrownBy(() -> server.read(table, 0).collectAsList());
    table.rows(1).assertReadBy(server.read(table, 1), "version 1");
  }

  @Test
  void incrementalReadersSeeEachAppendedRowOnce() throws Exception {
    DeltaFolder table = numbers("stream", 3);
    Path progress = lake.root().resolve("_progress");
    assertThat(stream(table, progress)).containsExactlyInAnyOrder(0L, 1L, 2L);

    table.run("INSERT INTO $t VALUES (3)", "OPTIMIZE $t", "INSERT INTO $t VALUES (4)");
    assertThat(server.metadata(table).snapshot(4).operation()).isEqualTo("replace");
    assertThat(stream(table, progress)).containsExactlyInAnyOrder(3L, 4L);

    List<Long> appended = LongStream.range(5, 125).boxed().toList();
    Appender appender = new Appender(table, appended);
    while (appender.hasNext()) {
      appender.commitNext();
      server.metadata(table);
    }
    TableMetadata metadata = server.metadata(table);
    Snapshot current = metadata.currentSnapshot();
    List<ManifestFile> manifests = current.dataManifests(DataFiles.IO);
    assertThat(manifests).as("merged manifests").hasSizeLessThan(appended.size());
    assertThat(stream(table, progress)).containsExactlyInAnyOrderElementsOf(appended);
    assertThat(appendedAfter(table, 2))
        .containsExactlyInAnyOrderElementsOf(LongStream.range(3, 125).boxed().toList());
  }

  /** A table whose version n adds the row n. */
  private static DeltaFolder numbers(String name, int versions) {
    DeltaFolder table = lake.table(name).run("CREATE TABLE $t USING delta AS SELECT 0L AS id");
    for (int id = 1; id < versions; id++) {
      table.run("INSERT INTO $t VALUES (" + id + ")");
    }
    return table;
  }

  private static Dataset<Row> readAt(DeltaFolder table, Instant time) {
    return server.query(table, "SELECT * FROM $t TIMESTAMP AS OF '" + time + "'");
  }

  private static List<Long> appendedAfter(DeltaFolder table, long version) {
    return Spark.session()
        .read()
        .format("iceberg")
        .option("start-snapshot-id", version)
        .load(server.name(table))
        .as(Encoders.LONG())
        .collectAsList();
  }

  /** What Structured Streaming reads since it last stopped. */
  private static List<Long> stream(DeltaFolder table, Path progress) throws Exception {
    List<Long> ids = new ArrayList<>();
    VoidFunction2<Dataset<Row>, Long> sink =
        (batch, number) -> batch.collectAsList().forEach(row -> ids.add(row.getLong(0)));
    Spark.session()
        .readStream()
        .format("iceberg")
        .load(server.name(table))
        .writeStream()
        .option("checkpointLocation", progress.toString())
        .trigger(Trigger.AvailableNow())
        .foreachBatch(sink)
        .start()
        .awaitTermination();
    return ids;
  }
}
