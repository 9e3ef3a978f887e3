package io.deltaberg.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.parquet.ParquetFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/** Writes actions, given as JSON, as the rows of a Parquet checkpoint. */
final class CheckpointWriter {
  private static final String COLUMNS =
      """
      optional group add {
        TEXT path; optional group partitionValues MAP_OF_TEXT
        optional int64 size; optional int64 modificationTime; optional boolean dataChange;
        TEXT stats; VECTOR
      }
      optional group remove { TEXT path; optional boolean dataChange; VECTOR }
      optional group metaData {
        TEXT id; optional group format { TEXT provider; optional group options MAP_OF_TEXT }
        TEXT schemaString; optional group partitionColumns LIST_OF_TEXT
        optional group configuration MAP_OF_TEXT
      }
      optional group protocol {
        optional int32 minReaderVersion; optional int32 minWriterVersion;
        optional group readerFeatures LIST_OF_TEXT optional group writerFeatures LIST_OF_TEXT
      }
      optional group checkpointMetadata { optional int64 version; }
      optional group sidecar { TEXT path; optional int64 sizeInBytes; optional int64 modificationTime; }
      """;

  private CheckpointWriter() {}

  static void write(Path file, List<JsonNode> actions) throws IOException {
    write(file, COLUMNS, actions);
  }

  /** The columns are in Parquet's schema language, with a few abbreviations. */
  static void write(Path file, String columns, List<JsonNode> actions) throws IOException {
    String expanded =
        columns
            .replace(
                "VECTOR",
                "optional group deletionVector { TEXT storageType; TEXT pathOrInlineDv; optional int32 offset; optional int32 sizeInBytes; optional int64 cardinality; }")
            .replace(
                "MAP_OF_TEXT",
                "(MAP) { repeated group key_value { required binary key (STRING); TEXT value; } }")
            .replace("LIST_OF_TEXT", "(LIST) { repeated group list { TEXT element; } }")
            .replaceAll("TEXT (\\w+)", "optional binary $1 (STRING)");
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + expanded + "}");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(ParquetFiles.CONFIGURATION)
            .withType(schema)
            .build()) {
      for (JsonNode action : actions) {
        Group row = new SimpleGroup(schema);
        action.forEachEntry((name, value) -> add(row, name, value));
        writer.write(row);
      }
    }
  }

  private static void add(Group parent, String name, JsonNode value) {
    Type type = parent.getType().getType(name);
    if (value.isNull()) {
      return;
    }
    if (type.isPrimitive()) {
      switch (type.asPrimitiveType().getPrimitiveTypeName()) {
        case INT32 -> parent.add(name, value.asInt());
        case INT64 -> parent.add(name, value.asLong());
        case BOOLEAN -> parent.add(name, value.asBoolean());
        default -> parent.add(name, value.asText());
      }
      return;
    }
    Group group = parent.addGroup(name);
    if (value.isArray()) {
      value.forEach(element -> add(group.addGroup("list"), "element", element));
    } else if (LogicalTypeAnnotation.mapType().equals(type.getLogicalTypeAnnotation())) {
      value.forEachEntry((key, each) -> add(group.addGroup(0).append("key", key), "value", each));
    } else {
      value.forEachEntry((field, each) -> add(group, field, each));
    }
  }
}
