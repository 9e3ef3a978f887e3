package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.metadata;
import static io.deltaberg.publish.TestTable.remove;
import static io.deltaberg.publish.TestTable.rows;
import static io.deltaberg.publish.TestTable.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings.Copy;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs and files that other writers than Spark leave, and faults that a sample could miss. */
class OddLogTest {
  private static final String SMALL_IDS = "optional int32 id (UINT_32);";

  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private TestTable table;

  @BeforeEach
  void nameTable(@TempDir Path folder) {
    table = new TestTable(folder);
  }

  private Publication publish(Publication cached) {
    return publisher.publish(table.source(), cached);
  }

  private String manyFiles(int oddOne) throws IOException {
    List<String> adds = new ArrayList<>();
    for (int id = 100; id < 300; id++) {
      adds.add(id == oddOne ? table.fileOf("f" + id, SMALL_IDS, id) : table.file("f" + id, id));
    }
    return String.join("\n", adds);
  }

  @Test
  void aNewColumnNeverReadsWhatOldFilesHoldUnderItsId() throws IOException {
    table.create(table.fileOf("a", "optional int64 id = 1; optional int64 old = 2;", 1));
    Publication before = publish(null);
    table.commit(metadata("first", "long", ",{\"name\":\"fresh\",\"type\":\"long\"}"));

    assertThatThrownBy(() -> publish(before))
        .hasMessageContaining("fresh has a field id that is not the table's");
  }

  @Test
  void aRefusalOutlastsTheCommitThatCausedIt() throws IOException {
    table.create(manyFiles(-1));
    table.commit(table.fileOf("f999", SMALL_IDS, 1));
    assertThatThrownBy(() -> publish(null)).hasMessageContaining("f999");
    for (int id = 300; id < 403; id++) {
      table.commit(table.file("f" + id, id));
    }

    assertThatThrownBy(() -> publish(null)).hasMessageContaining("f999");

    table.commit(remove("f999"));
    assertThat(rows(publish(null))).hasSize(303);
  }

  @Test
  void aMisreadNewFileHasTheOldOnesOpenedToo() throws IOException {
    TableSource copying =
        table.source(new LocalStorage(), TestTable.settings(null, Copy.WHEN_NEEDED, 10));
    table.create(manyFiles(101));
    Publication before = publisher.publish(copying, null);
    table.commit(table.fileOf("late", SMALL_IDS, 1));

    publisher.publish(copying, before);

    assertThat(table.folder.resolve("_deltaberg/copies").toFile().list()).hasSize(2);
  }

  @Test
  void mapsChangeFeedColumnsThatNoFileHoldsYet() throws IOException {
    table.create(table.file("a", 1));

    assertThat(publish(null).table().nameMapping()).contains("_change_type", "__is_cdc");
  }

