package io.deltaberg.publish.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.storage.StorageException;
import io.deltaberg.translate.schema.ColumnIds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.mapping.NameMappingParser;

/** Reads a stored metadata file, which is untrusted. */
final class MetadataReader {
  private MetadataReader() {}

  /** Empty if the file is damaged or not ours. */
  static Optional<PublishedMetadata> read(String location, byte[] bytes) {
    try {
      JsonNode json = MetadataWriter.JSON.readTree(bytes);
      int format = json.path("properties").path(MetadataWriter.FORMAT_KEY).asInt();
      if (format > MetadataWriter.FORMAT) {
        throw new StorageException(
            "%s is in stored format %d, and this server writes format %d. Upgrade this server"
                .formatted(location, format, MetadataWriter.FORMAT),
            null);
      }
      return Optional.of(table(TableMetadataParser.fromJson(location, json)));
    } catch (StorageException newer) {
      throw newer;
    } catch (IOException | RuntimeException damaged) {
      return Optional.empty();
    }
  }

  /** Whether a file that was read tells clients nothing but what its record accounts for. */
  static boolean isSound(Publication publication) {
    return forClients(publication.metadataJson())
        .equals(forClients(MetadataWriter.write(publication.table())));
  }

  private static JsonNode forClients(byte[] bytes) {
    try {
      JsonNode json = MetadataWriter.JSON.readTree(bytes);
      json.withObjectProperty("properties").remove(MetadataWriter.SOURCE_KEY);
      return json;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static PublishedMetadata table(TableMetadata metadata) throws IOException {
    PublicationState source =
        MetadataWriter.JSON.readValue(
            metadata.property(MetadataWriter.SOURCE_KEY, ""), PublicationState.class);
    PublishedMetadata table =
        new PublishedMetadata(
            UUID.fromString(metadata.uuid()).toString(),
            metadata.location(),
            metadata.formatVersion(),
            metadata.lastUpdatedMillis(),
            metadata.schemas(),
            metadata.specsById(),
            metadata.defaultSpecId(),
            metadata.lastColumnId(),
            metadata.property(MetadataWriter.nameMappingKey(source), ""),
            metadata.snapshots().stream().map(MetadataReader::snapshot).toList(),
            source);
    // Each of these fails here, and not later, on a file that lacks a part.
    requireNonNull(table.schema());
    requireNonNull(table.source().shape().zone());
    requireNonNull(table.source().history());
    requireNonNull(new ColumnIds(NameMappingParser.fromJson(table.nameMapping())).toMapping());
    requireNonNull(MetadataWriter.writeRefsOnly(table));
    return table;
  }

  private static SnapshotRecord snapshot(Snapshot snapshot) {
    SortedMap<String, String> summary = new TreeMap<>(snapshot.summary());
    summary.put(SnapshotRecord.OPERATION, snapshot.operation());
    return new SnapshotRecord(
        SnapshotRecord.versionOf(snapshot.snapshotId()),
        SnapshotRecord.versionOf(requireNonNullElse(snapshot.parentId(), -1L)),
        snapshot.timestampMillis(),
        snapshot.schemaId(),
        requireNonNull(snapshot.manifestListLocation()),
        summary,
        requireNonNullElse(snapshot.firstRowId(), 0L),
        requireNonNullElse(snapshot.addedRows(), 0L));
  }
}
