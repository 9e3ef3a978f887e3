package io.deltaberg.datafile;

import io.deltaberg.parquet.ParquetValues;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * The hybrid Julian and Gregorian calendar of Spark 2, and of later versions in legacy mode.
 * Delta's reader converts such values so that they keep their written date; Iceberg's readers do
 * not.
 *
 * @param dates whether the file's dates and INT64 timestamps are in that calendar
 * @param int96 whether its INT96 timestamps are
 */
record LegacyCalendar(boolean dates, boolean int96, TimeZone zone) {
  static final long GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();

  /** Before this, Java's two time libraries also disagree about zones' offsets. */
  private static final long STANDARD_TIME_DAY = LocalDate.of(1900, 1, 1).toEpochDay();

  private static final long MILLIS_PER_DAY = 86_400_000;

  /**
   * @param fallback for files that do not say in which zone they were written
   */
  static LegacyCalendar of(Map<String, String> footer, ZoneId fallback) {
    String spark = footer.get("org.apache.spark.version");
    // Spark shifts by the zone that this older class makes of the session's name for it, when it
    // writes and when it reads. That class takes "GMT+8:00", and reads "+08:00" as GMT.
    String zone = footer.get("org.apache.spark.timeZone");
    return new LegacyCalendar(
        spark != null
            && (spark.compareTo("3.0.0") < 0
                || footer.containsKey("org.apache.spark.legacyDateTime")),
        spark != null
            && (spark.compareTo("3.1.0") < 0 || footer.containsKey("org.apache.spark.legacyINT96")),
        zone == null ? TimeZone.getTimeZone(fallback) : TimeZone.getTimeZone(zone));
  }

  /** The day or microsecond from which a column is the same in both calendars. */
  long firstSafeValue(PrimitiveType stored) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (logical instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation) {
      return dates ? GREGORIAN_DAY : Long.MIN_VALUE;
    }
    boolean legacy =
        stored.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96
            ? int96
            : dates
                && logical instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time
                && time.isAdjustedToUTC();
    return legacy ? firstSafeMicros() : Long.MIN_VALUE;
  }

  /** Timestamps from this one on are the same in both calendars. */
  long firstSafeMicros() {
    return zone.toZoneId().getRules().isFixedOffset()
        ? GREGORIAN_DAY * ParquetValues.MICROS_PER_DAY - zone.getRawOffset() * 1000L
        : STANDARD_TIME_DAY * ParquetValues.MICROS_PER_DAY;
  }

  static int rebaseDay(int day) {
    return day >= GREGORIAN_DAY
        ? day
        : (int)
            written(day * MILLIS_PER_DAY, TimeZone.getTimeZone(ZoneOffset.UTC))
                .toLocalDate()
                .toEpochDay();
  }

  long rebaseMicros(long micros) {
    if (micros >= STANDARD_TIME_DAY * ParquetValues.MICROS_PER_DAY) {
      return micros;
    }
    long seconds =
        written(Math.floorDiv(micros, 1000), zone).atZone(zone.toZoneId()).toEpochSecond();
    return seconds * 1_000_000 + Math.floorMod(micros, 1_000_000);
  }

  /**
   * What the hybrid calendar showed at an instant. February 29 of a Julian leap year rolls over.
   */
  private static LocalDateTime written(long millis, TimeZone zone) {
    GregorianCalendar hybrid = new GregorianCalendar(zone, Locale.ROOT);
    hybrid.setTimeInMillis(millis);
    int year = hybrid.get(Calendar.YEAR);
    return LocalDateTime.of(
            hybrid.get(Calendar.ERA) == GregorianCalendar.AD ? year : 1 - year,
            hybrid.get(Calendar.MONTH) + 1,
            1,
            hybrid.get(Calendar.HOUR_OF_DAY),
            hybrid.get(Calendar.MINUTE),
            hybrid.get(Calendar.SECOND))
        .plusDays(hybrid.get(Calendar.DAY_OF_MONTH) - 1L);
  }
}
