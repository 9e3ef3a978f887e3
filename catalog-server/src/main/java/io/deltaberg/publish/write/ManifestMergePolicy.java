package io.deltaberg.publish.write;

import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.PathIndex;
import io.deltaberg.publish.plan.FileRemovals;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.ManifestFile;

/** Chooses small manifests to merge, so that many small commits do not slow readers down. */
final class ManifestMergePolicy {
  /** The manifests that a table of modest size may have. */
  private static final int ALLOWED = 32;

  /** Merged at a time. Taking only the smallest keeps an entry from being rewritten often. */
  private static final int BATCH = 12;

  private ManifestMergePolicy() {}

  /**
   * @param manifests all of one content
   */
  static List<ManifestFile> choose(
      List<ManifestFile> manifests,
      long version,
      int targetSize,
      PathIndex index,
      FileRemovals removals) {
    if (manifests.size() < ALLOWED) {
      return List.of();
    }
    long[] leaving = removals.hashesLeavingSoonAfter(version);
    // A manifest of this very version must keep its deleted entries, and one whose files will
    // soon be removed would only be rewritten again.
    List<ManifestFile> small =
        manifests.stream()
            .filter(manifest -> Manifests.liveFiles(manifest) < targetSize / 2)
            .filter(manifest -> manifest.length() < ManifestPacker.MAX_BYTES / 4)
            .filter(manifest -> manifest.sequenceNumber() <= version)
            .filter(manifest -> !index.mayHoldAny(manifest, leaving))
            .sorted(Comparator.comparingInt(Manifests::liveFiles))
            .toList();
    if (small.size() < BATCH) {
      return List.of();
    }
    int count = 0;
    for (long bytes = 0; count < Math.max(BATCH, small.size() - ALLOWED); count++) {
      bytes += small.get(count).length();
      if (bytes > ManifestPacker.MAX_BYTES) {
        break;
      }
    }
    return small.subList(0, count);
  }
}
