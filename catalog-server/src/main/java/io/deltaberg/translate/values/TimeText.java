package io.deltaberg.translate.values;

import io.deltaberg.parquet.ParquetValues;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A date or timestamp as Delta writers spell it in statistics: {@code 2024-01-31}, then optionally
 * a space or {@code T} and {@code 23:59[:59[.123456]]}, then optionally {@code Z} or an offset.
 *
 * <p>A large table has millions of these, and {@code DateTimeFormatter} is ten times slower.
 */
record TimeText(LocalDate date, long microsOfDay, @Nullable ZoneOffset offset) {
  /**
   * @throws DateTimeException if the text is not in that form
   */
  static TimeText parse(String text) {
    int yearEnd = text.indexOf('-', 1);
    boolean signed = text.startsWith("-") || text.startsWith("+");
    int year = digits(text, signed ? 1 : 0, yearEnd);
    LocalDate date =
        LocalDate.of(
            text.startsWith("-") ? -year : year,
            pair(text, yearEnd, '-'),
            pair(text, yearEnd + 3, '-'));
    int at = yearEnd + 6;
    if (at == text.length()) {
      return new TimeText(date, 0, null);
    }
    int hour = pair(text, at, text.charAt(at) == ' ' ? ' ' : 'T');
    int minute = pair(text, at + 3, ':');
    at += 6;
    int second = 0;
    if (text.startsWith(":", at)) {
      second = pair(text, at, ':');
      at += 3;
    }
    long micros = LocalTime.of(hour, minute, second).toSecondOfDay() * 1_000_000L;
    if (text.startsWith(".", at)) {
      int place = 100_000;
      for (at++; at < text.length() && isDigit(text.charAt(at)); at++, place /= 10) {
        micros += (long) (text.charAt(at) - '0') * place;
      }
    }
    if (at == text.length()) {
      return new TimeText(date, micros, null);
    }
    boolean utc = at == text.length() - 1 && text.charAt(at) == 'Z';
    return new TimeText(date, micros, utc ? ZoneOffset.UTC : ZoneOffset.of(text.substring(at)));
  }

  /** Microseconds from the epoch on a clock with no zone. */
  long localMicros() {
    return Math.addExact(
        Math.multiplyExact(date.toEpochDay(), ParquetValues.MICROS_PER_DAY), microsOfDay);
  }

  /**
   * Microseconds from the epoch. Text with no offset is read in the given zone as Spark reads it: a
   * time that occurs twice is the earlier one, and one that is skipped moves on by the gap.
   */
  long instantMicros(ZoneId zone) {
    if (offset != null) {
      return localMicros() - offset.getTotalSeconds() * 1_000_000L;
    }
    long seconds =
        date.atTime(LocalTime.ofNanoOfDay(microsOfDay * 1000)).atZone(zone).toEpochSecond();
    return Math.multiplyExact(seconds, 1_000_000) + microsOfDay % 1_000_000;
  }

  private static int pair(String text, int at, char separator) {
    if (at >= text.length() || text.charAt(at) != separator) {
      throw malformed(text);
    }
    return digits(text, at + 1, at + 3);
  }

  private static int digits(String text, int start, int end) {
    if (end <= start || end > text.length() || end - start > 7) {
      throw malformed(text);
    }
    int value = 0;
    for (int i = start; i < end; i++) {
      if (!isDigit(text.charAt(i))) {
        throw malformed(text);
      }
      value = value * 10 + (text.charAt(i) - '0');
    }
    return value;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static DateTimeException malformed(String text) {
    return new DateTimeException("Not a date or timestamp: " + text);
  }
}
