package io.deltaberg.publish;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Comparators;

/**
 * Divides entries among manifests. Those that stay are clustered by partition, so that readers
 * prune well. Those that a version in hand removes are set apart, so that the rest are written
 * once.
 */
final class Packing {
  /** Below this, rewriting a manifest costs less than having another. */
  private static final int SMALLEST_SPLIT = 64;

  private Packing() {}

  /** Entries in a manifest: few, so that a removal rewrites little, unless the list gets long. */
  static int targetSize(long liveFiles) {
    return (int) Math.max(1000, Math.min(4000, liveFiles / 256));
  }

  static <T> List<List<T>> pack(
      List<T> entries,
      int size,
      PartitionSpec spec,
      Function<T, StructLike> partition,
      ToLongFunction<T> fate) {
    if (entries.size() <= SMALLEST_SPLIT) {
      return entries.isEmpty() ? List.of() : List.of(entries);
    }
    Map<StructLike, List<T>> staying = new TreeMap<>(Comparators.forType(spec.partitionType()));
    Map<Long, List<T>> leaving = new TreeMap<>();
    for (T entry : entries) {
      long leaves = fate.applyAsLong(entry);
      (leaves == Fates.NEVER
              ? staying.computeIfAbsent(partition.apply(entry), key -> new ArrayList<>())
              : leaving.computeIfAbsent(leaves, key -> new ArrayList<>()))
          .add(entry);
    }
    List<List<T>> manifests = fill(staying.values(), size / 2, size);
    manifests.addAll(fill(leaving.values(), SMALLEST_SPLIT, size));
    return manifests;
  }

  /** Cuts between groups where it can: at the last chance, once a manifest has enough entries. */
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
