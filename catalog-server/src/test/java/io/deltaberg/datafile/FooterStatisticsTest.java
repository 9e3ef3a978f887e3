package io.deltaberg.datafile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeletionVector;
import io.deltaberg.delta.protocol.Spelling;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.parquet.FileLayouts;
import io.deltaberg.parquet.FooterReader;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.translate.schema.Definitions;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FooterStatisticsTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}: {2} and {3} within {4} and {5}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          string        | binary c (STRING)                         | a     | z    | "a"   | "z"  | true
          string        | binary c (STRING)                         | a     | z    | "a"   | "b"  | false
          string        | binary c (STRING)                         | a     | z    | "b"   | "z"  | false
          string        | binary c (STRING)                         | abc   | éa   | "ab"  | "é"  | true
          string        | binary c (STRING)                         | a     | é    | "a"   | "z"  | false
          boolean       | boolean c                                 | false | true | false | true | true
          boolean       | boolean c                                 | false | true | true  | true | false
          double        | double c                                  | -0.0  | 2.5  | 0.0   | 2.5  | true
          double        | double c                                  | -2.51 | 1    | -2.5  | 1    | false
          double        | float c                                   | 0     | 0.1  | 0     | 0.1  | false
          float         | float c                                   | -1    | 0.1  | -1    | 0.1  | true
          decimal(5,2)  | int32 c (DECIMAL(5,2))                    | -150  | 300  | -1.5  | 3    | true
          decimal(5,2)  | int32 c (DECIMAL(5,2))                    | -150  | 300  | -150  | 2    | false
          decimal(20,2) | fixed_len_byte_array(9) c (DECIMAL(20,2)) | -150  | 300  | -1.5  | 3    | true
          decimal(20,2) | fixed_len_byte_array(9) c (DECIMAL(20,2)) | -150  | 300  | 1.5   | 3    | false
          decimal(20,2) | fixed_len_byte_array(9) c (DECIMAL(20,2)) | 0 | 18446744073709551617 | 0 | 3 | false
          long          | int64 c                                   | 1     | 9    | 1     | 5    | false
          """)
  void boundsOfEveryTypeAreHeldAgainstTheFooter(
      String type, String field, String low, String high, String min, String max, boolean holds)
      throws IOException {
    FileFacts facts = write(field, low, high);
    byte[] stats =
        "{\"minValues\":{\"c\":%s},\"maxValues\":{\"c\":%s}}".formatted(min, max).getBytes(UTF_8);
    TableDefinition definition = Definitions.of("c:" + type);
    FileJudge judge =
        new FileJudge(Definitions.history(definition), null, TableSettings.Copy.NEVER);

    for (DeletionVector vector : Arrays.asList(null, new DeletionVector("v", true, "", 0, 0, 1))) {
      AddFile file =
          new AddFile(
              "f", Map.of(), vector, Spelling.USUAL, facts.size(), 0, 2, () -> stats, false);

      assertThat(
              judge
                  .judge(file, judge.partitioning(definition), facts, ValueScans.stored(Map.of()))
                  .logHolds())
          .isEqualTo(holds);
    }
  }

  private FileFacts write(String field, String... values) throws IOException {
    Path file = folder.resolve("f");
    MessageType schema =
        MessageTypeParser.parseMessageType("message m { optional %s; }".formatted(field));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(ParquetFiles.CONFIGURATION)
            .withType(schema)
            .build()) {
      for (String text : values) {
        Group row = new SimpleGroup(schema);
        ValueRewrite.add(row, 0, stored(schema.getType(0).asPrimitiveType(), text));
        writer.write(row);
      }
    }
    return new FooterReader(new LocalStorage(), new FileLayouts())
        .read(Locations.canonical(file.toString()), Files.size(file), List.of());
  }

  private static Object stored(PrimitiveType type, String text) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INT32 -> Integer.valueOf(text);
      case INT64 -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case FIXED_LEN_BYTE_ARRAY ->
          ValueRepair.fixed(20, 2, new BigDecimal(new BigInteger(text), 2));
      case BINARY, INT96 -> Binary.fromString(text);
    };
  }
}
