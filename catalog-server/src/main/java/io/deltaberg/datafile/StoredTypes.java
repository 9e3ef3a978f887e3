package io.deltaberg.datafile;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;
import static org.apache.parquet.schema.Types.primitive;

import io.deltaberg.readers.Trait;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** What Iceberg's Java readers and PyIceberg make of each primitive type of Parquet. */
final class StoredTypes {
  private static final int MAX_PRECISION = 38;

  private StoredTypes() {}

  /** Whether no reader or filter gives a wrong answer for the column as it is stored. */
  static boolean isReadAsIs(PrimitiveType stored, Type wanted) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    boolean signed =
        logical == null || (logical instanceof IntLogicalTypeAnnotation whole && whole.isSigned());
    return switch (wanted.typeId()) {
      case BOOLEAN -> physical == BOOLEAN && logical == null;
      case INTEGER -> physical == INT32 && signed;
      case LONG -> (physical == INT32 || physical == INT64) && signed;
      case FLOAT -> physical == FLOAT && logical == null;
      case DOUBLE -> (physical == FLOAT || physical == DOUBLE) && logical == null;
      case DECIMAL ->
          logical instanceof DecimalLogicalTypeAnnotation decimal
              && decimal.getScale() == ((Types.DecimalType) wanted).scale();
      case DATE -> logical instanceof DateLogicalTypeAnnotation;
      case TIMESTAMP ->
          physical == INT96
              || (logical instanceof TimestampLogicalTypeAnnotation timestamp
                  && timestamp.getUnit() == TimeUnit.MICROS);
      case STRING ->
          logical instanceof StringLogicalTypeAnnotation
              || logical instanceof JsonLogicalTypeAnnotation
              || logical instanceof EnumLogicalTypeAnnotation;
      case BINARY -> logical == null && (physical == BINARY || physical == FIXED_LEN_BYTE_ARRAY);
      default -> false;
    };
  }

  /** Of a column that is read as it is: whether {@code copy: portable} may leave it so. */
  static boolean isPortable(PrimitiveType stored, Type wanted) {
    if (wanted instanceof Types.DecimalType) {
      return stored.getPrimitiveTypeName() != BINARY;
    }
    return !(wanted instanceof Types.TimestampType timestamp)
        || (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation annotation
            && annotation.isAdjustedToUTC() == timestamp.shouldAdjustToUTC());
  }

  /** Of a column that is read as it is: whether PyIceberg fails on it, or on a filter by it. */
  static boolean failsInPyIceberg(PrimitiveType stored, Type wanted) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal.getPrecision() > ((Types.DecimalType) wanted).precision();
    }
    return logical instanceof EnumLogicalTypeAnnotation
        || stored.getPrimitiveTypeName() == FIXED_LEN_BYTE_ARRAY;
  }

  /**
   * Whether Iceberg's row reader rejects a file with such a column, even if no query asks for it.
   */
  static boolean stopsRowReader(PrimitiveType stored) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    return (logical instanceof IntLogicalTypeAnnotation whole && !whole.isSigned())
        || (logical instanceof TimeLogicalTypeAnnotation time && time.getUnit() != TimeUnit.NANOS)
        || logical instanceof IntervalLogicalTypeAnnotation;
  }

  /** The same for either that reader or PyIceberg. */
  static boolean stopsSomeReader(PrimitiveType stored) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    return stopsRowReader(stored)
        || logical instanceof TimeLogicalTypeAnnotation
        || logical instanceof UnknownLogicalTypeAnnotation
        || logical instanceof Float16LogicalTypeAnnotation
        || (logical instanceof DecimalLogicalTypeAnnotation decimal
            && decimal.getPrecision() > MAX_PRECISION);
  }

  /**
   * Whether a bloom filter of the column would lose rows. Iceberg looks a decimal up by its bytes
   * at the least width for its precision, whatever width the file has.
   */
  static boolean defeatsBloomFilter(PrimitiveType stored) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    return stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
        && (physical == BINARY
            || (physical == FIXED_LEN_BYTE_ARRAY
                && (decimal.getPrecision() > MAX_PRECISION
                    || stored.getTypeLength()
                        != TypeUtil.decimalRequiredBytes(decimal.getPrecision()))));
  }

  /**
   * @param encodings those of its values, apart from the plain and dictionary ones
   */
  static @Nullable Trait vectorizationFault(PrimitiveType stored, List<String> encodings) {
    boolean decimal = stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation;
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    if (physical == INT96) {
      return Trait.INT96;
    }
    if (physical == BINARY && decimal) {
      return Trait.BINARY_DECIMALS;
    }
    if (physical == FIXED_LEN_BYTE_ARRAY && !decimal) {
      return Trait.FIXED_LENGTH_BINARY;
    }
    if (encodings.isEmpty()) {
      return null;
    }
    return physical == BOOLEAN ? Trait.RLE_BOOLEANS : Trait.NEWER_ENCODINGS;
  }

  /** The form of an Iceberg primitive that every reader takes. */
  static PrimitiveType standard(Type type, Repetition repetition, String name) {
    var builder =
        switch (type.typeId()) {
          case BOOLEAN -> primitive(BOOLEAN, repetition);
          case INTEGER -> primitive(INT32, repetition);
          case LONG -> primitive(INT64, repetition);
          case FLOAT -> primitive(FLOAT, repetition);
          case DOUBLE -> primitive(DOUBLE, repetition);
          case DATE -> primitive(INT32, repetition).as(LogicalTypeAnnotation.dateType());
          case STRING -> primitive(BINARY, repetition).as(LogicalTypeAnnotation.stringType());
          case TIMESTAMP ->
              primitive(INT64, repetition)
                  .as(
                      LogicalTypeAnnotation.timestampType(
                          ((Types.TimestampType) type).shouldAdjustToUTC(), TimeUnit.MICROS));
          case DECIMAL -> {
            Types.DecimalType decimal = (Types.DecimalType) type;
            yield primitive(FIXED_LEN_BYTE_ARRAY, repetition)
                .length(TypeUtil.decimalRequiredBytes(decimal.precision()))
                .as(LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()));
          }
          default -> primitive(BINARY, repetition);
        };
    return builder.named(name);
  }
}
