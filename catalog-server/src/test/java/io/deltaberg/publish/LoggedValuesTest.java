package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.remove;
import static io.deltaberg.publish.TestTable.rows;
import static io.deltaberg.publish.TestTable.versions;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.LogJson;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Statistics, partition values and commit times, from the log to the published table. */
class LoggedValuesTest {
  private static final long NEW_YEAR_1972 = 730 * 86_400_000_000L;

  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private TestTable table;

  @BeforeEach
  void nameTable(@TempDir Path folder) {
    table = new TestTable(folder);
  }

  private Publication publish(Publication cached) {
    return publisher.publish(table.source(), cached);
  }

  /** The action with one field replaced. Single quotes in the JSON stand for double ones. */
  private static String with(String action, String field, String json) throws IOException {
    ObjectNode parsed = (ObjectNode) LogJson.MAPPER.readTree(action);
    ObjectNode fields = (ObjectNode) parsed.elements().next();
    String value = json.replace('\'', '"');
    if (field.equals("stats")) {
      fields.put(field, value);
    } else {
      fields.set(field, LogJson.MAPPER.readTree(value));
    }
    return parsed.toString();
  }

  private static String partitionedBy(String type) throws IOException {
    String columns =
        ",{'name':'p','type':'%s'},{'name':'at','type':'timestamp'},{'name':'s','type':'string'}"
            .formatted(type);
    return with(
        TestTable.metadata("first", "long", columns.replace('\'', '"')),
        "partitionColumns",
        "['p']");
  }

