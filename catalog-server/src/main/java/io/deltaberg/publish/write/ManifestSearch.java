package io.deltaberg.publish.write;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.PathIndex;
import java.util.List;
import org.apache.iceberg.ManifestFile;

/** Finds the manifests that hold the files that a change names. */
record ManifestSearch(Manifests files, PathIndex index) {

  /**
   * After a restart the index is empty, and is filled from all manifests. Partition ranges cannot
   * narrow the search, because a file may be added again with other partition values.
   */
  List<ManifestFile> holding(List<ManifestFile> manifests, LogDiff change) {
    if (change.isComplete()) {
      return manifests;
    }
    if (manifests.isEmpty() || change.files().isEmpty()) {
      return List.of();
    }
    files
        .parallel()
        .forEach(
            manifests.stream().filter(manifest -> !index.knows(manifest)).toList(),
            Parallel.MIXED,
            manifest ->
                index.put(
                    manifest, files.readWithoutStatistics(manifest).stream().map(files::path)));
    long[] wanted = PathIndex.hashes(change.files().values().stream().map(FileAction::path));
    return manifests.stream().filter(manifest -> index.mayHoldAny(manifest, wanted)).toList();
  }
}
