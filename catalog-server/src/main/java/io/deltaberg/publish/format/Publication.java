package io.deltaberg.publish.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.storage.FileInfo;
import java.util.List;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** One stored {@code v<N>.metadata.json}, with what was learnt in making or reading it. */
public final class Publication {
  private final long number;
  private final String metadataLocation;
  private final byte[] json;
  private final PublishedMetadata table;

  /** The log's file for the current version, as last seen to match the fingerprint. */
  public volatile @Nullable FileInfo anchor;

  /** Where the next commit will appear. Kept so that a warm load builds no string. */
  public final String nextCommit;

  /** The current snapshot's, once read. */
  public volatile @Nullable List<ManifestFile> manifests;

  /** The store's tag for the metadata file, as last seen to have these bytes. */
  volatile String storedTag = "";

  public volatile PathIndex index = new PathIndex();

  /** Digests of our folder when it was last found intact, and last cleaned, to skip the work. */
  public volatile String audited = "";

  public volatile String cleaned = "";

  Publication(long number, String metadataLocation, byte[] json, PublishedMetadata table) {
    this.number = number;
    this.metadataLocation = metadataLocation;
    this.json = json;
    this.table = table;
    this.nextCommit = DeltaLog.commitLocation(table.location(), deltaVersion() + 1);
  }

  public String metadataLocation() {
    return metadataLocation;
  }

  public long deltaVersion() {
    return table.current().version();
  }

  /** The file's bytes: compact UTF-8 JSON. Callers must not change them. */
  public byte[] metadataJson() {
    return json;
  }

  /** The same with only the snapshots that a branch or tag names. Built on each call. */
  public byte[] refsOnlyJson() {
    return MetadataWriter.writeRefsOnly(table);
  }

  /** Parsed on each call. */
  public TableMetadata metadata() {
    return TableMetadataParser.fromJson(metadataLocation, new String(json, UTF_8));
  }

  /** An estimate of the heap that this holds, in bytes. The path index takes 8 for each file. */
  public long weight() {
    List<ManifestFile> known = manifests;
    return 6L * json.length
        + 8 * table.current().count(SnapshotSummary.TOTAL_DATA_FILES_PROP)
        + 8 * table.current().count(SnapshotSummary.TOTAL_DELETE_FILES_PROP)
        + (known == null ? 0 : 800L * known.size());
  }

  public long number() {
    return number;
  }

  public PublishedMetadata table() {
    return table;
  }
}
