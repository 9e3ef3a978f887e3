package io.deltaberg.translate.values;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Turns a minimum or maximum from the log into a bound that is certain to hold, or into null.
 * Writers round, cut and approximate these, and a bound that is too tight loses rows.
 */
final class Bounds {
  enum Side {
    LOWER,
    UPPER
  }

  /** Writers pass decimals through a double, which holds this many digits for certain. */
  private static final int DOUBLE_DIGITS = 15;

  private static final int MAX_STRING_LENGTH = 64;

  /** Earlier values differ between the calendars that writers use. */
  private static final int FIRST_SAFE_YEAR = 1900;

  /** Until then some zones had offsets with seconds, which Spark leaves out of the text. */
  private static final int FIRST_YEAR_OF_WHOLE_MINUTES = 1973;

  private Bounds() {}

  /**
   * Reads the parser's current value, in Iceberg's internal form.
   *
   * @param wasFloat whether the column was once a float, so that the text may be a float's
   */
  static @Nullable Object of(Type type, boolean wasFloat, Side side, JsonParser json)
      throws IOException {
    JsonToken token = json.currentToken();
    boolean whole =
        token == JsonToken.VALUE_NUMBER_INT
            && json.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
    boolean text = token == JsonToken.VALUE_STRING;
    try {
      return switch (type.typeId()) {
        case BOOLEAN -> token.isBoolean() ? json.getBooleanValue() : null;
        case INTEGER -> whole ? Math.toIntExact(json.getLongValue()) : null;
        case LONG -> whole ? json.getLongValue() : null;
        case FLOAT ->
            token.isNumeric() && !json.isNaN()
                ? (float) widenZero(json.getFloatValue(), side)
                : null;
        case DOUBLE ->
            token.isNumeric() && !json.isNaN()
                ? ofDouble(json.getDoubleValue(), wasFloat, side)
                : null;
        case DECIMAL ->
            token.isNumeric() || text
                ? decimal((Types.DecimalType) type, json.getText(), side)
                : null;
        case STRING -> text ? string(json.getText(), side) : null;
        case DATE -> text ? date(json.getText()) : null;
        case TIMESTAMP -> text ? timestamp((Types.TimestampType) type, json.getText(), side) : null;
        default -> null;
      };
    } catch (NumberFormatException | ArithmeticException | DateTimeException unusable) {
      return null;
    }
  }

  /** Iceberg orders -0.0 before 0.0, and writers do not. */
  private static double widenZero(double value, Side side) {
    if (value != 0) {
      return value;
    }
    return side == Side.LOWER ? -0.0 : 0.0;
  }

  private static double ofDouble(double value, boolean wasFloat, Side side) {
    double asFloat = wasFloat && Float.isFinite((float) value) ? (float) value : value;
    return widenZero(
        side == Side.LOWER ? Math.min(value, asFloat) : Math.max(value, asFloat), side);
  }

  private static @Nullable BigDecimal decimal(Types.DecimalType type, String text, Side side) {
    BigDecimal value = new BigDecimal(text);
    long digits = (long) value.precision() - value.scale() + type.scale();
    if (value.scale() > 1000 || (value.signum() != 0 && digits > DOUBLE_DIGITS)) {
      return null;
    }
    BigDecimal bound =
        value.setScale(
            type.scale(), side == Side.LOWER ? RoundingMode.FLOOR : RoundingMode.CEILING);
    return bound.precision() > type.precision() ? null : bound;
  }

  /**
   * Any maximum may be a prefix, of a length that the writer's settings chose, perhaps with a high
   * character after it. So it is always rounded up to the next prefix.
   */
  static @Nullable String string(String value, Side side) {
    int end = 0;
    while (end < value.length() && end < MAX_STRING_LENGTH) {
      int point = value.codePointAt(end);
      // These stand where a writer cut through a character, or met bytes that are not UTF-8.
      if (point == 0xFFFD
          || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
        break;
      }
      end += Character.charCount(point);
    }
    if (side == Side.LOWER) {
      return value.substring(0, end);
    }
    while (end > 0) {
      int last = value.codePointBefore(end);
      end -= Character.charCount(last);
      if (last != 0x7F && last != Character.MAX_CODE_POINT) {
        int next = last + 1 == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : last + 1;
        return value.substring(0, end) + Character.toString(next);
      }
    }
    return null;
  }

  private static @Nullable Integer date(String text) {
    TimeText time = TimeText.parse(text);
    return time.date().getYear() < FIRST_SAFE_YEAR || time.microsOfDay() != 0
        ? null
        : Math.toIntExact(time.date().toEpochDay());
  }

  private static @Nullable Long timestamp(Types.TimestampType type, String text, Side side) {
    TimeText time = TimeText.parse(text);
    int year = time.date().getYear();
    ZoneOffset offset = time.offset();
    boolean utc = ZoneOffset.UTC.equals(offset);
    boolean zoneIsClear = type.shouldAdjustToUTC() ? offset != null : offset == null || utc;
    if (year < FIRST_SAFE_YEAR || !zoneIsClear) {
      return null;
    }
    long micros = offset == null ? time.localMicros() : time.instantMicros(offset);
    long doubt = offset != null && !utc && year < FIRST_YEAR_OF_WHOLE_MINUTES ? 60_000_000 : 0;
    // Writers cut timestamps to milliseconds.
    return side == Side.LOWER ? micros - doubt : Math.addExact(micros, doubt + 999);
  }
}
