package io.deltaberg.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations and sizes as people write them. Text that is neither gives an empty result. */
final class Units {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?) *([a-z]*) *");

  /** Far enough from overflow that callers can add and multiply. */
  private static final long LONGEST_MILLIS = Duration.ofDays(36_500).toMillis();

  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private static final Map<String, Long> BYTES =
      Map.ofEntries(
          Map.entry("", 1L),
          Map.entry("b", 1L),
          Map.entry("kb", 1_000L),
          Map.entry("mb", 1_000_000L),
          Map.entry("gb", 1_000_000_000L),
          Map.entry("tb", 1_000_000_000_000L),
          Map.entry("pb", 1_000_000_000_000_000L),
          Map.entry("kib", 1L << 10),
          Map.entry("mib", 1L << 20),
          Map.entry("gib", 1L << 30),
          Map.entry("tib", 1L << 40),
          Map.entry("pib", 1L << 50));

  private Units() {}

  /** Such as {@code 30s} or {@code 1h30m}. Case matters, because {@code 1M} could be a month. */
  static Optional<Duration> duration(String text) {
    if (text.equals("0")) {
      return Optional.of(Duration.ZERO);
    }
    Matcher part = AMOUNT.matcher(text);
    long total = 0;
    do {
      Optional<Long> millis = part.lookingAt() ? scale(part, MILLIS) : Optional.empty();
      if (millis.isEmpty() || millis.get() > LONGEST_MILLIS - total) {
        return Optional.empty();
      }
      total += millis.get();
      part.region(part.end(), text.length());
    } while (part.regionStart() < text.length());
    return Optional.of(Duration.ofMillis(total));
  }

  /** Such as {@code 100GB}, {@code 1.5GiB} or a number of bytes. */
  static Optional<Long> size(String text) {
    Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
    return amount.matches() ? scale(amount, BYTES) : Optional.empty();
  }

  private static Optional<Long> scale(Matcher amount, Map<String, Long> units) {
    return Optional.ofNullable(units.get(amount.group(2)))
        .map(unit -> new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit)))
        .filter(value -> value.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0)
        .map(value -> value.setScale(0, RoundingMode.CEILING).longValueExact());
  }
}
