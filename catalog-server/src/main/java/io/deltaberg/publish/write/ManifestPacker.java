package io.deltaberg.publish.write;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.plan.FileRemovals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Comparators;

/**
 * Divides entries among manifests. Those that stay are clustered by partition, so that readers
 * prune well. Those that a version in hand removes are set apart, so that the rest are written
 * once.
 */
final class ManifestPacker {
  /** Below this, rewriting a manifest costs less than having another. */
  private static final int SMALLEST_SPLIT = 64;

  /** Stored bytes of the manifests that one rewrite or merge reads. */
  static final int MAX_BYTES = 3 << 20;

  private static final int MIN_SIZE = 8;
  private static final int SAMPLE = 64;

  /** The log's statistics are about this many times their size in a manifest. */
  private static final int COMPRESSION = 3;

  private ManifestPacker() {}

  /**
   * Entries in a manifest: few, so that a removal rewrites little, unless the list gets long. Fewer
   * still if they have statistics on very many columns.
   */
  static int targetSize(List<ManifestFile> published, List<LogDiff> changes) {
    long files =
        published.stream().mapToLong(Manifests::liveFiles).sum()
            + changes.stream().mapToLong(change -> change.files().size()).sum();
    long byCount = Math.max(1000, Math.min(4000, files / 256));
    long byBytes = MAX_BYTES / Math.max(1, entryBytes(published, changes));
    return (int) Math.max(MIN_SIZE, Math.min(byCount, byBytes));
  }

  /** Of one stored entry, going by the largest addition, or else by the fullest manifest. */
  private static long entryBytes(List<ManifestFile> published, List<LogDiff> changes) {
    List<AddFile> adds =
        changes.stream()
            .map(LogDiff::adds)
            .max(Comparator.comparingInt(List::size))
            .orElse(List.of());
    if (adds.isEmpty()) {
      return published.stream()
          .max(Comparator.comparingInt(Manifests::liveFiles))
          .map(fullest -> fullest.length() / Math.max(1, Manifests.liveFiles(fullest)))
          .orElse(0L);
    }
    int sample = Math.min(SAMPLE, adds.size());
    return LongStream.range(0, sample)
            .map(i -> adds.get((int) (i * adds.size() / sample)).stats().get().length)
            .sum()
        / sample
        / COMPRESSION;
  }

  static <T> List<List<T>> pack(
      List<T> entries,
      int size,
      PartitionSpec spec,
      Function<T, StructLike> partition,
      ToLongFunction<T> removedAt) {
    if (entries.size() <= Math.min(SMALLEST_SPLIT, size)) {
      return entries.isEmpty() ? List.of() : List.of(entries);
    }
    Map<StructLike, List<T>> staying = new TreeMap<>(Comparators.forType(spec.partitionType()));
    Map<Long, List<T>> leaving = new TreeMap<>();
    for (T entry : entries) {
      long leaves = removedAt.applyAsLong(entry);
      (leaves == FileRemovals.NEVER
              ? staying.computeIfAbsent(partition.apply(entry), key -> new ArrayList<>())
              : leaving.computeIfAbsent(leaves, key -> new ArrayList<>()))
          .add(entry);
    }
    List<List<T>> manifests = fill(staying.values(), size / 2, size);
    manifests.addAll(fill(leaving.values(), SMALLEST_SPLIT, size));
    return manifests;
  }

  /** Starts a new manifest between two groups once the next would take it past twice enough. */
  private static <T> List<List<T>> fill(Collection<List<T>> groups, int enough, int size) {
    List<List<T>> manifests = new ArrayList<>();
    List<T> open = new ArrayList<>();
    for (List<T> group : groups) {
      if (open.size() >= enough && open.size() + group.size() > 2 * enough) {
        split(open, size, manifests);
        open = new ArrayList<>();
      }
      open.addAll(group);
    }
    split(open, size, manifests);
    return manifests;
  }

  private static <T> void split(List<T> entries, int size, List<List<T>> into) {
    long parts = (entries.size() + size - 1L) / size;
    for (long part = 0; part < parts; part++) {
      into.add(
          entries.subList(
              (int) (entries.size() * part / parts), (int) (entries.size() * (part + 1) / parts)));
    }
  }
}
