package io.deltaberg.config;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.config.Scalars.Size;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table settings that one section of the file gives; those left out are inherited. */
record TableKeys(
    @Nullable List<String> excludeColumns,
    @Nullable Integer formatVersion,
    TableSettings.@Nullable Copy copy,
    @Nullable Size maxCopySize,
    @Nullable ZoneId partitionTimeZone,
    @Nullable Duration maxStaleness,
    @Nullable History history,
    @Nullable Duration gracePeriod) {

  TableKeys {
    if (formatVersion != null && formatVersion != 2 && formatVersion != 3) {
      throw new IllegalArgumentException("format-version must be 2 or 3");
    }
    if (gracePeriod != null && gracePeriod.toSeconds() < 1) {
      throw new IllegalArgumentException("grace-period must be at least 1s");
    }
  }

  TableSettings over(TableSettings inherited) {
    return new TableSettings(
        requireNonNullElse(excludeColumns, inherited.excludeColumns()),
        formatVersion != null ? formatVersion : inherited.formatVersion(),
        requireNonNullElse(copy, inherited.copy()),
        maxCopySize != null ? maxCopySize.bytes() : inherited.maxCopySize(),
        requireNonNullElse(partitionTimeZone, inherited.partitionTimeZone()).normalized(),
        requireNonNullElse(maxStaleness, inherited.maxStaleness()),
        history != null ? history.over(inherited.history()) : inherited.history(),
        requireNonNullElse(gracePeriod, inherited.gracePeriod()));
  }

  record History(@Nullable Integer backfill, @Nullable Integer keep, @Nullable Boolean merge) {
    History {
      if (backfill != null && backfill < 0) {
        throw new IllegalArgumentException("backfill must be 0 or more");
      }
      if (keep != null && keep < 1) {
        throw new IllegalArgumentException("keep must be 1 or more");
      }
    }

    TableSettings.History over(TableSettings.History inherited) {
      return new TableSettings.History(
          requireNonNullElse(backfill, inherited.backfill()),
          requireNonNullElse(keep, inherited.keep()),
          requireNonNullElse(merge, inherited.merge()));
    }
  }
}
