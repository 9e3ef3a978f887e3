package io.deltaberg.publish.format;

import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import java.util.Collections;
import java.util.Map;

/**
 * One of the forms in which a publication is sent to readers.
 *
 * @param refsOnly whether it has only the snapshots that a branch or tag names
 * @param vectorized whether it leaves Iceberg Java's vectorized reads on
 * @param spareSchema whether it has the {@link SpareSchema}
 * @param fromVersion the Delta version before which it has no snapshots
 */
public record MetadataVariant(
    boolean refsOnly, boolean vectorized, boolean spareSchema, long fromVersion) {
  /**
   * The form for one reader. It lacks the snapshots that the reader would misread.
   *
   * @param traits those of the table's snapshots
   * @throws IllegalArgumentException if the reader would misread the newest snapshot
   */
  public static MetadataVariant of(
      Map<Trait, TraitExtent> traits, ReaderProfile reader, boolean refsOnly) {
    long fromVersion = reader.misreadsBefore(traits);
    if (fromVersion == TraitExtent.CURRENT) {
      throw new IllegalArgumentException("No snapshot is fit for " + reader.reader());
    }
    return new MetadataVariant(
        refsOnly,
        reader.mayVectorize(traits.keySet()),
        !Collections.disjoint(reader.needsSpareSchema(), traits.keySet()),
        fromVersion);
  }

  static MetadataVariant stored(PublishedMetadata table) {
    return of(table.traits(), ReaderProfile.UNKNOWN, /* refsOnly= */ false);
  }
}
