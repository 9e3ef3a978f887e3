package io.deltaberg.publish.format;

import static java.util.Objects.requireNonNull;

import io.deltaberg.config.TableSettings;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The settings that decide what a publication's files say. */
public record TranslationSettings(
    List<String> excludeColumns,
    @Nullable Integer formatVersion,
    TableSettings.Copy copy,
    @Nullable String partitionTimeZone,
    TableSettings.UnservableColumns unservableColumns) {

  public TranslationSettings {
    excludeColumns = excludeColumns.stream().sorted().distinct().toList();
    requireNonNull(copy);
  }

  public static TranslationSettings of(TableSettings settings) {
    return new TranslationSettings(
        settings.excludeColumns(),
        settings.formatVersion(),
        settings.copy(),
        settings.partitionTimeZone() == null
            ? null
            : settings.partitionTimeZone().normalized().getId(),
        settings.unservableColumns());
  }

  /**
   * With no setting, planning lets through only those partition values that are known to be UTC.
   */
  public ZoneId zone() {
    return partitionTimeZone == null ? ZoneOffset.UTC : ZoneId.of(partitionTimeZone);
  }

  /** Whether a publication is one that these settings would have made. */
  public boolean accepts(PublishedMetadata published) {
    TranslationSettings other = published.source().settings();
    return excludeColumns.equals(other.excludeColumns)
        && (unservableColumns == TableSettings.UnservableColumns.EXCLUDE
            || published.source().leftOut().isEmpty())
        && copy == other.copy
        && Objects.equals(partitionTimeZone, other.partitionTimeZone)
        && (formatVersion == null || formatVersion == published.formatVersion());
  }
}
