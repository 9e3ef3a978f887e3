package io.deltaberg.datafile;

import io.deltaberg.parquet.ParquetValues;
import io.deltaberg.translate.schema.SchemaTranslator;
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
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * How to store one Parquet column so that Iceberg readers get the values that Delta's Spark reader
 * does. That reader mostly goes by the physical type: it takes any INT32 as an integer or a date,
 * whatever the file says that it stands for.
 *
 * @param convert on Parquet's own forms: Boolean, Integer, Long, Float, Double and Binary. It
 *     throws ArithmeticException for a value that the new type cannot hold
 */
record ValueRepair(PrimitiveType type, UnaryOperator<Object> convert) {

  /**
   * Null if the stored values are not of a type that Delta reads as the column's.
   *
   * @param calendar null unless the values are to be rebased
   */
  static @Nullable ValueRepair of(
      PrimitiveType stored, String deltaType, @Nullable LegacyCalendar calendar) {
    Type wanted = SchemaTranslator.primitive(deltaType).filter(Type::isPrimitiveType).orElse(null);
    if (wanted == null) {
      return null;
    }
    // A column of Parquet's null type has no values to convert.
    UnaryOperator<Object> convert =
        stored.getLogicalTypeAnnotation() instanceof UnknownLogicalTypeAnnotation
            ? UnaryOperator.identity()
            : conversion(stored, deltaType, wanted, calendar);
    return convert == null
        ? null
        : new ValueRepair(
            StoredTypes.standard(wanted, stored.getRepetition(), stored.getName()), convert);
  }

  private static @Nullable UnaryOperator<Object> conversion(
      PrimitiveType stored, String deltaType, Type wanted, @Nullable LegacyCalendar calendar) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    boolean int32 = physical == PrimitiveTypeName.INT32;
    boolean whole = int32 || physical == PrimitiveTypeName.INT64;
    boolean floating = physical == PrimitiveTypeName.FLOAT || physical == PrimitiveTypeName.DOUBLE;
    ToIntFunction<Object> day =
        value -> calendar == null ? (Integer) value : LegacyCalendar.rebaseDay((Integer) value);
    return switch (wanted.typeId()) {
      case BOOLEAN -> physical == PrimitiveTypeName.BOOLEAN ? UnaryOperator.identity() : null;
      case INTEGER -> int32 ? narrowing(deltaType) : null;
      case LONG -> whole ? value -> toLong(stored, value) : null;
      case FLOAT -> physical == PrimitiveTypeName.FLOAT ? UnaryOperator.identity() : null;
      case DOUBLE -> {
        Function<Object, BigDecimal> integer = integer(stored);
        if (integer != null) {
          yield value -> integer.apply(value).doubleValue();
        }
        yield int32 || floating ? value -> ((Number) value).doubleValue() : null;
      }
      case DECIMAL -> decimal(stored, (Types.DecimalType) wanted);
      case DATE -> int32 ? day::applyAsInt : null;
      case STRING, BINARY ->
          physical == PrimitiveTypeName.BINARY || physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
              ? UnaryOperator.identity()
              : null;
      case TIMESTAMP ->
          stored.getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation
              ? v -> Math.multiplyExact((long) day.applyAsInt(v), ParquetValues.MICROS_PER_DAY)
              : timestamp(stored, calendar);
      default -> null;
    };
  }

  /** Iceberg's int also stands for Delta's narrower types, of which Spark keeps the low bits. */
  private static UnaryOperator<Object> narrowing(String deltaType) {
    return switch (deltaType) {
      case "byte" -> value -> (int) ((Integer) value).byteValue();
      case "short" -> value -> (int) ((Integer) value).shortValue();
      default -> UnaryOperator.identity();
    };
  }

  private static long toLong(PrimitiveType stored, Object value) {
    return value instanceof Integer narrow && isUnsigned(stored)
        ? Integer.toUnsignedLong(narrow)
        : ((Number) value).longValue();
  }

  private static @Nullable UnaryOperator<Object> decimal(
      PrimitiveType stored, Types.DecimalType wanted) {
    Function<Object, BigDecimal> number =
        stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
            ? value -> ParquetValues.decimal(value, decimal.getScale())
            : integer(stored);
    return number == null ? null : v -> fixed(wanted.precision(), wanted.scale(), number.apply(v));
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

  /** Null unless the column holds integers that stand for nothing else. */
  private static @Nullable Function<Object, BigDecimal> integer(PrimitiveType stored) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    if ((logical != null && !(logical instanceof IntLogicalTypeAnnotation))
        || (physical != PrimitiveTypeName.INT32 && physical != PrimitiveTypeName.INT64)) {
      return null;
    }
    return isUnsigned(stored)
        ? value -> new BigDecimal(Long.toUnsignedString(toLong(stored, value)))
        : value -> ParquetValues.decimal(value, 0);
  }

  private static boolean isUnsigned(PrimitiveType stored) {
    return stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned();
  }

  /** A decimal in its standard form. */
  static Binary fixed(int precision, int scale, BigDecimal value) {
    BigDecimal rounded = value.setScale(scale, RoundingMode.HALF_UP);
    if (rounded.precision() > precision) {
      throw new ArithmeticException("more than %d digits".formatted(precision));
    }
    byte[] bytes = new byte[TypeUtil.decimalRequiredBytes(precision)];
    return Binary.fromConstantByteArray(
        DecimalUtil.toReusedFixLengthBytes(precision, scale, rounded, bytes));
  }
}
