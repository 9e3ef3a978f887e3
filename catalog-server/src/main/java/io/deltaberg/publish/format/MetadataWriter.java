package io.deltaberg.publish.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.delta.protocol.DeltaMetadata;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;

/**
 * Writes Iceberg's metadata JSON. Iceberg's own builder renumbers fields, draws snapshot ids and
 * counts sequence numbers itself, and all three must follow Delta here.
 */
public final class MetadataWriter {
  /** The stored format. A release that changes what its files mean raises it. */
  public static final int FORMAT = 2;

  static final String FORMAT_KEY = "deltaberg.format";
  static final String SOURCE_KEY = "deltaberg.source";
  static final ObjectMapper JSON = new ObjectMapper();

  private MetadataWriter() {}

  /** The file that is stored. */
  public static byte[] write(PublishedMetadata table) {
    return write(table, MetadataVariant.stored(table));
  }

  static byte[] write(PublishedMetadata whole, MetadataVariant variant) {
    int hidden =
        (int)
            whole.snapshots().stream()
                .filter(each -> each.version() < variant.fromVersion())
                .count();
    PublishedMetadata table =
        hidden == 0 ? whole : whole.expireBefore(hidden, whole.updatedMillis());
    List<SnapshotRecord> snapshots =
        table.snapshots().stream()
            .filter(
                each ->
                    !variant.refsOnly()
                        || each.version() == 0
                        || each.version() == table.current().version())
            .toList();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(4096 + 768 * snapshots.size());
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeNumberField("format-version", table.formatVersion());
      json.writeStringField("table-uuid", table.uuid());
      json.writeStringField("location", table.location());
      json.writeNumberField("last-sequence-number", table.current().version() + 1);
      json.writeNumberField("last-updated-ms", table.updatedMillis());
      if (table.formatVersion() >= 3) {
        json.writeNumberField("next-row-id", table.nextRowId());
      }
      writeLayouts(table, variant, json);
      json.writeObjectField("properties", properties(table, variant));
      json.writeNumberField("current-snapshot-id", SnapshotRecord.idOf(table.current().version()));
      json.writeObjectFieldStart("refs");
      writeRef("main", "branch", table.current().version(), json);
      if (snapshots.get(0).version() == 0) {
        writeRef("v0", "tag", 0, json);
      }
      json.writeEndObject();
      json.writeArrayFieldStart("snapshots");
      for (SnapshotRecord snapshot : snapshots) {
        writeSnapshot(snapshot, table.formatVersion(), json);
      }
      json.writeEndArray();
      writeSnapshotLog(table.snapshots(), json);
      json.writeObjectField("metadata-log", List.of());
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void writeLayouts(
      PublishedMetadata table, MetadataVariant variant, JsonGenerator json) throws IOException {
    json.writeNumberField("last-column-id", table.lastColumnId());
    json.writeNumberField("current-schema-id", table.current().schemaId());
    json.writeArrayFieldStart("schemas");
    for (Schema schema : table.schemas()) {
      SchemaParser.toJson(schema, json);
    }
    if (variant.spareSchema()) {
      SchemaParser.toJson(SpareSchema.of(table), json);
    }
    json.writeEndArray();
    json.writeNumberField("default-spec-id", table.defaultSpecId());
    json.writeArrayFieldStart("partition-specs");
    for (PartitionSpec spec : new TreeMap<>(table.specs()).values()) {
      PartitionSpecParser.toJson(spec, json);
    }
    json.writeEndArray();
    json.writeNumberField(
        "last-partition-id", PublicationState.lastPartitionId(table.source().partitionFieldIds()));
    json.writeNumberField("default-sort-order-id", 0);
    json.writeFieldName("sort-orders");
    json.writeRawValue("[{\"order-id\":0,\"fields\":[]}]");
  }

  private static Map<String, String> properties(PublishedMetadata table, MetadataVariant variant)
      throws IOException {
    DeltaMetadata delta = table.source().definition().metadata();
    Map<String, String> properties = new TreeMap<>(delta.properties());
    if (!delta.description().isEmpty()) {
      properties.put("comment", delta.description());
    }
    properties.put(nameMappingKey(table.source()), table.nameMapping());
    // An Iceberg engine's clean-up would delete Delta's files.
    properties.put(TableProperties.GC_ENABLED, "false");
    // Bounds are loose. In this mode Spark prunes by them, but does not answer MIN or MAX from
    // them.
    properties.put(TableProperties.DEFAULT_WRITE_METRICS_MODE, "counts");
    if (!variant.vectorized()) {
      properties.put(TableProperties.PARQUET_VECTORIZATION_ENABLED, "false");
    }
    properties.put(FORMAT_KEY, Integer.toString(table.source().format()));
    properties.put(SOURCE_KEY, SourceProperty.write(table.source()));
    return properties;
  }

  /**
   * Readers need no mapping if every file has ids, and Delta will not clone a table that has one.
   */
  static String nameMappingKey(PublicationState source) {
    return source.settings().copy().givesAllIds()
        ? "deltaberg.name-mapping"
        : TableProperties.DEFAULT_NAME_MAPPING;
  }

  private static void writeRef(String name, String type, long version, JsonGenerator json)
      throws IOException {
    json.writeObjectFieldStart(name);
    json.writeNumberField("snapshot-id", SnapshotRecord.idOf(version));
    json.writeStringField("type", type);
    json.writeEndObject();
  }

  private static void writeSnapshot(SnapshotRecord snapshot, int formatVersion, JsonGenerator json)
      throws IOException {
    json.writeStartObject();
    json.writeNumberField("sequence-number", snapshot.version() + 1);
    json.writeNumberField("snapshot-id", SnapshotRecord.idOf(snapshot.version()));
    if (snapshot.parentVersion() >= 0) {
      json.writeNumberField("parent-snapshot-id", SnapshotRecord.idOf(snapshot.parentVersion()));
    }
    json.writeNumberField("timestamp-ms", snapshot.timestampMillis());
    json.writeObjectFieldStart("summary");
    for (Map.Entry<String, String> entry : snapshot.summary().entrySet()) {
      json.writeStringField(entry.getKey(), entry.getValue());
    }
    json.writeEndObject();
    json.writeStringField("manifest-list", snapshot.manifestList());
    json.writeNumberField("schema-id", snapshot.schemaId());
    if (formatVersion >= 3) {
      json.writeNumberField("first-row-id", snapshot.firstRowId());
      json.writeNumberField("added-rows", snapshot.addedRows());
    }
    json.writeEndObject();
  }

  /**
   * It restarts after skipped versions, so that a time among them is an error. It also restarts
   * where in-commit timestamps begin before the file times of earlier commits, as in a copied
   * table.
   */
  private static void writeSnapshotLog(List<SnapshotRecord> snapshots, JsonGenerator json)
      throws IOException {
    int start = snapshots.size() - 1;
    while (start > 0
        && snapshots.get(start - 1).version() == snapshots.get(start).version() - 1
        && snapshots.get(start - 1).timestampMillis() <= snapshots.get(start).timestampMillis()) {
      start--;
    }
    json.writeArrayFieldStart("snapshot-log");
    for (SnapshotRecord snapshot : snapshots.subList(start, snapshots.size())) {
      json.writeStartObject();
      json.writeNumberField("timestamp-ms", snapshot.timestampMillis());
      json.writeNumberField("snapshot-id", SnapshotRecord.idOf(snapshot.version()));
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
