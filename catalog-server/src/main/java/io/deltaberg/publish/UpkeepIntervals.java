package io.deltaberg.publish;

import com.google.common.primitives.Longs;
import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.TableSource;
import java.time.Duration;

/**
 * How long a table may go between rechecks, and between clean-ups, in milliseconds. An object store
 * charges for each call, so there both grow while the table stays as it is. They follow from the
 * publication's own time, so every replica knows how long the others may take.
 */
public record UpkeepIntervals(long recheck, long cleanUp) {
  private static final long SHORTEST_RECHECK = Duration.ofMinutes(1).toMillis();
  private static final long SHORTEST_CLEAN_UP = Duration.ofSeconds(1).toMillis();
  private static final long LONGEST_USUAL_CLEAN_UP = Duration.ofHours(1).toMillis();
  private static final long LONGEST_CLEAN_UP = Duration.ofDays(7).toMillis();
  private static final int RECHECKS_PER_AGE = 10;

  /** For a table that has just changed, or of which nothing is known. */
  public static UpkeepIntervals usual(Duration gracePeriod) {
    return new UpkeepIntervals(
        SHORTEST_RECHECK,
        Longs.constrainToRange(
            gracePeriod.toMillis() / 4, SHORTEST_CLEAN_UP, LONGEST_USUAL_CLEAN_UP));
  }

  /**
   * @param cleanedAt when this replica last cleaned up with success, or 0
   */
  public static UpkeepIntervals of(
      TableSource table, Publication publication, long cleanedAt, long now) {
    Duration grace = table.settings().gracePeriod();
    UpkeepIntervals usual = usual(grace);
    if (Locations.isLocal(table.folder())) {
      return usual;
    }
    long publishedAt = publication.table().updatedMillis();
    long recheck =
        Math.max(usual.recheck, Math.min(usual.cleanUp, (now - publishedAt) / RECHECKS_PER_AGE));
    // Copies and snapshots fall due through Delta's own upkeep, which makes no commit.
    if (table.settings().copy() != TableSettings.Copy.NEVER
        || publication.seen().expiringSince() != null) {
      return new UpkeepIntervals(recheck, usual.cleanUp);
    }
    // The wait doubles, but one clean-up comes as soon as the earlier publications can all go.
    long age = cleanedAt - publishedAt;
    long wait =
        age < grace.toMillis() + usual.cleanUp
            ? Math.min(age, grace.toMillis() + usual.cleanUp - age)
            : age;
    return new UpkeepIntervals(
        recheck, Longs.constrainToRange(wait, usual.cleanUp, LONGEST_CLEAN_UP));
  }
}
