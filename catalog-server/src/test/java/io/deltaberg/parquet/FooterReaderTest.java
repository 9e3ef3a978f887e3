package io.deltaberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.deltaberg.storage.Locations;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.local.LocalStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.WithNull;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FooterReaderTest {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          """
          message m {
            optional int64 id = 1;
            optional group box = 2 { optional int32 count (INTEGER(32,false)) = 3; }
            optional binary day (STRING) = 4;
          }
          """);

  private final FooterReader reader = new FooterReader(new LocalStorage(), new FileLayouts());

  /** With a row group for every three rows. */
  private static Path write(Path file, List<Long> ids, Map<String, String> metadata)
      throws IOException {
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(ParquetFiles.CONFIGURATION)
            .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
            .withWriterVersion(WriterVersion.PARQUET_2_0)
            .withDictionaryEncoding(false)
            .withRowGroupRowCountLimit(3)
            .withExtraMetaData(metadata)
            .withType(SCHEMA)
            .build()) {
      for (Long id : ids) {
        Group row = new SimpleGroup(SCHEMA).append("day", "Monday");
        if (id != null) {
          row.append("id", id).addGroup("box").append("count", id.intValue());
        }
        writer.write(row);
      }
    }
    return file;
  }

  private FileFacts read(Path file, long claimedSize) {
    return reader.read(Locations.canonical(file.toString()), claimedSize, Set.of("DAY"));
  }

  @Property(tries = 50, seed = "7")
  void findsWhatWasWritten(@ForAll @Size(max = 12) List<@WithNull(0.4) Long> ids)
      throws IOException {
    Path file = write(Files.createTempFile("footer", ".parquet"), ids, Map.of());
    long size = Files.size(file);
    FileFacts facts = read(file, size);
    Files.delete(file);

    List<Long> values = ids.stream().filter(Objects::nonNull).toList();
    LongSummaryStatistics range = values.stream().mapToLong(id -> id).summaryStatistics();
    assertThat(facts.size()).isEqualTo(size);
    assertThat(facts.rows()).isEqualTo(ids.size());
    assertThat(facts.layout().schema()).isEqualTo(SCHEMA);
    assertThat(facts.columns().get(0))
        .isEqualTo(
            new ColumnFacts(
                ids.size() - values.size(), range.getMin(), range.getMax(), true, null));
    assertThat(facts.columns().get(1).min() >= 0)
        .as("whether the unsigned values fit")
        .isEqualTo(values.stream().allMatch(id -> id.intValue() >= 0));
    assertThat(facts.columns().get(2).constant())
        .isEqualTo(ids.isEmpty() ? null : ByteBuffer.wrap("Monday".getBytes(UTF_8)));
  }

  @Test
  void filesOfOneWriterShareALayout(@TempDir Path folder) throws IOException {
    Path one =
        write(
            folder.resolve("a"),
            List.of(1L),
            Map.of("job", "1", "org.apache.spark.version", "2.4.8"));
    Path other =
        write(
            folder.resolve("b"),
            List.of(2L, 3L, 4L, 5L),
            Map.of("job", "2", "org.apache.spark.version", "2.4.8"));

    FileLayout layout = read(one, Files.size(one)).layout();

    assertThat(read(other, Files.size(other)).layout()).isSameAs(layout);
    assertThat(layout.writer()).startsWith("parquet-mr");
    assertThat(layout.metadata()).isEqualTo(Map.of("org.apache.spark.version", "2.4.8"));
    assertThat(layout.encodings(0)).contains("DELTA_BINARY_PACKED");
    assertThat(layout.codecs(0)).containsExactly("UNCOMPRESSED");
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 0, 5, 100_000, 1L << 40})
  void readsALongFooterWhateverSizeIsClaimed(long claimed, @TempDir Path folder)
      throws IOException {
    Path file = write(folder.resolve("a"), List.of(1L), Map.of("long", "x".repeat(700_000)));

    FileFacts facts = read(file, claimed);

    assertThat(facts.size()).isEqualTo(Files.size(file));
    assertThat(facts.rows()).isEqualTo(1);
    assertThatThrownBy(() -> read(folder.resolve("none"), claimed))
        .isInstanceOf(MissingFileException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "PAR1", "PAR1PAR1", "PAR1....PAR1", "id,name\n1,not Parquet\n"})
  void rejectsWhatIsNotParquet(String content, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("a"), content);

    assertThatThrownBy(() -> read(file, content.length()))
        .isInstanceOf(MalformedParquetException.class);
  }

  @Test
  void aDamagedFooterFailsInOneWayOnly(@TempDir Path folder) throws IOException {
    byte[] whole =
        Files.readAllBytes(write(folder.resolve("a"), Arrays.asList(1L, null, 3L, 4L), Map.of()));
    int end = whole.length - 8;
    int start = end - ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
    Random random = new Random(7);
    FileLayouts layouts = new FileLayouts();
    int rejected = 0;
    for (int attempt = 0; attempt < 5000; attempt++) {
      byte[] bytes = whole.clone();
      bytes[random.nextInt(start, end)] = (byte) random.nextInt();
      Throwable failure =
          catchThrowable(() -> new FooterParser(bytes, start, end).parse(0, layouts, Set.of()));
      if (failure != null) {
        assertThat(failure).isInstanceOf(MalformedParquetException.class);
        rejected++;
      }
    }
    assertThat(rejected).isGreaterThan(500);
  }
}
