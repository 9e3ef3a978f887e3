package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.remove;
import static io.deltaberg.publish.TestTable.rows;
import static io.deltaberg.publish.TestTable.versions;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings.Copy;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableEvent;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublisherTest {
  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private TestTable table;

  @TempDir Path lake;

  @BeforeEach
  void createTable() throws IOException {
    table = new TestTable(lake.resolve("t"));
    table.create(table.file("a", 1, 2, 3));
  }

  private TableSource source(Integer formatVersion, int keep) {
    return table.source(new LocalStorage(), TestTable.settings(formatVersion, Copy.NEVER, keep));
  }

  @Test
  void addingALivePathAgainIsNoAddition() throws IOException {
    publisher.publish(table.source(), null);
    table.commit(table.add("a", 3, 1, 3));

    Publication restarted = publisher.publish(table.source(), null);

    assertThat(rows(restarted)).containsExactly(1L, 2L, 3L);
    assertThat(restarted.metadata().currentSnapshot().summary())
        .doesNotContainKey("added-data-files");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rowsThatComeBackAreNotPrunedAway(int formatVersion) throws IOException {
    table.file("b", 4, 5, 6);
    table.commit(table.add("b", 3, 5, 6, 0));
    Publication tight = publisher.publish(source(formatVersion, 10), null);
    table.commit(remove("b", 0), table.add("b", 3, 4, 6));

    Publication restored = publisher.publish(source(formatVersion, 10), tight);

    assertThat(
            rows(IcebergGenerics.read(TestTable.open(restored)).where(Expressions.equal("id", 4L))))
        .containsExactly(4L);
    assertThat(rows(restored, 1)).containsExactly(1L, 2L, 3L, 5L, 6L);
  }

  @Test
  void refusesAFileThatIsLiveWithTwoVectors() throws IOException {
    Publication before = publisher.publish(table.source(), null);
    table.commit(table.add("a", 3, 1, 3, 0));

    assertThatThrownBy(() -> publisher.publish(table.source(), before))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("twice");
  }

  @Test
  void leavesOutStatisticsThatTheFooterContradicts() throws IOException {
    table.file("b", 4, 9);
    table.commit(table.add("b", 2, 4, 5));

    Table served = TestTable.open(publisher.publish(table.source(), null));

    assertThat(rows(IcebergGenerics.read(served).where(Expressions.equal("id", 9L))))
        .containsExactly(9L);
  }

  @Test
  void bridgesABacklogLongerThanItKeeps() throws IOException {
    Publication before = publisher.publish(source(null, 3), null);
    for (int id = 4; id < 10; id++) {
      table.commit(table.file("f" + id, id));
    }

    Publication after = publisher.publish(source(null, 3), before);

    assertThat(versions(after)).containsExactly(4L, 5L, 6L);
    assertThat(after.metadata().snapshot(4).parentId()).isEqualTo(SnapshotRecord.VERSION_ZERO_ID);
    assertThat(rows(after)).hasSize(9);
  }

  @Test
  void mergesSmallManifestsAndKeepsWhoAddedEachFile() throws IOException {
    Publication publication = publisher.publish(table.source(), null);
    for (int id = 4; id < 84; id++) {
      table.commit(table.file("f" + id, id));
      publication = publisher.publish(table.source(), publication);
    }
    Table served = TestTable.open(publication);

    assertThat(served.currentSnapshot().allManifests(served.io())).hasSizeLessThanOrEqualTo(33);
    assertThat(rows(IcebergGenerics.read(served).appendsAfter(10)))
        .isEqualTo(LongStream.range(14, 84).boxed().toList());
  }

  @Test
  void replicasAdoptEachOthersWork() throws IOException {
    Publication one = publisher.publish(table.source(), null);
    Publication other = publisher.publish(table.source(), null);
    table.commit(table.file("b", 4));

    assertThat(publisher.publish(table.source(), one).metadataLocation())
        .endsWith("/v2.metadata.json")
        .isEqualTo(publisher.publish(table.source(), other).metadataLocation());
  }

  @Test
  void replicasWithOtherSettingsServeTheirOwnAndDoNotTakeTurns() {
    Publication two = publisher.publish(source(2, 10), null);
    Publication three = publisher.publish(source(3, 10), null);

    assertThat(three.metadata().formatVersion()).isEqualTo(3);
    assertThat(three.table().uuid()).isEqualTo(two.table().uuid());
    assertThat(publisher.recheck(source(2, 10), two)).matches(two::isSameFile);
    assertThat(publisher.recheck(source(3, 10), three)).matches(three::isSameFile);
  }

  @Test
  void neverReplacesAHigherFormat() throws IOException {
    publisher.publish(table.source(), null);
    edit("\"deltaberg.format\":\"2\"", "\"deltaberg.format\":\"3\"");
    List<Path> before = table.ownFiles();
    table.commit(table.file("b", 4));

    assertThatThrownBy(() -> publisher.publish(table.source(), null))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("Upgrade this server");
    assertThat(table.ownFiles()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "gc.enabled":"false" | "s3.endpoint":"http://elsewhere.example"
          /_deltaberg/manifests/ | /elsewhere/
          """)
  void servesNothingThatWasPlantedInStoredMetadata(String original, String planted)
      throws IOException {
    assertThat(new String(publisher.publish(table.source(), null).metadataJson(), UTF_8))
        .doesNotContain("elsewhere");
    edit(original, planted);

    Publication served = publisher.publish(table.source(), null);

    assertThat(new String(served.metadataJson(), UTF_8)).doesNotContain("elsewhere");
    assertThat(rows(served)).containsExactly(1L, 2L, 3L);
  }

  private void edit(String from, String to) throws IOException {
    Path file = table.folder.resolve("_deltaberg/metadata/v1.metadata.json");
    assertThat(file).content().contains(from);
    Files.writeString(file, Files.readString(file).replace(from, to));
  }

  @ParameterizedTest
  @ValueSource(strings = {"../other/f", "/etc/passwd", "s3://bucket/f", "dbfs:/f", "_deltaberg/f"})
  void refusesALogThatPointsElsewhere(String path) throws IOException {
    table.commit("{\"add\":{\"path\":\"%s\",\"size\":1}}".formatted(path));

    assertThatThrownBy(() -> publisher.publish(table.source(), null))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("lies outside");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"add": | is not valid JSON
          [1] | broken
          {"add":{"path":"%zz","size":1}} | not a valid path
          {"protocol":{"minReaderVersion":3,"readerFeatures":["future"]}} | reader feature 'future'
          {"protocol":{"minReaderVersion":3,"readerFeatures":["catalogManaged"]}} | catalog-managed
          {"metaData":{"schemaString":"{"}} | schema is not valid JSON
          """)
  void refusesWithTheCause(String action, String cause) throws IOException {
    table.commit(action);

    assertThatThrownBy(() -> publisher.publish(table.source(), null))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContainingAll("db.t", cause);
  }

  @Test
  void refusesALinePastTheLimit() throws IOException {
    table.commit("{\"txn\":\"" + "x".repeat(65 << 20) + "\"}");

    assertThatThrownBy(() -> publisher.publish(table.source(), null))
        .hasMessageContaining("longer than 64 MiB");
  }

  @Test
  void refusesASchemaPastTheLimit() throws IOException {
    String array = "{\\\"type\\\":\\\"array\\\",\\\"elementType\\\":";
    table.commit(
        TestTable.metadata("first", "X")
            .replace("\\\"X\\\"", array.repeat(101) + "\\\"long\\\"" + "}".repeat(101)));

    assertThatThrownBy(() -> publisher.publish(table.source(), null))
        .hasMessageContaining("more than 100 levels");
  }

  @Test
  void aRestoredLogIsANewTableAndATouchedOneIsNot() throws IOException {
    table.commit(table.file("b", 4));
    Publication before = publisher.publish(table.source(), null);
    Files.setLastModifiedTime(table.commitFile(1), FileTime.fromMillis(5));
    Publication touched = publisher.publish(table.source(), before);
    Files.delete(table.commitFile(1));

    Publication restored = publisher.publish(table.source(), touched);

    assertThat(touched).matches(before::isSameFile);
    assertThat(restored.table().uuid()).isNotEqualTo(before.table().uuid());
    assertThat(rows(restored)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void cleansUpOnlyAfterTheGracePeriod() throws IOException {
    Publication old = publisher.publish(source(null, 1), null);
    table.commit(remove("a"), table.file("b", 4));
    Publication current = publisher.publish(source(null, 1), old);

    publisher.cleanUp(source(null, 1), current);
    assertThat(rows(old)).containsExactly(1L, 2L, 3L);

    new Publisher(Clock.offset(Clock.systemUTC(), Duration.ofHours(25)), HeapReservation.UNLIMITED)
        .cleanUp(source(null, 1), current);
    assertThat(rows(current)).containsExactly(4L);
    // The metadata file, its hint, a manifest list, and a manifest each for the add and the remove.
    assertThat(table.ownFiles()).hasSize(5);
  }

  @Test
  void aFileThatVerifyFindsUnservableIsRefusedByServersToo() throws IOException {
    Publication served = publisher.publish(table.source(), null);
    Files.writeString(table.folder.resolve("a"), "overwritten in place");

    assertThat(publisher.verify(table.source()).faults()).isNotEmpty();

    assertThatThrownBy(() -> publisher.recheck(table.source(), served))
        .isInstanceOf(TableRefusedException.class);
  }

  @Test
  void aCutInHistoryKeepsItsReason() throws IOException {
    Publication before = publisher.publish(table.source(), null);
    table.commit(TestTable.metadata("first", "string"), remove("a"));

    Publication after = publisher.publish(table.source(), before);

    assertThat(versions(after)).containsExactly(1L);
    assertThat(publisher.inspect(table.source()).events())
        .extracting(TableEvent::reason)
        .contains(
            "no version before 1 could be served: the schema or partitioning changed in a way that Iceberg cannot follow");
  }

  @Test
  void forgettingHistoryLeavesTheCurrentSnapshotAlone() throws IOException {
    table.commit(remove("a"), table.file("b", 4));

    Publication alone = publisher.forgetHistory(table.source());

    assertThat(versions(alone)).containsExactly(1L);
    assertThat(rows(alone)).containsExactly(4L);
    assertThat(table.ownFiles()).hasSize(5);
  }

  @Test
  void findsOneFalseStatisticAmongManyFiles() throws IOException {
    Publication before = publisher.publish(table.source(), null);
    List<String> adds = new ArrayList<>();
    for (int id = 10; id < 20; id++) {
      adds.add(table.typedFile("f" + id, id == 15 ? "int32" : "int64", id));
    }
    adds.set(5, table.add("f15", 1, 99, 99));
    table.commit(String.join("\n", adds));

    Table served = TestTable.open(publisher.publish(table.source(), before));

    assertThat(rows(IcebergGenerics.read(served).where(Expressions.equal("id", 15L))))
        .containsExactly(15L);
    assertThat(publisher.verify(table.source()).faults()).isEmpty();
  }
}
