package io.deltaberg.datafile;

import io.deltaberg.parquet.ParquetValues;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DecimalUtil;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * How to store one Parquet column so that Iceberg readers get the values that Delta's reader does.
 *
 * @param convert on Parquet's own forms: Integer, Long, Float, Double and Binary
 */
public record ValueRepair(PrimitiveType type, UnaryOperator<Object> convert) {

  /** Whether Iceberg readers, and their filters, take the column as it is stored. */
  static boolean isReadAsIs(PrimitiveType stored, Type wanted) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    return switch (wanted.typeId()) {
      case BOOLEAN -> physical == PrimitiveTypeName.BOOLEAN;
      case INTEGER ->
          isInteger(stored) && physical == PrimitiveTypeName.INT32 && !isUnsigned(stored);
      case LONG -> isInteger(stored) && !isUnsigned(stored);
      case FLOAT -> physical == PrimitiveTypeName.FLOAT;
      case DOUBLE -> physical == PrimitiveTypeName.FLOAT || physical == PrimitiveTypeName.DOUBLE;
      case DECIMAL ->
          logical instanceof DecimalLogicalTypeAnnotation decimal
              && decimal.getScale() == ((Types.DecimalType) wanted).scale();
      case DATE -> logical instanceof DateLogicalTypeAnnotation;
      case TIMESTAMP ->
          physical == PrimitiveTypeName.INT96
              || (logical instanceof TimestampLogicalTypeAnnotation timestamp
                  && timestamp.getUnit() == TimeUnit.MICROS);
      case STRING -> physical == PrimitiveTypeName.BINARY && logical != null && isBytes(stored);
      case BINARY -> logical == null && isBytes(stored);
      default -> false;
    };
  }

  /**
   * Null if the stored values are not of a type that Delta reads as the wanted one.
   *
   * @param calendar null unless the values are to be rebased
   */
  static @Nullable ValueRepair of(
      PrimitiveType stored, Type wanted, @Nullable LegacyCalendar calendar) {
    UnaryOperator<Object> convert =
        stored.getLogicalTypeAnnotation()
                instanceof LogicalTypeAnnotation.UnknownLogicalTypeAnnotation
            ? UnaryOperator.identity()
            : conversion(stored, wanted, calendar);
    return convert == null || !wanted.isPrimitiveType()
        ? null
        : new ValueRepair(plainType(stored, wanted), convert);
  }

  private static @Nullable UnaryOperator<Object> conversion(
      PrimitiveType stored, Type wanted, @Nullable LegacyCalendar calendar) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    boolean date = logical instanceof DateLogicalTypeAnnotation;
    ToIntFunction<Object> day =
        value -> calendar == null ? (Integer) value : LegacyCalendar.rebaseDay((Integer) value);
    Function<Object, BigDecimal> number = number(stored);
    return switch (wanted.typeId()) {
      case LONG ->
          isInteger(stored) && number != null ? v -> number.apply(v).longValueExact() : null;
      case DOUBLE ->
          isInteger(stored) && number != null ? v -> number.apply(v).doubleValue() : null;
      case DECIMAL ->
          number == null ? null : v -> fixed((Types.DecimalType) wanted, number.apply(v));
      case DATE -> date ? day::applyAsInt : null;
      case STRING, BINARY -> isBytes(stored) ? UnaryOperator.identity() : null;
      case TIMESTAMP ->
          date
              ? v -> Math.multiplyExact((long) day.applyAsInt(v), ParquetValues.MICROS_PER_DAY)
              : timestamp(stored, calendar);
      default -> null;
    };
  }

  private static @Nullable UnaryOperator<Object> timestamp(
      PrimitiveType stored, @Nullable LegacyCalendar calendar) {
    ToLongFunction<Object> micros = micros(stored);
    if (micros == null) {
      return null;
    }
    return calendar == null
        ? micros::applyAsLong
        : v -> calendar.rebaseMicros(micros.applyAsLong(v));
  }

  /** Null unless the column holds timestamps. */
  static @Nullable ToLongFunction<Object> micros(PrimitiveType stored) {
    if (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp) {
      return value -> ParquetValues.micros((Long) value, timestamp.getUnit());
    }
    return stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96
        ? value -> ParquetValues.int96Micros((Binary) value)
        : null;
  }

  private static @Nullable Function<Object, BigDecimal> number(PrimitiveType stored) {
    if (stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
      return value -> ParquetValues.decimal(value, decimal.getScale());
    }
    if (isUnsigned(stored)) {
      return value ->
          new BigDecimal(
              value instanceof Integer narrow
                  ? Integer.toUnsignedString(narrow)
                  : Long.toUnsignedString((Long) value));
    }
    return isInteger(stored) ? value -> ParquetValues.decimal(value, 0) : null;
  }

  private static Binary fixed(Types.DecimalType type, BigDecimal value) {
    byte[] bytes = new byte[TypeUtil.decimalRequiredBytes(type.precision())];
    return Binary.fromConstantByteArray(
        DecimalUtil.toReusedFixLengthBytes(
            type.precision(),
            type.scale(),
            value.setScale(type.scale(), RoundingMode.HALF_UP),
            bytes));
  }

  private static PrimitiveType plainType(PrimitiveType stored, Type wanted) {
    Function<PrimitiveTypeName, org.apache.parquet.schema.Types.PrimitiveBuilder<PrimitiveType>>
        of =
            physical -> org.apache.parquet.schema.Types.primitive(physical, stored.getRepetition());
    var builder =
        switch (wanted.typeId()) {
          case BOOLEAN -> of.apply(PrimitiveTypeName.BOOLEAN);
          case INTEGER -> of.apply(PrimitiveTypeName.INT32);
          case LONG -> of.apply(PrimitiveTypeName.INT64);
          case FLOAT -> of.apply(PrimitiveTypeName.FLOAT);
          case DOUBLE -> of.apply(PrimitiveTypeName.DOUBLE);
          case DATE -> of.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
          case STRING -> of.apply(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
          case TIMESTAMP ->
              of.apply(PrimitiveTypeName.INT64)
                  .as(
                      LogicalTypeAnnotation.timestampType(
                          ((Types.TimestampType) wanted).shouldAdjustToUTC(), TimeUnit.MICROS));
          case DECIMAL -> {
            Types.DecimalType decimal = (Types.DecimalType) wanted;
            yield of.apply(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                .length(TypeUtil.decimalRequiredBytes(decimal.precision()))
                .as(LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()));
          }
          default -> of.apply(PrimitiveTypeName.BINARY);
        };
    return builder.named(stored.getName());
  }

  private static boolean isInteger(PrimitiveType stored) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    return (logical == null || logical instanceof IntLogicalTypeAnnotation)
        && (stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32
            || stored.getPrimitiveTypeName() == PrimitiveTypeName.INT64);
  }

  /** Narrower unsigned values fit in a signed INT32. */
  private static boolean isUnsigned(PrimitiveType stored) {
    return stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned()
        && integer.getBitWidth() >= 32;
  }

  private static boolean isBytes(PrimitiveType stored) {
    return !(stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation)
        && (stored.getPrimitiveTypeName() == PrimitiveTypeName.BINARY
            || stored.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY);
  }
}
