package io.deltaberg.publish.format;

import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;

/**
 * The content of a metadata file.
 *
 * @param snapshots oldest first, and never empty
 * @param specs bound to the newest schema
 */
public record PublishedMetadata(
    String uuid,
    String location,
    int formatVersion,
    long updatedMillis,
    List<Schema> schemas,
    Map<Integer, PartitionSpec> specs,
    int defaultSpecId,
    int lastColumnId,
    String nameMapping,
    List<SnapshotRecord> snapshots,
    PublicationState source) {

  public SnapshotRecord current() {
    return snapshots.get(snapshots.size() - 1);
  }

  public Schema schema() {
    return schemas.stream()
        .filter(schema -> schema.schemaId() == current().schemaId())
        .findFirst()
        .orElseThrow();
  }

  /** The traits that some snapshot still has. */
  public SortedMap<Trait, TraitExtent> traits() {
    SortedMap<Trait, TraitExtent> offered = new TreeMap<>(source.traits());
    offered.values().removeIf(extent -> extent.goneAt() <= snapshots.get(0).version());
    return offered;
  }

  public long nextRowId() {
    return current().firstRowId() + current().addedRows();
  }

  /** With these events after its own. Only the latest few are kept. */
  public PublishedMetadata withEvents(List<PublicationEvent> later) {
    return new PublishedMetadata(
        uuid,
        location,
        formatVersion,
        updatedMillis,
        schemas,
        specs,
        defaultSpecId,
        lastColumnId,
        nameMapping,
        snapshots,
        source.withEvents(later));
  }

  /**
   * Without the oldest snapshots, and the schemas that only they had. The schema with the highest
   * id stays, because manifests may name that id, and it must not be given to another schema.
   */
  public PublishedMetadata expireBefore(int index, long nowMillis) {
    List<SnapshotRecord> kept = List.copyOf(snapshots.subList(index, snapshots.size()));
    Set<Integer> used = kept.stream().map(SnapshotRecord::schemaId).collect(Collectors.toSet());
    int highest = schemas.stream().mapToInt(Schema::schemaId).max().orElseThrow();
    return new PublishedMetadata(
        uuid,
        location,
        formatVersion,
        Math.max(nowMillis, current().timestampMillis()),
        schemas.stream()
            .filter(schema -> used.contains(schema.schemaId()) || schema.schemaId() == highest)
            .toList(),
        specs,
        defaultSpecId,
        lastColumnId,
        nameMapping,
        kept,
        source);
  }
}
