package io.deltaberg.server;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.parquet.ParquetFiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Writes the Delta table that {@link WarmUp} translates. It has what large tables usually have: a
 * checkpoint and some commits, partitions, and statistics on columns of the common types.
 */
final class WarmUpTable {
  static final int COMMITS = 5;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int FILES_IN_COMMIT = 20;
  private static final int PARTITIONS = 200;
  private static final int ROWS = 200;
  private static final long FIRST_VALUE = 1_700_000_000;

  private static final MessageType CHECKPOINT =
      MessageTypeParser.parseMessageType(
          """
          message checkpoint {
            optional group add {
              optional binary path (STRING);
              optional group partitionValues (MAP) {
                repeated group key_value {
                  required binary key (STRING);
                  optional binary value (STRING);
                }
              }
              optional int64 size;
              optional int64 modificationTime;
              optional binary stats (STRING);
            }
            optional group metaData {
              optional binary id (STRING);
              optional binary schemaString (STRING);
              optional group partitionColumns (LIST) {
                repeated group list { optional binary element (STRING); }
              }
            }
            optional group protocol { optional int32 minReaderVersion; }
          }""");

  private enum Kind {
    LONG("int64 %s"),
    INTEGER("int32 %s"),
    STRING("binary %s (STRING)"),
    DOUBLE("double %s"),
    DATE("int32 %s (DATE)"),
    TIMESTAMP("int64 %s (TIMESTAMP(MICROS,true))");

    private final String parquet;

    Kind(String parquet) {
      this.parquet = parquet;
    }

    String deltaName() {
      return name().toLowerCase(Locale.ROOT);
    }

    void store(Group row, String column, long value) {
      switch (this) {
        case LONG -> row.add(column, value);
        case INTEGER -> row.add(column, (int) value);
        case STRING -> row.add(column, "text-" + value);
        case DOUBLE -> row.add(column, value / 8.0);
        case DATE -> row.add(column, (int) (value / 86_400));
        case TIMESTAMP -> row.add(column, value * 1_000_000);
      }
    }

    Object logged(long value) {
      return switch (this) {
        case LONG, INTEGER -> value;
        case STRING -> "text-" + value;
        case DOUBLE ->
            value % 3 == 0
                ? value / 8.0
                : BigDecimal.valueOf(value / 8.0)
                    .setScale(1 + (int) (value % 3), RoundingMode.HALF_UP);
        case DATE -> LocalDate.ofEpochDay(value / 86_400).toString();
        case TIMESTAMP -> Instant.ofEpochSecond(value, 1_000_000).toString();
      };
    }
  }

  private final Map<String, Kind> columns = new LinkedHashMap<>();
  private final Path folder;
  private final Path data;

  private WarmUpTable(Path folder) {
    this.folder = folder;
    this.data = folder.resolve("data.parquet");
    for (int i = 0; i < 3 * Kind.values().length; i++) {
      columns.put("column_".repeat(i % 4) + "c" + i, Kind.values()[i % Kind.values().length]);
    }
  }

  /** The data files are hard links to one, so the table takes a few megabytes. */
  static void write(Path folder, int files) throws IOException {
    WarmUpTable table = new WarmUpTable(folder);
    Path log = Files.createDirectories(folder.resolve(LogFolder.NAME));
    table.writeData();
    table.writeCheckpoint(log.resolve("%020d.checkpoint.parquet".formatted(0)), files);
    for (int version = 1; version <= COMMITS; version++) {
      List<String> lines = new ArrayList<>();
      lines.add(
          "{\"commitInfo\": {\"operation\": \"WRITE\", \"isBlindAppend\": true, \"operationParameters\": {}}}");
      for (int i = 0; i < FILES_IN_COMMIT; i++) {
        lines.add(
            JSON.writeValueAsString(
                Map.of("add", table.link(files + version * FILES_IN_COMMIT + i))));
      }
      Files.write(Path.of(LogFolder.commit(folder.toString(), version)), lines);
    }
  }

