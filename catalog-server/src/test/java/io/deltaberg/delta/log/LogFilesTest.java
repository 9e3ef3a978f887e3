package io.deltaberg.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogJson;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.UnservableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How single commits, checkpoints and checksum files are read. */
class LogFilesTest {
  private static final String START =
      """
      {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
      {"metaData":{"id":"t","schemaString":"{}"}}
      """;
  private static final String ADD = "{\"add\":{\"path\":\"a\",\"size\":1}}";

  private final Storage storage = new LocalStorage();
  private DeltaLog log;

  @TempDir Path table;

  @BeforeEach
  void open() throws IOException {
    Files.createDirectory(table.resolve("_delta_log"));
    log = new DeltaLog(storage, new Parallel(), Locations.canonical(table.toString()));
  }

  @AfterEach
  void close() {
    log.close();
  }

  private Path file(int version, String suffix) {
    return table.resolve("_delta_log/%020d.%s".formatted(version, suffix));
  }

  private LogDiff read(String... commits) throws IOException {
    for (int version = 0; version < commits.length; version++) {
      Files.writeString(file(version, "json"), commits[version]);
    }
    LogListing listing = log.listFrom(0);
    return log.readTable(listing, listing.latest());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF" + ADD,
        "\r\n \t\r\n" + ADD + "\r\n\r\n",
        "{}\r" + ADD + "\r",
        "[{}," + ADD + "]",
        "{'add':{'path':'a','size':'1'}}",
        "{'add':{'path':'b','path':'a','size':1,'new':[1.5e400,NaN],'deletionVector':null}}",
        "{'add':{'path':'a','size':1,'deletionVector':{}},'remove':{'path':'a'},'metaData':null}",
        ADD + "\n{'add':null}\n{'add':{'path':null}}\n{'remove':{}}\n{'metaData':{}}\n{'later':1}",
        ADD + "\n{'Remove':{'path':'a'}}\n{'commitInfo':{'operation':null}}"
      })
  void readsLinesThatSparkReads(String commit) throws IOException {
    LogDiff state = read(START, commit);

    assertThat(state.files()).containsOnlyKeys("a");
    assertThat(state.definition().metadata().id()).isEqualTo("t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {} {'add':{'path':'a','size':1}} | line 1 holds more than one JSON value
          null                             | line 1 is not a JSON object
          {'add':{'path':'a','size':1}     | line 1 is not valid JSON
          [{}                              | line 1 is not valid JSON
          {'add':{'size':1}}               | a file action has no path
          {'add':'a'}                      | a file action has no path
          {'remove':'a'}                   | a file action has no path
          {'add':{'path':'a'}}             | the file a has no size
          {'add':{'path':'a%','size':1}}   | 'a%' is not a valid path
          """)
  void namesWhatIsWrongWithALine(String commit, String cause) {
    assertThatThrownBy(() -> read(START, commit))
        .isInstanceOf(UnservableException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void keepsTheDigitsOfNumbersAndTakesStatisticsAsAnObject() throws IOException {
    AddFile file =
        read(START
                + "{'add':{'path':'a','size':1,'stats':{'numRecords':3},'partitionValues':{'a':0.10000000000000000010,'b':7,'c':true,'d':null,'e':''}}}")
            .adds()
            .get(0);

    assertThat(file.partitionValues()).hasToString("{a=0.10000000000000000010, b=7, c=true}");
    assertThat(file.rows()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'add':{'file':'a'}}", "not JSON"})
  void anUnknownFeatureIsNamedBeforeTheLogIsCalledBroken(String unreadable) {
    String protocol = "{'protocol':{'minReaderVersion':3,'readerFeatures':['next']}}";

    assertThatThrownBy(() -> read(START, protocol, unreadable))
        .hasMessageContaining("feature 'next'")
        .hasMessageNotContaining("broken");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"txnId":"x","tableSizeBytes":1,"numFiles":1}       |
          {"txnId":"x","tableSizeBytes":1,"numFiles":2}       | numFiles is 1, and the checksum file says 2
          {"tableSizeBytes":5,"allFiles":[{"path":            | tableSizeBytes is 1, and the checksum file says 5
          {"txnId":"another","tableSizeBytes":5,"numFiles":2} |
          {"numFiles":2                                       |
          crc                                                 |
          """)
  void comparesWithAChecksumThatBelongsToTheCommit(String checksum, String difference)
      throws IOException {
    Files.writeString(file(0, "crc"), checksum);

    LogDiff state = read(START + ADD + "\n{'commitInfo':{'txnId':'x'}}");

    assertThat(state.checksum().flatMap(totals -> totals.difference(1, 1, 0)).orElse(null))
        .isEqualTo(difference);
  }

  @Test
  void givesTypedStatisticsAsJsonWithoutSuggestingAZone() throws IOException {
    CheckpointWriter.write(
        file(0, "checkpoint.parquet"),
        """
        optional group protocol { optional int32 minReaderVersion; }
        optional group metaData { TEXT id; }
        optional group add {
          TEXT path; optional int64 size;
          optional group stats_parsed {
            optional int64 numRecords;
            optional group minValues {
              optional int32 day (DATE); optional int64 at (TIMESTAMP(MILLIS,true));
              optional int64 far (TIMESTAMP(MILLIS,true)); optional int32 price (DECIMAL(5,2));
            }
          }
        }""",
        actions(
            """
            [{"protocol":{"minReaderVersion":1}}, {"metaData":{"id":"t"}, "add":{}},
             {"add":{"path":"a","size":1,"stats_parsed":{"numRecords":2,
              "minValues":{"day":1,"at":1500,"far":9223372036854775807,"price":125}}}}]"""));

    assertThat(new String(read().adds().get(0).stats().get(), UTF_8))
        .isEqualTo(
            """
            {"numRecords":2,"minValues":{"day":"1970-01-02",\
            "at":"1970-01-01T00:00:01.500+00:00","price":1.25}}""");
  }

  @Test
  void aDamagedCheckpointGivesWayToTheCommits() throws IOException {
    Files.writeString(file(1, "checkpoint.parquet"), "PAR1 cut short");

    assertThat(read(START, ADD).files()).containsOnlyKeys("a");
    Files.delete(file(0, "json"));
    assertThatThrownBy(this::read).hasMessageContaining("checkpoint.parquet cannot be read");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5000})
  void aBugIsNotTakenForADamagedCheckpoint(int rows) throws IOException {
    Path checkpoint = file(0, "checkpoint.parquet");
    CheckpointWriter.write(checkpoint, Collections.nCopies(rows, LogJson.MAPPER.readTree(ADD)));
    FileInfo file = storage.stat(Locations.canonical(checkpoint.toString())).orElseThrow();
    RuntimeException bug = new IllegalStateException();

    assertThatThrownBy(
            () ->
                LogFiles.forEachAction(
                    storage,
                    new Parallel(),
                    file,
                    bytes -> {},
                    action -> {
                      throw bug;
                    }))
        .isSameAs(bug);
  }

  private static List<JsonNode> actions(String array) throws IOException {
    return LogJson.MAPPER.readTree(array).valueStream().toList();
  }
}
