package io.deltaberg.cli.report;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words and figures for a terminal or a log. */
public final class Text {
  /** Controls, line separators, and the marks that reorder text on screen. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");

  private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB", "PB", "EB");

  private Text() {}

  /** Escapes whatever could forge another line or drive the terminal. */
  public static String oneLine(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group().equals("\n")
                        ? "\\n"
                        : "\\u%04x".formatted((int) match.group().charAt(0))));
  }

  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    double value = bytes / 1000.0;
    int unit = 0;
    for (; value >= 999.95; unit++) {
      value /= 1000;
    }
    return String.format(Locale.ROOT, "%.1f %s", value, UNITS.get(unit));
  }

  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Such as "3 tables: 1 refused, 2 served." */
  public static String tally(List<String> statuses) {
    if (statuses.isEmpty()) {
      return "No Delta tables were found.";
    }
    return statuses.stream()
        .collect(groupingBy(status -> status, TreeMap::new, counting()))
        .entrySet()
        .stream()
        .map(group -> number(group.getValue()) + " " + group.getKey())
        .collect(joining(", ", count(statuses.size(), "table") + ": ", "."));
  }

  /** Such as "1 table" or "3,000 tables". */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }
}
