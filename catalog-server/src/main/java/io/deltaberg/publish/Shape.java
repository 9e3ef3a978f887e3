package io.deltaberg.publish;

import static java.util.Objects.requireNonNull;

import io.deltaberg.config.TableSettings;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that decide what a publication's files say. */
record Shape(
    List<String> excludeColumns,
    @Nullable Integer formatVersion,
    TableSettings.Copy copy,
    String partitionTimeZone) {

  Shape {
    excludeColumns = excludeColumns.stream().sorted().distinct().toList();
    requireNonNull(copy);
  }

  static Shape of(TableSettings settings) {
    return new Shape(
        settings.excludeColumns(),
        settings.formatVersion(),
        settings.copy(),
        settings.partitionTimeZone().normalized().getId());
  }

  ZoneId zone() {
    return ZoneId.of(partitionTimeZone);
  }

  /** Whether a publication is one that these settings would have made. */
  boolean accepts(IcebergTable published) {
    Shape other = published.source().shape();
    return excludeColumns.equals(other.excludeColumns)
        && copy == other.copy
        && partitionTimeZone.equals(other.partitionTimeZone)
        && (formatVersion == null || formatVersion == published.formatVersion());
  }
}
