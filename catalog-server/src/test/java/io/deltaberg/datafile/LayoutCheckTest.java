package io.deltaberg.datafile;

import static java.util.stream.Collectors.joining;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.TableSettings;
import io.deltaberg.parquet.FileLayout;
import io.deltaberg.parquet.FileLayouts;
import io.deltaberg.parquet.FooterReader;
import io.deltaberg.parquet.MalformedParquetException;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.translate.schema.Definitions;
import io.deltaberg.translate.schema.SchemaHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutCheckTest {
  @TempDir Path folder;

  private Path file() {
    return folder.resolve("f.parquet");
  }

  private String location() {
    return Locations.canonical(file().toString());
  }

  private static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType("message m { %s }".formatted(fields));
  }

  /** Writes a file of one row, or of none if there is nothing to fill it with. */
  private FileLayout write(
      String fields, UnaryOperator<ExampleParquetWriter.Builder> options, Consumer<Group> fill)
      throws IOException {
    MessageType schema = schema(fields);
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(file()))
            .withConf(ParquetFiles.CONFIGURATION)
            .withType(schema);
    try (ParquetWriter<Group> writer = options.apply(builder).build()) {
      if (fill != null) {
        Group row = new SimpleGroup(schema);
        fill.accept(row);
        writer.write(row);
      }
    }
    return new FooterReader(new LocalStorage(), new FileLayouts())
        .read(location(), Files.size(file()), List.of())
        .layout();
  }

  private static FileVerdict check(SchemaHistory history, FileLayout layout) {
    return LayoutCheck.check(
        history,
        new FileJudge.Case(layout, List.of(), Set.of(), Set.of()),
        null,
        TableSettings.Copy.NEVER);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          optional int64 t (TIMESTAMP(MICROS,true)) = 1; optional int32 p = 2;  | true
          optional int64 t (TIMESTAMP(MICROS,true)); optional int32 p;          | true
          optional int64 t (TIMESTAMP(MICROS,true)) = 1; optional int32 p = 9;  | false
          optional int64 t (TIMESTAMP(MICROS,true)) = 1;                        | false
          optional int64 t (TIMESTAMP(MICROS,false)) = 1; optional int32 p = 2; | false
          optional int96 t = 1; optional int32 p = 2;                           | false
          optional int64 t (TIMESTAMP(MICROS,true)); optional int32 p; optional int32 stray; | false
          """)
  void aPortableCopyHasIdsPartitionColumnsAndMicroseconds(String fields, boolean keepsData)
      throws IOException {
    FileLayout layout = write(fields, UnaryOperator.identity(), null);

    Repair repair =
        LayoutCheck.check(
                Definitions.history(Definitions.of("t:timestamp p:integer", "p")),
                new FileJudge.Case(layout, List.of(2), Set.of(), Set.of()),
                null,
                TableSettings.Copy.PORTABLE)
            .repair();

    assertThat(repair.keepsData()).isEqualTo(keepsData);
    assertThat(repair.target())
        .isEqualTo(schema("optional int64 t (TIMESTAMP(MICROS,true)) = 1; optional int32 p = 2;"));
  }

  private static SchemaHistory table(String columns) {
    return Definitions.history(Definitions.of(columns));
  }

  /** Misreadings by column, then errors in some reader, then faults of the vectorized reader. */
  private static String findings(SchemaHistory history, FileLayout layout) {
    FileVerdict verdict = check(history, layout);
    Map<Integer, String> names = history.schema().idToName();
    return Stream.of(
            verdict.misread().entrySet().stream()
                .map(each -> names.getOrDefault(each.getKey(), "file") + "=" + each.getValue()),
            verdict.readerErrors().stream(),
            verdict.vectorizationFaults().stream().map(Enum::name))
        .flatMap(each -> each)
        .collect(joining(" "));
  }

  @ParameterizedTest(name = "{1} as {0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          c:short         | optional int32 c (INT_16);                  | ""
          c:long          | required int32 C;                           | ""
          c:double        | optional float c;                           | ""
          c:string        | optional binary c (JSON);                   | ""
          c:decimal(20,2) | optional int32 c (DECIMAL(5,2));            | ""
          c:timestamp     | optional int64 c (TIMESTAMP(MICROS,false)); | ""
          c:long          | optional int64 other;                       | ""
          c:timestamp     | optional int96 c;                           | INT96
          c:decimal(9,2)  | optional binary c (DECIMAL(9,2));           | BINARY_DECIMALS
          c:binary        | optional fixed_len_byte_array(2) c;         | c (FIXED_LEN_BYTE_ARRAY) FIXED_LENGTH_BINARY
          c:string        | optional binary c (ENUM);                   | c (ENUM)
          c:decimal(5,2)  | optional int64 c (DECIMAL(12,2));           | c (DECIMAL(12,2))
          c:short         | optional int32 c (UINT_8);                  | c=STORED_TYPE
          c:long          | optional int64 c (TIME_MICROS);             | c=STORED_TYPE
          c:date          | optional int32 c;                           | c=STORED_TYPE
          c:string        | optional binary c;                          | c=STORED_TYPE
          c:string        | optional binary c (BSON);                   | c=STORED_TYPE
          c:binary        | optional fixed_len_byte_array(16) c (UUID); | c=STORED_TYPE
          c:timestamp     | optional int64 c (TIMESTAMP_MILLIS);        | c=STORED_TYPE
          c:decimal(9,3)  | optional int32 c (DECIMAL(9,2));            | c=STORED_TYPE
          c:integer       | optional int64 c;                           | c=WRONG_TYPE
          c:long          | repeated int64 c;                           | c=WRONG_TYPE
          c:{a:long}      | optional int64 c;                           | c=WRONG_TYPE
          c:[long]        | optional group c (LIST) { repeated group bag { optional int64 item; } } | ""
          c:[long]        | optional group c (LIST) { repeated int64 array; } | c=LEGACY_LAYOUT
          c:[long]        | repeated int64 c;                           | c=LEGACY_LAYOUT
          c:[{a:long}]    | optional group c (LIST) { repeated group c_tuple { optional int64 a; } } | c=LEGACY_LAYOUT
          c:[long]        | optional group c (LIST) { optional int64 element; } | c=WRONG_TYPE
          c:<long,long>   | optional group c (MAP) { repeated group e (MAP_KEY_VALUE) { required int64 k; optional int64 v; } } | ""
          c:<long,long>   | optional group c (MAP_KEY_VALUE) { repeated group e { required int64 k; optional int64 v; } } | c=LEGACY_LAYOUT
          c:<long,long>   | optional group c (MAP) { repeated group e { optional int64 k; optional int64 v; } } | c (optional keys)
          c:<long,long>   | optional group c (MAP) { repeated group e { required int64 k; } } | c=WRONG_TYPE
          c:long          | optional int64 c; optional int64 C;         | c=SECOND_SPELLING
          cc:long         | optional int64 Cc; optional int64 cC;       | cc=AMBIGUOUS_NAME
          c:long          | optional int64 c = 1;                       | ""
          c:long          | optional int64 c = 2;                       | c=FOREIGN_ID
          c:[long]        | optional group c (LIST) = 1 { repeated group list { optional int64 element; } } | c.element=MISSING_ID
          c:long          | optional int64 c; repeated int64 x;         | ""
          c:long          | optional int64 c; optional int32 x (UINT_8); | x (INTEGER(8,false))
          c:timestamp     | optional int96 c; optional int32 x (UINT_8); | file=UNSUPPORTED_TYPE x (INTEGER(8,false)) INT96
          c:long          | optional int64 c; optional group x (MAP) { repeated group e { required int64 k; } } | file=UNSUPPORTED_TYPE
          c:long('EXISTS_DEFAULT':'1')       | optional int64 c;        | ""
          c:long('EXISTS_DEFAULT':'1')       | optional int64 other;    | c=ABSENT_DEFAULT
          c:long('EXISTS_DEFAULT':'rand()')  | optional int64 other;    | c=UNKNOWN_DEFAULT
          """)
  void judgesSchemas(String columns, String fields, String expected) throws IOException {
    FileLayout layout = write(fields, UnaryOperator.identity(), null);

    assertThat(findings(table(columns), layout)).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{1} as {0}, with {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          c:boolean       | optional boolean c;                                 | plain    | ''
          c:boolean       | optional boolean c;                                 | v2 pages | RLE_BOOLEANS
          c:long          | optional int64 c;                                   | v2 pages | NEWER_ENCODINGS
          c:decimal(20,2) | optional fixed_len_byte_array(9) c (DECIMAL(20,2)); | bloom    | ''
          c:decimal(9,2)  | optional fixed_len_byte_array(9) c (DECIMAL(9,2));  | plain    | ''
          c:decimal(9,2)  | optional fixed_len_byte_array(9) c (DECIMAL(9,2));  | bloom    | c=BLOOM_FILTER
          """)
  void judgesEncodings(String columns, String fields, String option, String expected)
      throws IOException {
    FileLayout layout =
        write(
            fields,
            file ->
                option.equals("v2 pages")
                    ? file.withDictionaryEncoding(false).withWriterVersion(PARQUET_2_0)
                    : file.withDictionaryEncoding(false)
                        .withBloomFilterEnabled(option.equals("bloom")),
            row -> {
              Map<String, Object> values = Map.of("c:boolean", true, "c:long", 1L);
              ValueRewrite.add(
                  row, 0, values.getOrDefault(columns, Binary.fromConstantByteArray(new byte[9])));
            });

    assertThat(findings(table(columns), layout)).isEqualTo(expected);
  }

  @Test
  void inIdModeAColumnIsFoundUnderAnyName() throws IOException {
    SchemaHistory history =
        Definitions.history(
            Definitions.mapped(
                "id", "c:long('delta.columnMapping.id':5,'delta.columnMapping.physicalName':'p')"));

    FileVerdict verdict = check(history, write("optional int64 x = 5;", file -> file, null));

    assertThat(verdict.misread()).isEmpty();
    assertThat(verdict.leaves()).containsOnlyKeys(5);
  }

  @Test
  void aCopyHasTheStandardLayoutWithIdsAndDefaults() throws IOException {
    FileLayout layout =
        write("optional int32 x (UINT_8); repeated int32 l;", UnaryOperator.identity(), null);

    Repair repair =
        check(table("l:[integer] d:date('EXISTS_DEFAULT':'`2024-01-31`')"), layout).repair();

    assertThat(repair.keepsData()).isFalse();
    assertThat(repair.defaults()).isEqualTo(Map.of("d", 19_753));
    assertThat(repair.target())
        .isEqualTo(
            schema(
                """
                required group l (LIST) = 1 {
                  repeated group list { required int32 element = 100000001; }
                }
                optional int32 d (DATE) = 2;
                """));
  }

  @Test
  void aNullKeyIsTheFilesFault() throws IOException {
    FileLayout layout =
        write(
            "optional group c (MAP) { repeated group e { optional int64 k; optional int64 v; } }",
            UnaryOperator.identity(),
            row -> row.addGroup(0).addGroup(0).add("v", 1L));
    Repair repair = check(table("c:<long,long>"), layout).repair();

    assertThatThrownBy(() -> apply(repair))
        .isInstanceOf(MalformedParquetException.class)
        .hasMessage("a map has a key that is NULL");
  }

  @Test
  void damagedPagesAreTheFilesFaultAndOurOwnBugsAreNot() throws IOException {
    FileLayout layout = write("optional int32 c;", file -> file, row -> row.add(0, 1));
    Repair repair = check(table("c:date"), layout).repair();
    RuntimeException bug = new IllegalStateException("a bug");
    repair
        .conversions()
        .replaceAll(
            (path, convert) ->
                value -> {
                  throw bug;
                });

    assertThatThrownBy(() -> apply(repair)).isSameAs(bug);

    byte[] bytes = Files.readAllBytes(file());
    Arrays.fill(bytes, 4, 12, (byte) 0xFF);
    Files.write(file(), bytes);

    assertThatThrownBy(() -> apply(repair)).isInstanceOf(MalformedParquetException.class);
  }

  private void apply(Repair repair) throws IOException {
    repair.apply(
        new LocalStorage(),
        location(),
        Files.size(file()),
        GenericRecord.create(Types.StructType.of()),
        content -> {});
  }

  @Test
  void anArrowSchemaThatPyIcebergRejectsNeedsOnlyANewFooter() throws IOException {
    FileLayout layout =
        write(
            "optional int64 c;",
            file -> file.withExtraMetaData(Map.of("ARROW:schema", "AAAA")),
            null);
    FileVerdict verdict = check(table("c:long"), layout);

    assertThat(verdict.readerErrors()).containsExactly("the embedded Arrow schema (damaged)");
    assertThat(verdict.repair().keepsData()).isTrue();
  }

  @Test
  void aCopyOfCharValuesIsNotTakenForOneThatTheFirstReleasePadded() throws IOException {
    FileLayout layout = write("optional binary c (STRING) = 7;", file -> file, null);
    String declared = "c:string('__CHAR_VARCHAR_TYPE_STRING':'%s(3)')";

    assertThat(check(table(declared.formatted("char")), layout).repair().details()).isNotEmpty();
    assertThat(check(table(declared.formatted("varchar")), layout).repair().details()).isEmpty();
  }

  @ParameterizedTest(name = "{0} as id {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          optional int64 k = 1; optional int64 c;                       | 2          | c=MISSING_ID | 2000000000
          optional int64 k = 1; optional int64 c = 9; optional int64 z; | 2          | c=MISSING_ID | 2000000000
          optional int64 k = 1; optional int64 x = 0;                   | 0          | c=FOREIGN_ID | 2
          optional int64 k = 1; optional int64 c = 2147483646;          | 2147483646 | c=FOREIGN_ID | 2
          """)
  void inIdModeOnlyTheDeclaredIdLeadsToAColumn(
      String fields, int declared, String found, int idInCopy) throws IOException {
    String columns =
        "k:long('delta.columnMapping.id':1) c:long('delta.columnMapping.id':%d)"
            .formatted(declared);
    SchemaHistory history = Definitions.history(Definitions.mapped("id", columns));
    FileLayout layout = write(fields, file -> file, null);

    assertThat(findings(history, layout)).isEqualTo(found);
    assertThat(check(history, layout).repair().target().getType(1).getId().intValue())
        .isEqualTo(idInCopy);
  }
}
