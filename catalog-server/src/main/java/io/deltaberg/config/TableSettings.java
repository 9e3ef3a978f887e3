package io.deltaberg.config;

import io.deltaberg.readers.KnownReader;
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
 * @param acceptMisreads the readers that get the table even if they are known to misread it
 */
public record TableSettings(
    List<Exclusion> columnExclusions,
    @Nullable Integer formatVersion,
    Copy copy,
    long maxCopySize,
    @Nullable ZoneId partitionTimeZone,
    Duration maxStaleness,
    History history,
    Duration gracePeriod,
    UnservableColumns unservableColumns,
    List<KnownReader> acceptMisreads) {

  public static final TableSettings DEFAULTS =
      new TableSettings(
          List.of(),
          null,
          Copy.NEVER,
          Long.MAX_VALUE,
          null,
          Duration.ZERO,
          new History(100, 1000, false),
          Duration.ofHours(24),
          UnservableColumns.REFUSE,
          List.of());

  public TableSettings {
    columnExclusions = List.copyOf(columnExclusions);
    acceptMisreads = List.copyOf(acceptMisreads);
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
        gracePeriod,
        unservableColumns,
        acceptMisreads);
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
            gracePeriod,
            unservableColumns,
            acceptMisreads);
  }

  /** What becomes of a table that has a column that cannot be served exactly. */
  public enum UnservableColumns {
    REFUSE,
    EXCLUDE
  }

  /** Which data files are served from repaired copies. */
  public enum Copy {
    NEVER,
    WHEN_NEEDED,
    FOR_FIELD_IDS,
    PORTABLE;

    /** Whether every published file then has all field ids, so that none needs a name mapping. */
    public boolean givesAllIds() {
      return this == FOR_FIELD_IDS || this == PORTABLE;
    }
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