  private static List<DataFile> entries(Publication publication) throws IOException {
    List<DataFile> entries = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        TestTable.open(publication).newScan().includeColumnStats().planFiles()) {
      tasks.forEach(task -> entries.add(task.file()));
    }
    return entries;
  }

  private static List<Object> partitions(Publication publication) throws IOException {
    return entries(publication).stream()
        .map(file -> file.partition().get(0, Object.class))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void aFileAddedAgainGetsItsNewStatistics(boolean catchUp, boolean withVector) throws IOException {
    table.file("a", 1, 9);
    table.create(table.add("a", 2, 1, 2));
    Publication before = catchUp ? publish(null) : null;
    table.commit(remove("a"), withVector ? table.add("a", 2, 1, 9, 0) : table.add("a", 2, 1, 9));

    Publication after = publish(before);

    assertThat(rows(IcebergGenerics.read(TestTable.open(after)).where(Expressions.equal("id", 9))))
        .containsExactly(9L);
    assertThat(versions(after)).containsExactly(0L, 1L);
  }

  @Test
  void statisticsAreReadInAnyOrderAndAmongUnknownColumns() throws IOException {
    String add = with(table.file("a", 1, 9), "partitionValues", "{'p':'1'}");
    String stats =
        "{'maxValues':{'s':'y','':3,'other':{'id':2},'id':9},'minValues':{'i':7,'id':1,'idle':8,'p':4,'s':'b'},'numRecords':2}";
    table.commit(TestTable.PROTOCOL, partitionedBy("integer"), with(add, "stats", stats));

    Publication published = publish(null);

    int id = published.table().schema().findField("id").fieldId();
    int text = published.table().schema().findField("s").fieldId();
    DataFile entry = entries(published).get(0);
    assertThat(entry.lowerBounds())
        .containsOnly(
            Map.entry(id, Conversions.toByteBuffer(Types.LongType.get(), 1L)),
            Map.entry(text, Conversions.toByteBuffer(Types.StringType.get(), "b")));
    assertThat(entry.upperBounds())
        .containsOnly(
            Map.entry(id, Conversions.toByteBuffer(Types.LongType.get(), 9L)),
            Map.entry(text, Conversions.toByteBuffer(Types.StringType.get(), "z")));
  }

  @Test
  void statisticsThatAreWithdrawnAreNotKept() throws IOException {
    String add = table.file("a", 1, 9);
    table.create(add);
    Publication before = publish(null);
    table.commit(with(add, "stats", "{'numRecords':2}"));

    assertThat(entries(publish(before)).get(0).upperBounds()).isNullOrEmpty();
  }

  @Test
  void aDeleteLeavesTheDataManifestAsItIs() throws IOException {
    table.create(table.file("a", 1, 9));
    Publication before = publish(null);
    table.commit(remove("a"), table.add("a", 2, 1, 9, 0));

    var after = TestTable.open(publish(before));

    assertThat(after.currentSnapshot().dataManifests(after.io()))
        .isEqualTo(after.snapshot(after.currentSnapshot().parentId()).dataManifests(after.io()));
  }

  @Test
  void aFileAddedAgainInAnotherPartitionMovesThereEvenAfterARestart() throws IOException {
    String add = table.file("a", 1);
    table.commit(
        TestTable.PROTOCOL, partitionedBy("integer"), with(add, "partitionValues", "{'p':'1'}"));
    publish(null);
    table.commit(with(add, "partitionValues", "{'p':'2'}"));

    assertThat(partitions(publish(null))).containsExactly(2);
  }

  @Test
  void aFileThatIsReplacedAndAddedAgainIsReadAnew() throws IOException {
    table.create(table.file("a", 1));
    Publication before = publish(null);
    Files.delete(table.folder.resolve("a"));
    table.commit(table.file("a", 5, 6, 7));

    Publication after = publish(before);

    assertThat(rows(after)).containsExactly(5L, 6L, 7L);
    assertThat(entries(after)).extracting(DataFile::recordCount).containsExactly(3L);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "1, 0"})
  void wideBoundsGiveAMeaningToFewNullCounts(int logged, int published) throws IOException {
    table.create(
        with(
            table.file("a", 1, 2),
            "stats",
            "{'numRecords':2,'nullCount':{'id':%d},'tightBounds':false}".formatted(logged)));

    Map<Integer, Long> nulls = entries(publish(null)).get(0).nullValueCounts();

    assertThat(nulls == null ? Map.of() : nulls).hasSize(published);
  }

  @Test
  void aPartitionValueMustFitDeltasOwnType() throws IOException {
    table.commit(
        TestTable.PROTOCOL,
        partitionedBy("byte"),
        with(table.file("a", 1), "partitionValues", "{'p':300}"));

    assertThatThrownBy(() -> publish(null))
        .hasMessageContaining("'300' is no value of the byte partition column p");
  }

  private void commitZoneless(String minima, String commitInfo) throws IOException {
    String add = with(table.file("a", 1), "partitionValues", "{'p':'1972-01-01 09:00:00'}");
    table.commit(
        TestTable.PROTOCOL,
        partitionedBy("timestamp"),
        with(add, "stats", "{'numRecords':1,'minValues':%s}".formatted(minima)),
        "{'commitInfo':%s}".formatted(commitInfo));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'at':'2024-01-01T00:00:00.000Z'} | {}
          {}                                | {'engineInfo':'delta-rs:py-1.5.0'}
          {}                                | {'clientVersion':'delta-rs.0.17.0'}
          {}                                | {'engineInfo':'Kernel-3.2.0/flink'}
          """)
  void aZonelessTimestampIsServedIfItsFileIsKnownToBeInUtc(String minima, String commitInfo)
      throws IOException {
    commitZoneless(minima, commitInfo);

    assertThat(partitions(publish(null))).containsExactly(NEW_YEAR_1972 + 9 * 3_600_000_000L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {}                                     | {'engineInfo':'Apache-Spark/3.5.1 Delta-Lake/3.1.0'}
          {'at':'2024-01-01T00:00:00.000+09:00'} | {}
          {'s':'2024-01-01T00:00:00.000Z'}       | {}
          {}                                     | {'engineInfo':'delta-rs:py-1.5.0','operation':'RESTORE'}
          """)
  void anyOtherNeedsTheSetting(String minima, String commitInfo) throws IOException {
    commitZoneless(minima, commitInfo);
    TableSource inTokyo =
        table.source(
            new LocalStorage(),
            TableSettings.DEFAULTS.withPartitionTimeZone(ZoneId.of("Asia/Tokyo")));

    assertThat(publisher.inspect(table.source()).refusal())
        .hasMessageContaining("partition-time-zone");
    assertThat(partitions(publisher.publish(inTokyo, null))).containsExactly(NEW_YEAR_1972);
    assertThatThrownBy(() -> publish(null))
        .hasMessageContaining("partition column p name no time zone");
  }

  @ParameterizedTest
  @CsvSource({
    "2024-01-15, 2024-01-20, true",
    "2024-07-15, 2024-07-20, true",
    "2024-07-15, 2024-01-20, false",
    "2024-01-15, 2024-07-20, false",
    "2024-01-15, 2024-03-20, false"
  })
  void aBoundWithAZShowsUtcOnlyForTimesAtWhichNoSuchZoneDiffers(
      String partition, String bound, boolean served) throws IOException {
    String add =
        with(table.file("a", 1), "partitionValues", "{'p':'%s 09:00:00'}".formatted(partition));
    table.commit(
        TestTable.PROTOCOL,
        partitionedBy("timestamp"),
        with(
            add,
            "stats",
            "{'numRecords':1,'minValues':{'at':'%sT00:00:00.000Z'}}".formatted(bound)));

    assertThat(publisher.inspect(table.source()).refusal() == null).isEqualTo(served);
  }

  @Test
  void theFooterOfDeltaRsShowsUtcWhereTheLogNamesNoWriter() throws IOException {
    commitZoneless("{}", "{}");
    Path file = table.folder.resolve("a");
    Files.writeString(
        file, Files.readString(file, ISO_8859_1).replace("parquet-mr", "parquet-rs"), ISO_8859_1);

    assertThat(partitions(publish(null))).containsExactly(NEW_YEAR_1972 + 9 * 3_600_000_000L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void inCommitTimestampsCountWhileTheyAreOnWhateverTheFileTimes(boolean catchUp)
      throws IOException {
    String info = "{'commitInfo':{'inCommitTimestamp':%d}}";
    table.create(info.formatted(5));
    Files.setLastModifiedTime(table.commitFile(0), FileTime.fromMillis(9_000_000));
    Publication before = catchUp ? publish(null) : null;
    table.commit(
        info.formatted(1000),
        with(
            TestTable.metadata("first", "long"),
            "configuration",
            "{'delta.enableInCommitTimestamps':'true'}"));
    table.commit(info.formatted(2000));

    var published = TestTable.open(publish(before));

    assertThat(published.snapshots())
        .extracting(Snapshot::timestampMillis)
        .containsExactly(9_000_000L, 1000L, 2000L);
    assertThat(SnapshotUtil.snapshotIdAsOfTime(published, 1500)).isEqualTo(1);
    assertThat(SnapshotUtil.snapshotIdAsOfTime(published, 9_000_001)).isEqualTo(2);
  }

  @Test
  void aDifferenceFromTheChecksumIsAWarningInACatchUpAndInVerify() throws IOException {
    Logger logger =
        (Logger) LoggerFactory.getLogger("io.deltaberg.publish.write.ChecksumComparison");
    ListAppender<ILoggingEvent> warnings = new ListAppender<>();
    warnings.start();
    logger.addAppender(warnings);
    try {
      table.create(table.file("a", 1));
      Files.writeString(
          table.folder.resolve("_delta_log/%020d.crc".formatted(0)), "{\"numFiles\":1}");
      Publication before = publish(null);
      table.commit(table.file("b", 2));
      Files.writeString(
          table.folder.resolve("_delta_log/%020d.crc".formatted(1)), "{\"numFiles\":3}");

      assertThat(rows(publish(before))).containsExactly(1L, 2L);
      assertThat(warnings.list).hasSize(1);
      warnings.list.clear();
      assertThat(publisher.verify(table.source()).faults()).isEmpty();
    } finally {
      logger.detachAppender(warnings);
    }
    assertThat(warnings.list)
        .extracting(ILoggingEvent::getFormattedMessage)
        .singleElement()
        .asString()
        .contains("Version 1", "numFiles is 2, and the checksum file says 3");
  }
}
