package io.deltaberg.conformance.spark;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Writes a Delta table file by file and action by action, with no Delta writer to tidy it. */
final class HandWriter {
  /** An action of the log. Its methods return changed copies. */
  record Action(String kind, ObjectNode fields) {
    Action with(String field, String value) {
      return new Action(kind, fields.deepCopy().put(field, value));
    }

    Action withoutDataChange() {
      return new Action(kind, fields.deepCopy().put("dataChange", false));
    }

    Action inPartition(String column, String value) {
      ObjectNode copy = fields.deepCopy();
      copy.withObject("/partitionValues").put(column, value);
      return new Action(kind, copy);
    }

    String path() {
      return fields.get("path").asText();
    }

    /** The action that removes the file that this one adds. */
    Action removed() {
      return new Action(
          "remove", fields.deepCopy().retain("path", "dataChange").put("deletionTimestamp", TIME));
    }

    JsonNode json() {
      return object().set(kind, fields);
    }
  }

  private static final long TIME = 1_700_000_000_000L;

  private final DeltaFolder folder;
  private StructType schema;
  private UnaryOperator<ExampleParquetWriter.Builder> options = UnaryOperator.identity();
  private String subfolder = "";
  private String[] partitionColumns = {};
  private int files;
  private long version;

  HandWriter(DeltaFolder folder, StructType schema) {
    this.folder = folder;
    this.schema = schema;
  }

  DeltaFolder folder() {
    return folder;
  }

  /** Sets Parquet's options for the files that follow. */
  HandWriter options(UnaryOperator<ExampleParquetWriter.Builder> options) {
    this.options = options;
    return this;
  }

  /** Sets the folder of the files that follow, such as {@code p=a/}. */
  HandWriter subfolder(String subfolder) {
    this.subfolder = subfolder;
    return this;
  }

  HandWriter partitionedBy(String... columns) {
    partitionColumns = columns;
    return this;
  }

  /** Gives a column the value, in SQL, that Delta reads where a file lacks it. */
  HandWriter existenceDefault(String column, String sql) {
    StructField[] fields = schema.fields().clone();
    int index = schema.fieldIndex(column);
    fields[index] = fields[index].withExistenceDefaultValue(sql);
    schema = new StructType(fields);
    return this;
  }

  /** The values of a row, a group or a repeated field. A null leaves its field out. */
  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  /** Writes a file whose fields are given in Parquet's own notation, and returns its add action. */
  Action file(String fields, List<?>... rows) throws IOException {
    MessageType type = MessageTypeParser.parseMessageType("message table {" + fields + "}");
    String name = "%spart-%05d.parquet".formatted(subfolder, files++);
    Path path = folder.path().resolve(name);
    Files.createDirectories(path.getParent());
    try (ParquetWriter<Group> writer =
        options
            .apply(ExampleParquetWriter.builder(new LocalOutputFile(path)).withType(type))
            .build()) {
      for (List<?> row : rows) {
        writer.write(fill(new SimpleGroup(type), row));
      }
    }
    ObjectNode add = object().put("path", name).put("size", Files.size(path));
    add.put("modificationTime", TIME).put("dataChange", true).putObject("partitionValues");
    return new Action("add", add.put("stats", object().put("numRecords", rows.length).toString()));
  }

  /** Writes the next version. The first one also gets a protocol and the table's metadata. */
  HandWriter commit(Action... actions) throws IOException {
    List<Action> all = new ArrayList<>(version == 0 ? List.of(protocol(), metadata()) : List.of());
    all.addAll(List.of(actions));
    Files.createDirectories(folder.logFolder());
    Files.writeString(
        folder.commit(version++), all.stream().map(each -> each.json() + "\n").collect(joining()));
    return this;
  }

  private static Action protocol() {
    return new Action("protocol", object().put("minReaderVersion", 1).put("minWriterVersion", 2));
  }

  private Action metadata() {
    ObjectNode metadata = object().put("id", UUID.randomUUID().toString());
    metadata.put("schemaString", schema.json()).put("createdTime", TIME).putObject("configuration");
    metadata.putObject("format").put("provider", "parquet").putObject("options");
    Arrays.stream(partitionColumns).forEach(metadata.putArray("partitionColumns")::add);
    return new Action("metaData", metadata);
  }

  private static Group fill(Group group, List<?> values) {
    for (int field = 0; field < values.size(); field++) {
      Object value = values.get(field);
      if (value != null) {
        boolean repeated = group.getType().getType(field).isRepetition(Type.Repetition.REPEATED);
        for (Object each : repeated ? (List<?>) value : List.of(value)) {
          add(group, field, each);
        }
      }
    }
    return group;
  }

  private static void add(Group group, int field, Object value) {
    Type type = group.getType().getType(field);
    if (!type.isPrimitive()) {
      fill(group.addGroup(field), (List<?>) value);
      return;
    }
    switch (type.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(field, (Boolean) value);
      case INT32 -> group.add(field, ((Number) value).intValue());
      case INT64 -> group.add(field, ((Number) value).longValue());
      case FLOAT -> group.add(field, ((Number) value).floatValue());
      case DOUBLE -> group.add(field, ((Number) value).doubleValue());
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
          group.add(
              field,
              value instanceof byte[] bytes
                  ? Binary.fromConstantByteArray(bytes)
                  : Binary.fromString((String) value));
    }
  }

  private static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }
}
