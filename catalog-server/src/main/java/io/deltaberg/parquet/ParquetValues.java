package io.deltaberg.parquet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;

/** Parquet's encodings of values and lists that both checkpoints and data files use. */
public final class ParquetValues {
  public static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  private ParquetValues() {}

  public static long int96Micros(Binary value) {
    ByteBuffer bytes = value.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    long nanosOfDay = bytes.getLong();
    return (bytes.getInt() - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + nanosOfDay / 1000;
  }

  public static long micros(long value, LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> Math.multiplyExact(value, 1000);
      case MICROS -> value;
      case NANOS -> Math.floorDiv(value, 1000);
    };
  }

  /** From an Integer, a Long or a Binary. */
  public static BigDecimal decimal(Object unscaled, int scale) {
    return unscaled instanceof Binary bytes
        ? new BigDecimal(new BigInteger(bytes.getBytes()), scale)
        : BigDecimal.valueOf(((Number) unscaled).longValue(), scale);
  }

  public static boolean isList(GroupType group) {
    return group.getLogicalTypeAnnotation()
        instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation;
  }

  public static boolean isMap(GroupType group) {
    LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
    return annotation instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
        || annotation instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
  }

  /**
   * Whether the repeated field is itself the element, by Parquet's backward-compatibility rules.
   */
  public static boolean isTwoLevelList(GroupType list) {
    org.apache.parquet.schema.Type repeated = list.getType(0);
    return repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() > 1
        || repeated.getName().equals("array")
        || repeated.getName().equals(list.getName() + "_tuple");
  }
}
