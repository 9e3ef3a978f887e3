package io.deltaberg.translate.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads the text of one partition value as Delta's Spark reader does, which casts it to the
 * column's type. That allows many more spellings than the protocol lists.
 */
final class PartitionText {
  /** Spark casts these to NULL in any type but text, and their writers mean just that. */
  private static final Set<String> NULLS = Set.of("", "null", "__hive_default_partition__");

  private static final Pattern WHOLE = Pattern.compile("([+-]?\\d+)(?:\\.\\d*)?");

  /** Whatever follows the day after a space or a T is ignored. */
  private static final Pattern DATE =
      Pattern.compile("(?s)([+-]?\\d{4,7})(?:-(\\d\\d?)(?:-(\\d\\d?)(?:[ T].*)?)?)?");

  /** Any part may be the last. A zone may follow the seconds, or the minutes as in ISO 8601. */
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "([+-]?\\d{4,6})(?:-(\\d\\d?)(?:-(\\d\\d?)(?:[ T](\\d\\d?)(?::(\\d\\d?)"
              + "(?::(\\d\\d?)(?:\\.(\\d*))?)?(?<zone>[^\\d:.].*)?)?)?)?)?");

  private PartitionText() {}

  /**
   * The value in Iceberg's internal form, or null for NULL.
   *
   * @param zone for a timestamp that names none
   * @throws IllegalArgumentException if the text is no value of the type; a number or time that is
   *     out of range may also give an ArithmeticException or a DateTimeException
   */
  static @Nullable Object parse(Type type, String text, ZoneId zone) {
    Type.TypeID id = type.typeId();
    String trimmed = text.trim();
    String lower = trimmed.toLowerCase(Locale.ROOT);
    if (id != Type.TypeID.STRING && id != Type.TypeID.BINARY && NULLS.contains(lower)) {
      return null;
    }
    return switch (id) {
      case STRING -> text;
      case BINARY -> ByteBuffer.wrap(text.getBytes(UTF_8));
      case BOOLEAN -> bool(lower);
      case INTEGER -> Integer.valueOf(match(WHOLE, trimmed).group(1));
      case LONG -> Long.valueOf(match(WHOLE, trimmed).group(1));
      case FLOAT -> Float.valueOf(javaFloat(lower));
      case DOUBLE -> Double.valueOf(javaFloat(lower));
      case DECIMAL -> decimal((Types.DecimalType) type, trimmed);
      case DATE -> Integer.valueOf(Math.toIntExact(date(match(DATE, trimmed)).toEpochDay()));
      case TIMESTAMP -> Long.valueOf(timestamp((Types.TimestampType) type, trimmed, zone));
      default -> throw new IllegalArgumentException("Not a partition type: " + type);
    };
  }

  /** Whether the text is a timestamp that names no zone. */
  static boolean lacksZone(String text) {
    Matcher parts = TIMESTAMP.matcher(text.trim());
    return parts.matches() && parts.group("zone") == null;
  }

  private static Boolean bool(String lower) {
    return switch (lower) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new IllegalArgumentException("Not a boolean: " + lower);
    };
  }

  private static String javaFloat(String lower) {
    return lower.replaceFirst("inf(inity)?$", "Infinity").replaceFirst("nan$", "NaN");
  }

  private static BigDecimal decimal(Types.DecimalType type, String text) {
    BigDecimal value = new BigDecimal(text);
    // Checked before rounding too, which would otherwise expand an exponent of any size.
    if (Math.abs(value.scale()) < 1000) {
      value = value.setScale(type.scale(), RoundingMode.HALF_UP);
    }
    if (value.scale() != type.scale() || value.precision() > type.precision()) {
      throw new IllegalArgumentException("Out of range: " + text);
    }
    return value;
  }

  private static LocalDate date(Matcher parts) {
    return LocalDate.of(number(parts, 1, 0), number(parts, 2, 1), number(parts, 3, 1));
  }

  /** A column without a time zone takes the time as written, whatever zone follows it. */
  private static long timestamp(Types.TimestampType type, String text, ZoneId otherwise) {
    Matcher parts = match(TIMESTAMP, text);
    LocalTime second = LocalTime.of(number(parts, 4, 0), number(parts, 5, 0), number(parts, 6, 0));
    String micros = (requireNonNullElse(parts.group(7), "") + "000000").substring(0, 6);
    TimeText time =
        new TimeText(
            date(parts), second.toSecondOfDay() * 1_000_000L + Long.parseLong(micros), null);
    ZoneId zone = parts.group("zone") == null ? otherwise : zone(parts.group("zone").trim());
    return type.shouldAdjustToUTC() ? time.instantMicros(zone) : time.localMicros();
  }

  /** Spark also takes hours and minutes of one digit in an offset, and Java's short names. */
  private static ZoneId zone(String name) {
    String padded =
        name.replaceFirst("([+-])(\\d):", "$10$2:").replaceFirst("([+-]\\d\\d):(\\d)$", "$1:0$2");
    return ZoneId.of(padded, ZoneId.SHORT_IDS);
  }

  private static int number(Matcher parts, int group, int absent) {
    return parts.group(group) == null ? absent : Integer.parseInt(parts.group(group));
  }

  private static Matcher match(Pattern form, String text) {
    Matcher parts = form.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Not in a known form: " + text);
    }
    return parts;
  }
}
