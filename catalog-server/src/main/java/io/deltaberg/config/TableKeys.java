package io.deltaberg.config;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.config.Scalars.Size;
import io.deltaberg.config.error.InvalidSettingException;
import io.deltaberg.readers.KnownReader;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table settings that one section of the file gives; those left out are inherited. */
record TableKeys(
    @Nullable List<Exclusion> excludeColumns,
    @Nullable Integer formatVersion,
    TableSettings.@Nullable Copy copy,
    @Nullable Size maxCopySize,
    @Nullable ZoneId partitionTimeZone,
    @Nullable Duration maxStaleness,
    @Nullable History history,
    @Nullable Duration gracePeriod,
    TableSettings.@Nullable UnservableColumns unservableColumns,
    @Nullable List<KnownReader> acceptMisreads) {

  TableKeys {
    if (formatVersion != null && formatVersion != 2 && formatVersion != 3) {
      throw new InvalidSettingException("format-version", "format-version must be 2 or 3");
    }
    if (gracePeriod != null && gracePeriod.toSeconds() < 1) {
      throw new InvalidSettingException("grace-period", "grace-period must be at least 1s");
    }
    for (KnownReader reader : requireNonNullElse(acceptMisreads, List.<KnownReader>of())) {
      InvalidSettingException.require(
          reader.loadsAs() == reader,
          "accept-misreads",
          "%s cannot be told from %s, so accept-misreads must name that one"
              .formatted(reader.id(), reader.loadsAs().id()));
    }
  }

  /** These keys as a warehouse or a namespace gives them to all of its tables. */
  TableSettings over(TableSettings inherited) {
    return over(inherited, excludeColumns);
  }

  private TableSettings over(TableSettings inherited, @Nullable List<Exclusion> exclusions) {
    return new TableSettings(
        requireNonNullElse(exclusions, inherited.columnExclusions()),
        formatVersion != null ? formatVersion : inherited.formatVersion(),
        requireNonNullElse(copy, inherited.copy()),
        maxCopySize != null ? maxCopySize.bytes() : inherited.maxCopySize(),
        partitionTimeZone != null ? partitionTimeZone.normalized() : inherited.partitionTimeZone(),
        requireNonNullElse(maxStaleness, inherited.maxStaleness()),
        history != null ? history.over(inherited.history()) : inherited.history(),
        requireNonNullElse(gracePeriod, inherited.gracePeriod()),
        requireNonNullElse(unservableColumns, inherited.unservableColumns()),
        requireNonNullElse(acceptMisreads, inherited.acceptMisreads()));
  }

  TableSettings forOneTable(TableSettings inherited) {
    return over(
        inherited,
        excludeColumns == null
            ? null
            : excludeColumns.stream().map(Exclusion::forOneTable).toList());
  }

  record History(@Nullable Integer backfill, @Nullable Integer keep, @Nullable Boolean merge) {
    History {
      if (backfill != null && backfill < 0) {
        throw new InvalidSettingException("backfill", "backfill must be 0 or more");
      }
      if (keep != null && keep < 1) {
        throw new InvalidSettingException("keep", "keep must be 1 or more");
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
