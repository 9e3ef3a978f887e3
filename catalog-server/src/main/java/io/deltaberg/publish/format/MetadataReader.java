package io.deltaberg.publish.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.storage.StorageException;
import io.deltaberg.translate.schema.ColumnIds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.mapping.NameMappingParser;

/** Reads a stored metadata file, which is untrusted. */
final class MetadataReader {
  /** Properties that a later release may add. None of them makes a client open anything. */
  private static final List<String> HARMLESS_PREFIXES = List.of("deltaberg.", "read.");

  /** Parsers differ on a repeated key and on trailing text, so both count as damage. */
  private static final ObjectReader STRICT =
      MetadataWriter.JSON
          .reader()
          .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private MetadataReader() {}

  /** Empty if the file is damaged or not ours. */
  static Optional<PublishedMetadata> read(String location, byte[] bytes) {
    try {
      JsonNode json = STRICT.readTree(bytes);
      int format = json.path("properties").path(MetadataWriter.FORMAT_KEY).asInt();
      if (format > MetadataWriter.FORMAT) {
        throw new StorageException(
            "%s is in stored format %d, and this server writes format %d. Upgrade this server"
                .formatted(location, format, MetadataWriter.FORMAT),
            null);
      }
      return format < 1
          ? Optional.empty()
          : Optional.of(table(format, TableMetadataParser.fromJson(location, json)))
              .filter(MetadataReader::hasEveryPart);
    } catch (StorageException newer) {
      throw newer;
    } catch (IOException | RuntimeException damaged) {
      return Optional.empty();
    }
  }

  /**
   * Whether a file that was read can be sent to clients as it is: it tells them what this release
   * would, in any order and spelling, and nothing else that could direct them. Clients pass a
   * table's properties to their file I/O, so a planted one could send their credentials elsewhere.
   */
  static boolean isSound(Publication publication) {
    try {
      JsonNode stored = MetadataWriter.JSON.readTree(publication.metadataJson());
      JsonNode own = MetadataWriter.JSON.readTree(MetadataWriter.write(publication.table()));
      ObjectNode ownProperties = own.withObjectProperty("properties");
      ownProperties.remove(MetadataWriter.SOURCE_KEY);
      stored
          .withObjectProperty("properties")
          .properties()
          .removeIf(
              property ->
                  !ownProperties.has(property.getKey())
                      && HARMLESS_PREFIXES.stream().anyMatch(property.getKey()::startsWith));
      return stored.equals(own);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static PublishedMetadata table(int format, TableMetadata metadata) throws IOException {
    PublicationState source =
        SourceProperty.read(format, metadata.property(MetadataWriter.SOURCE_KEY, ""));
    return new PublishedMetadata(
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
  }

  /** Uses each part that is parsed lazily, so that a file which lacks one fails now, not later. */
  private static boolean hasEveryPart(PublishedMetadata table) {
    return Stream.of(
            table.schema(),
            table.source().settings().zone(),
            new ColumnIds(NameMappingParser.fromJson(table.nameMapping()), List.of()).toMapping(),
            MetadataWriter.write(
                table,
                MetadataVariant.of(table.traits(), ReaderProfile.UNKNOWN, /* refsOnly= */ true)))
        .allMatch(Objects::nonNull);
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
