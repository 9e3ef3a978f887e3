package io.deltaberg.config;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares names with what the settings say. The loose comparisons find the name that a mistyped
 * exclusion was meant for. They only ever decide that a table is refused, never what is served.
 */
public final class NamePatterns {
  /** Spaces of every kind, invisible characters, quotation marks and brackets. */
  private static final Pattern IGNORED =
      Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}\\p{Pi}\\p{Pf}\"'`\u201a\u201e\\[\\]]");

  private NamePatterns() {}

  /** {@code *} matches any text, and {@code ?} one character. */
  public static Pattern glob(String glob) {
    String regex =
        glob.codePoints()
            .mapToObj(
                c ->
                    switch (c) {
                      case '*' -> ".*";
                      case '?' -> ".";
                      default -> Pattern.quote(Character.toString(c));
                    })
            .collect(Collectors.joining());
    return Pattern.compile(regex, Pattern.DOTALL);
  }

  /** What is left of a name when case, spacing, quotes and Unicode form do not count. */
  public static String loose(String name) {
    String folded = name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    String composed = Normalizer.normalize(folded, Normalizer.Form.NFKC);
    return IGNORED.matcher(composed).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /**
   * The loose forms of an entry, whole and as the list that it may have been meant to be: YAML
   * reads {@code ssn, dob} without brackets as one text.
   */
  public static List<String> looseReadings(String entry) {
    String whole = loose(entry);
    return Stream.concat(Stream.of(whole), Arrays.stream(whole.split("[,;]", -1)))
        .filter(part -> !part.isEmpty())
        .distinct()
        .toList();
  }

  /** The loose forms of the words of an entry. */
  public static List<String> looseWords(String entry) {
    return Arrays.stream(entry.split("[\\s\\p{Z}]+", -1))
        .map(NamePatterns::loose)
        .filter(word -> !word.isEmpty() && !word.equals("-"))
        .toList();
  }
}
