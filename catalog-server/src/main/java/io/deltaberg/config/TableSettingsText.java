package io.deltaberg.config;

import java.time.Duration;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a table's settings with the keys and values that the settings file would have. */
public final class TableSettingsText {
  private TableSettingsText() {}

  /** A key that is not set, or has no limit, has the value null. */
  public static Map<String, @Nullable Object> of(TableSettings settings) {
    ZoneId zone = settings.partitionTimeZone();
    Map<String, @Nullable Object> keys = new LinkedHashMap<>();
    keys.put("exclude-columns", settings.excludeColumns());
    keys.put("format-version", settings.formatVersion());
    keys.put("copy", Scalars.text(settings.copy()));
    keys.put(
        "max-copy-size",
        settings.maxCopySize() == Long.MAX_VALUE ? null : settings.maxCopySize() + "B");
    keys.put("partition-time-zone", zone == null ? null : zone.getId());
    keys.put("max-staleness", text(settings.maxStaleness()));
    keys.put("history", settings.history());
    keys.put("grace-period", text(settings.gracePeriod()));
    keys.put("unservable-columns", Scalars.text(settings.unservableColumns()));
    keys.put("accept-misreads", settings.acceptMisreads().stream().map(Scalars::text).toList());
    return keys;
  }

  private static String text(Duration duration) {
    return duration.toMillisPart() == 0
        ? duration.toString().substring("PT".length()).toLowerCase(Locale.ROOT)
        : duration.toMillis() + "ms";
  }
}
