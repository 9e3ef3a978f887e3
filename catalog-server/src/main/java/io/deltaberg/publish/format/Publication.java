package io.deltaberg.publish.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.table.TableEvent;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/**
 * One stored {@code v<N>.metadata.json}. Immutable: learning more about it gives a new instance.
 *
 * @param metadataJson the file's bytes, compact UTF-8 JSON, which callers must not change
 */
public record Publication(
    long number,
    String metadataLocation,
    byte[] metadataJson,
    PublishedMetadata table,
    Observations seen) {
  public Publication with(Observations other) {
    return new Publication(number, metadataLocation, metadataJson, table, other);
  }

  /** Whether both stand for the same stored file, whatever has been observed of each. */
  public boolean isSameFile(Publication other) {
    return metadataLocation.equals(other.metadataLocation)
        && Arrays.equals(metadataJson, other.metadataJson);
  }

  public long deltaVersion() {
    return table.current().version();
  }

  /** The latest few, oldest first. */
  public List<TableEvent> events() {
    return table.source().events().stream()
        .map(
            event ->
                new TableEvent(
                    Instant.ofEpochSecond(event.timeMillis() / 1000).toString(),
                    event.deltaVersion(),
                    event.kind().text(),
                    event.reason()))
        .toList();
  }

  /** The stored file itself if that is the variant, and otherwise built on each call. */
  public byte[] metadataJson(MetadataVariant variant) {
    return variant.equals(MetadataVariant.stored(table))
        ? metadataJson
        : MetadataWriter.write(table, variant);
  }

  /** Parsed on each call. */
  public TableMetadata metadata() {
    return TableMetadataParser.fromJson(metadataLocation, new String(metadataJson, UTF_8));
  }

  /** An estimate of the heap that this holds, in bytes. The path index takes 8 for each file. */
  public long weight() {
    List<ManifestFile> known = seen.manifests();
    return 6L * metadataJson.length
        + 8 * table.current().count(SnapshotSummary.TOTAL_DATA_FILES_PROP)
        + 8 * table.current().count(SnapshotSummary.TOTAL_DELETE_FILES_PROP)
        + (known == null ? 0 : 800L * known.size());
  }
}
