package io.deltaberg.publish.facts;

import com.google.common.collect.Lists;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.table.TableSource;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotSummary;

/**
 * Merges a table's small segments of facts, and drops the facts of files that no snapshot has. When
 * neither is due, it costs one listing.
 */
public final class FactCompaction {
  private static final int MAX_SMALL_SEGMENTS = 16;

  private final TableSource table;
  private final Publication publication;
  private final FactStore store;
  private FactSegment merged = new FactSegment();

  public FactCompaction(TableSource table, Publication publication) {
    this.table = table;
    this.publication = publication;
    this.store = new FactStore(table, FactStore.Access.READ_WRITE);
  }

  public void run(long nowMillis) {
    List<FileInfo> segments = store.list();
    // Younger segments may hold the files of a translation that is still under way.
    long before = nowMillis - table.settings().gracePeriod().toMillis();
    List<FileInfo> old = segments.stream().filter(each -> each.modifiedMillis() < before).toList();
    long needed = filesInSnapshots();
    if (old.stream().mapToLong(OutputPaths::filesInSegment).sum() > needed + needed / 4) {
      keepPublished(old);
      return;
    }
    List<FileInfo> small = segments.stream().filter(FactCompaction::isSmall).toList();
    if (small.size() > MAX_SMALL_SEGMENTS) {
      rewrite(small, pathHash -> true);
    }
  }

  /** Leaves nothing about files that the publication lacks, since facts hold extreme values. */
  public void runAtOnce() {
    keepPublished(store.list());
  }

  private static boolean isSmall(FileInfo segment) {
    return OutputPaths.filesInSegment(segment) < FactStore.FULL_FILES / 2
        && segment.size() < FactStore.FULL_BYTES / 2;
  }

  /** A file that left and came back counts twice. */
  private long filesInSnapshots() {
    List<SnapshotRecord> snapshots = publication.table().snapshots();
    return snapshots.get(0).count(SnapshotSummary.TOTAL_DATA_FILES_PROP)
        + snapshots.stream()
            .skip(1)
            .mapToLong(snapshot -> snapshot.count(SnapshotSummary.ADDED_FILES_PROP))
            .sum();
  }

  private void keepPublished(List<FileInfo> segments) {
    long[] published = publishedPaths();
    // The newest facts of a path come first, and any others are dropped.
    BitSet seen = new BitSet();
    rewrite(
        segments,
        pathHash -> {
          int index = Arrays.binarySearch(published, pathHash);
          if (index < 0 || seen.get(index)) {
            return false;
          }
          seen.set(index);
          return true;
        });
  }

  /** Sorted hashes. Each file is in the oldest snapshot, or in a manifest that added it later. */
  private long[] publishedPaths() {
    Manifests manifests = Manifests.of(table, publication.table());
    List<SnapshotRecord> snapshots = publication.table().snapshots();
    Set<ManifestFile> sources = new HashSet<>(manifests.readLists(snapshots.subList(0, 1)));
    manifests.readLists(snapshots.subList(1, snapshots.size())).stream()
        .filter(ManifestFile::hasAddedFiles)
        .forEach(sources::add);
    sources.removeIf(manifest -> manifest.content() != ManifestContent.DATA);
    return table
        .parallel()
        .map(
            List.copyOf(sources),
            Parallel.MIXED,
            manifest ->
                manifests.readWithoutStatistics(manifest).stream()
                    .mapToLong(entry -> StoredFacts.hashOf(manifests.path(entry)))
                    .toArray())
        .stream()
        .flatMapToLong(Arrays::stream)
        .sorted()
        .toArray();
  }

  /** The old segments go only after the new ones are stored. */
  private void rewrite(List<FileInfo> segments, LongPredicate keep) {
    for (List<FileInfo> batch : Lists.partition(segments, MAX_SMALL_SEGMENTS)) {
      for (byte[] segment : table.parallel().map(batch, batch.size(), store::fetch)) {
        FactSegment.read(
            segment,
            store.layouts(),
            facts -> {
              if (keep.test(facts.pathHash())) {
                add(facts);
              }
            });
      }
    }
    store.write(merged);
    merged = new FactSegment();
    store.delete(segments);
  }

  private void add(StoredFacts facts) {
    merged.add(facts);
    if (merged.files() >= FactStore.FULL_FILES || merged.size() >= FactStore.FULL_BYTES) {
      store.write(merged);
      merged = new FactSegment();
    }
  }
}