  @Test
  void dropsStatisticsOfAColumnThatTheFileLacks() throws IOException {
    table.commit(
        TestTable.PROTOCOL,
        metadata("first", "long", ",{\"name\":\"ghost\",\"type\":\"long\"}"),
        table.file("a", 1).replace("{\\\"id\\\":0}", "{\\\"ghost\\\":0}"));

    assertThat(
            rows(
                IcebergGenerics.read(TestTable.open(publish(null)))
                    .where(Expressions.isNull("ghost"))))
        .containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 8, 100, 1 << 17, 1 << 20, Long.MAX_VALUE})
  void publishesAFilesTrueSizeWhateverTheLogClaims(long claimed) throws IOException {
    table.create(table.file("a", 1, 2).replaceFirst("\"size\":\\d+", "\"size\":" + claimed));

    Publication publication = publisher.publish(table.source(), null);

    assertThat(publication.metadata().currentSnapshot().summary())
        .containsEntry("total-files-size", Long.toString(Files.size(table.folder.resolve("a"))));
    assertThat(rows(publication)).containsExactly(1L, 2L);
  }

  @Test
  void filesWithVastStatisticsGetSmallerManifests() throws IOException {
    String padding = "{\\\"other\\\":\\\"%s\\\",\\\"numRecords".formatted("x".repeat(800_000));
    List<String> adds = new ArrayList<>();
    for (int id = 0; id < 30; id++) {
      adds.add(table.file("f" + id, id).replace("{\\\"numRecords", padding));
    }
    table.create(adds.toArray(String[]::new));

    Publication publication = publisher.publish(table.source(), null);

    assertThat(publication.seen().manifests())
        .extracting(Manifests::liveFiles)
        .containsExactly(10, 10, 10);
    assertThat(rows(publication)).isEqualTo(LongStream.range(0, 30).boxed().toList());
  }

  @Test
  void charValuesAreServedAsStored() throws IOException {
    String fields = "optional int64 id; optional binary code (STRING);";
    table.commit(
        TestTable.PROTOCOL,
        metadata(
            "first",
            "long",
            ",{\"name\":\"code\",\"type\":\"string\",\"metadata\":{\"__CHAR_VARCHAR_TYPE_STRING\":\"char(3)\"}}"),
        table.fileOf("full", fields, 3));
    Publication padded = publish(null);
    table.commit(table.fileOf("short", fields, 1));

    assertThat(IcebergGenerics.read(TestTable.open(publish(padded))).build())
        .extracting(row -> row.getField("code"))
        .containsExactlyInAnyOrder("ééé", "é");
  }

  @Test
  void readsEveryNameThatSparkHasForAType() throws IOException {
    String field = ",{\"name\":\"%s\",\"type\":\"%s\"}";
    table.commit(
        TestTable.PROTOCOL,
        metadata(
            "first",
            "long",
            field.formatted("v", "null")
                + field.formatted("t", "timestamp_ltz")
                + field.formatted("d", "decimal( 5 , 2 )")
                + field.formatted("s", "varchar( 3 )")));

    assertThat(publish(null).metadata().schema().columns())
        .extracting(column -> column.name() + " " + column.type())
        .containsExactly("id long", "t timestamptz", "d decimal(5, 2)", "s string");
  }

  @Test
  void aDottedColumnMayBecomeAStruct() throws IOException {
    table.commit(
        TestTable.PROTOCOL, metadata("first", "long", ",{\"name\":\"a.b\",\"type\":\"long\"}"));
    Publication flat = publish(null);
    table.commit(
        metadata(
            "first",
            "long",
            ",{\"name\":\"a\",\"type\":{\"type\":\"struct\",\"fields\":[{\"name\":\"b\",\"type\":\"long\"}]}}"));

    Publication nested = publish(flat);

    assertThat(versions(nested)).containsExactly(1L);
    assertThat(nested.metadata().schema().findType("a").isStructType()).isTrue();
  }

  @Test
  void ignoresACheckpointHintFromBeyondTheLog() throws IOException {
    table.create(table.file("a", 1));
    Files.writeString(table.folder.resolve("_delta_log/_last_checkpoint"), "{\"version\":5000}");

    assertThat(rows(publish(null))).containsExactly(1L);
  }

  @Test
  void passesOverABrokenCommitThatACheckpointCovers() throws IOException {
    String a = table.file("a", 1);
    table.create(a);
    Publication before = publish(null);
    table.commit("{broken");
    String b = table.file("b", 2);
    table.commit(b);
    Files.write(
        table.folder.resolve("_delta_log/%020d.checkpoint.%s.json".formatted(2, UUID.randomUUID())),
        List.of(TestTable.PROTOCOL, metadata("first", "long"), a, b));

    Publication after = publish(before);

    assertThat(versions(after)).containsExactly(0L, 2L);
    assertThat(rows(after)).containsExactly(1L, 2L);
    assertThat(after.metadata().snapshotLog()).hasSize(1);
  }

  @Test
  void waitsForACommitFileToBeFilled() throws IOException {
    table.create(table.file("a", 1));
    Files.createFile(table.commitFile(1));
    Publication before = publish(null);
    table.commit(table.file("b", 2));

    Publication after = publish(before);

    assertThat(before.deltaVersion()).isZero();
    assertThat(after.table().uuid()).isEqualTo(before.table().uuid());
  }

  @Test
  void anEmptyVectorKeepsTheFileLive() throws IOException {
    String add = table.file("a", 1);
    table.create(add);
    table.commit(
        add.replace(
            "\"path\"", "\"deletionVector\":{\"storageType\":\"i\",\"cardinality\":0},\"path\""),
        remove("a"));

    assertThat(rows(publish(null))).containsExactly(1L);
  }

  @Test
  void aRebuildKeepsRowIds() throws IOException {
    TableSource three = table.source(new LocalStorage(), TestTable.settings(3, Copy.NEVER, 2));
    table.commit(
        TestTable.PROTOCOL,
        metadata("first", "integer"),
        table.typedFile("a", "int32", 1, 2),
        table.typedFile("b", "int32", 3),
        table.typedFile("c", "int32", 4));
    Publication before = publisher.publish(three, null);
    table.commit(remove("b"), table.typedFile("d", "int32", 5));
    before = publisher.publish(three, before);
    table.commit(metadata("first", "long"), table.file("e", 6));

    Map<String, Long> firstRowIds = new TreeMap<>();
    try (CloseableIterable<FileScanTask> tasks =
        TestTable.open(publisher.publish(three, before)).newScan().planFiles()) {
      tasks.forEach(
          task ->
              firstRowIds.put(
                  task.file().location().replaceAll(".*/", ""), task.file().firstRowId()));
    }

    assertThat(firstRowIds).isEqualTo(Map.of("a", 0L, "c", 3L, "d", 4L, "e", 5L));
  }
}
