package io.deltaberg.config;

import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings in force for one table, after the warehouse's have been filled in.
 *
 * @param columnExclusions logical names; nested ones are joined with dots
 * @param formatVersion 2 or 3, or null to keep the published version
 * @param maxCopySize bytes of live data files that may be served from repaired copies
 * @param partitionTimeZone of timestamp partition values that name none; null if it is not known
 */
public record TableSettings(
    List<Exclusion> columnExclusions,
    @Nullable Integer formatVersion,
    Copy copy,
    long maxCopySize,
    @Nullable ZoneId partitionTimeZone,
    Duration maxStaleness,
    History history,
    Duration gracePeriod) {

  public static final TableSettings DEFAULTS =
      new TableSettings(
          List.of(),
          null,
          Copy.NEVER,
          Long.MAX_VALUE,
          null,
          Duration.ZERO,
          new History(100, 1000, false),
          Duration.ofHours(24));

  public TableSettings {
    columnExclusions = List.copyOf(columnExclusions);
  }

  public List<String> excludeColumns() {
    return columnExclusions.stream().map(Exclusion::text).toList();
  }

  /** Whether the two differ at most in which lines of the settings file they came from. */
  public boolean translatesLike(TableSettings other) {
    return excludeColumns().equals(other.excludeColumns())
        && withoutExclusions().equals(other.withoutExclusions());
  }

  private TableSettings withoutExclusions() {
    return new TableSettings(
        List.of(),
        formatVersion,
        copy,
        maxCopySize,
        partitionTimeZone,
        maxStaleness,
        history,
        gracePeriod);
  }

  /** These settings, with another zone if one is given. */
  public TableSettings withPartitionTimeZone(@Nullable ZoneId zone) {
    return zone == null
        ? this
        : new TableSettings(
            columnExclusions,
            formatVersion,
            copy,
            maxCopySize,
            zone.normalized(),
            maxStaleness,
            history,
            gracePeriod);
  }

  /** Which data files are served from repaired copies. */
  public enum Copy {
    NEVER,
    WHEN_NEEDED,
    FOR_FIELD_IDS
  }

  /**
   * How much of Delta's history is offered.
   *
   * @param backfill versions before the latest that a first load offers; 0 or more
   * @param keep snapshots retained; 1 or more
   * @param merge whether all commits between two loads become one snapshot
   */
  public record History(int backfill, int keep, boolean merge) {}
}