  private void writeData() throws IOException {
    StringBuilder fields = new StringBuilder();
    columns.forEach(
        (name, kind) ->
            fields.append("optional ").append(kind.parquet.formatted(name)).append(';'));
    MessageType schema = MessageTypeParser.parseMessageType("message table {%s}".formatted(fields));
    try (ParquetWriter<Group> writer = writer(data, schema)) {
      for (int i = 0; i < ROWS; i++) {
        Group row = new SimpleGroup(schema);
        long value = FIRST_VALUE + i;
        columns.forEach((name, kind) -> kind.store(row, name, value));
        writer.write(row);
      }
    }
  }

  private void writeCheckpoint(Path file, int files) throws IOException {
    try (ParquetWriter<Group> writer = writer(file, CHECKPOINT)) {
      Group protocol = new SimpleGroup(CHECKPOINT);
      protocol.addGroup("protocol").add("minReaderVersion", 1);
      writer.write(protocol);
      Group metadata = new SimpleGroup(CHECKPOINT);
      metadata
          .addGroup("metaData")
          .append("id", new UUID(1, 2).toString())
          .append("schemaString", schema())
          .addGroup("partitionColumns")
          .addGroup("list")
          .add("element", "day");
      writer.write(metadata);
      for (int number = 0; number < files; number++) {
        Add add = link(number);
        Group row = new SimpleGroup(CHECKPOINT);
        Group values =
            row.addGroup("add")
                .append("path", add.path())
                .append("size", add.size())
                .append("modificationTime", add.modificationTime())
                .append("stats", add.stats())
                .addGroup("partitionValues");
        add.partitionValues()
            .forEach(
                (key, value) ->
                    values.addGroup("key_value").append("key", key).add("value", value));
        writer.write(row);
      }
    }
  }

  private String schema() throws IOException {
    List<Object> fields = new ArrayList<>();
    columns.forEach((name, kind) -> fields.add(Map.of("name", name, "type", kind.deltaName())));
    fields.add(Map.of("name", "day", "type", "date"));
    return JSON.writeValueAsString(Map.of("type", "struct", "fields", fields));
  }

  private record Add(
      String path,
      Map<String, String> partitionValues,
      long size,
      long modificationTime,
      String stats) {}

  private Add link(int number) throws IOException {
    String day = LocalDate.EPOCH.plusDays(20_000 + number % PARTITIONS).toString();
    String path = "day=%s/part-%s.snappy.parquet".formatted(day, new UUID(number, ~number));
    Files.createDirectories(folder.resolve("day=" + day));
    Files.createLink(folder.resolve(path), data);
    Map<String, Object> stats = new LinkedHashMap<>();
    stats.put("numRecords", ROWS);
    stats.put(
        "minValues",
        Maps.transformValues(columns, kind -> kind.logged(FIRST_VALUE - 1 - number * 104_729L)));
    stats.put(
        "maxValues",
        Maps.transformValues(columns, kind -> kind.logged(FIRST_VALUE + ROWS + number * 7919L)));
    stats.put("nullCount", Maps.transformValues(columns, kind -> 0));
    if (number % 7 == 0) {
      stats.put("tightBounds", true);
    }
    if (number % 101 == 0) {
      stats.put("minValues", Map.of("c0", 0, "dropped", 0));
    }
    return new Add(
        path,
        Map.of("day", day),
        Files.size(data),
        FIRST_VALUE * 1000,
        JSON.writeValueAsString(stats));
  }

  private static ParquetWriter<Group> writer(Path file, MessageType schema) throws IOException {
    return ExampleParquetWriter.builder(new LocalOutputFile(file))
        .withConf(ParquetFiles.CONFIGURATION)
        .withType(schema)
        .withCompressionCodec(CompressionCodecName.SNAPPY)
        .build();
  }
}
