package io.deltaberg.api.admin;

import io.deltaberg.publish.format.Publication;
import io.deltaberg.table.TableEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows of a table's Iceberg metadata.
 *
 * @param columns in schema order, each followed by the fields inside it
 * @param versions oldest first
 */
record PublishedTable(
    String metadataLocation,
    int formatVersion,
    List<Column> columns,
    List<String> partitionedBy,
    List<Version> versions,
    List<TableEvent> events) {

  record Column(String name, int depth, String type, @Nullable String comment, boolean partition) {}

  /** A figure is null if the snapshot's summary lacks it. Rows leave out the deleted ones. */
  record Version(
      long version,
      long time,
      String operation,
      @Nullable Long rows,
      @Nullable Long files,
      @Nullable Long bytes) {}

  static PublishedTable of(Publication publication) {
    TableMetadata metadata = publication.metadata();
    List<Integer> partitionIds =
        metadata.spec().fields().stream().map(PartitionField::sourceId).toList();
    List<Column> columns = new ArrayList<>();
    addColumns(columns, metadata.schema().columns(), 0, partitionIds);
    return new PublishedTable(
        publication.metadataLocation(),
        metadata.formatVersion(),
        columns,
        partitionIds.stream().map(metadata.schema()::findColumnName).toList(),
        metadata.snapshots().stream()
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
            .map(PublishedTable::version)
            .toList(),
        publication.events());
  }

  private static void addColumns(
      List<Column> columns, List<NestedField> fields, int depth, List<Integer> partitionIds) {
    for (NestedField field : fields) {
      Type type = field.type();
      columns.add(
          new Column(
              field.name(),
              depth,
              type.isNestedType() ? type.typeId().name().toLowerCase(Locale.ROOT) : type.toString(),
              field.doc(),
              partitionIds.contains(field.fieldId())));
      if (type.isNestedType()) {
        addColumns(columns, type.asNestedType().fields(), depth + 1, partitionIds);
      }
    }
  }

  private static Version version(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    Long records = figure(summary, SnapshotSummary.TOTAL_RECORDS_PROP);
    long deleted =
        Long.parseLong(summary.getOrDefault(SnapshotSummary.TOTAL_POS_DELETES_PROP, "0"));
    return new Version(
        Long.parseLong(summary.get("delta-version")),
        snapshot.timestampMillis(),
        summary.getOrDefault("delta-operation", snapshot.operation()),
        records == null ? null : records - deleted,
        figure(summary, SnapshotSummary.TOTAL_DATA_FILES_PROP),
        figure(summary, SnapshotSummary.TOTAL_FILE_SIZE_PROP));
  }

  private static @Nullable Long figure(Map<String, String> summary, String name) {
    String text = summary.get(name);
    return text == null ? null : Long.valueOf(text);
  }
}
