package io.deltaberg.publish.write;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.PathIndex;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.values.PartitionValues;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;

/** Finds the manifests that hold the files that a change names. */
record ManifestSearch(Manifests files, PathIndex index) {

  /**
   * After a restart the index is empty. It is then filled from the manifests whose partition range
   * fits, and from all only if a removed file is not among those: a remove need not give its
   * partition.
   */
  List<ManifestFile> holding(
      List<ManifestFile> manifests,
      LogDiff change,
      PartitionSpec spec,
      PartitionValues partitions) {
    if (change.isComplete() || manifests.isEmpty()) {
      return manifests;
    }
    Collection<FileAction> actions = change.files().values();
    if (!manifests.stream().allMatch(index::knows)) {
      Predicate<ManifestFile> fits = fits(actions, spec, partitions);
      learn(manifests.stream().filter(fits).toList());
      boolean allFound =
          actions.stream()
              .filter(RemoveFile.class::isInstance)
              .map(remove -> PathIndex.hashes(Stream.of(remove.path())))
              .allMatch(
                  hash ->
                      manifests.stream()
                          .anyMatch(
                              m ->
                                  m.content() == ManifestContent.DATA
                                      && index.mayHoldAny(m, hash)));
      if (!allFound) {
        learn(manifests);
      }
    }
    long[] wanted = PathIndex.hashes(actions.stream().map(FileAction::path));
    return manifests.stream().filter(manifest -> index.mayHoldAny(manifest, wanted)).toList();
  }

  private void learn(List<ManifestFile> manifests) {
    Parallel.forEach(
        manifests.stream().filter(manifest -> !index.knows(manifest)).toList(),
        Parallel.MIXED,
        manifest ->
            index.put(manifest, files.readWithoutStatistics(manifest).stream().map(files::path)));
  }

  /** By the first partition column, which is the one that manifests are clustered by. */
  private static Predicate<ManifestFile> fits(
      Collection<FileAction> actions, PartitionSpec spec, PartitionValues partitions) {
    if (spec.isUnpartitioned()) {
      return manifest -> true;
    }
    Type.PrimitiveType type = spec.partitionType().fields().get(0).type().asPrimitiveType();
    NavigableSet<Object> values = new TreeSet<>(Comparators.forType(type));
    for (FileAction action : actions) {
      Object value;
      try {
        value = partitions.of(action.partitionValues()).get(0, Object.class);
      } catch (UnservableException removedUnderAnotherLayout) {
        return manifest -> true;
      }
      if (value != null) {
        values.add(value);
      }
    }
    return manifest -> {
      if (manifest.content() != ManifestContent.DATA
          || manifest.partitionSpecId() != spec.specId()) {
        return true;
      }
      ManifestFile.PartitionFieldSummary range = manifest.partitions().get(0);
      return range.containsNull()
          || !Boolean.FALSE.equals(range.containsNaN())
          || !values
              .subSet(
                  Conversions.fromByteBuffer(type, range.lowerBound()),
                  true,
                  Conversions.fromByteBuffer(type, range.upperBound()),
                  true)
              .isEmpty();
    };
  }
}
