package io.deltaberg.translate.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaAndPartitioning;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Turns the log's partition values into Iceberg's typed ones, for one layout. Thread-safe. */
public final class PartitionValues {
  private final SchemaAndPartitioning layout;
  private final Types.StructType type;
  private final ZoneId zone;
  private final Map<Map<String, String>, StructLike> known = new ConcurrentHashMap<>();

  public PartitionValues(SchemaAndPartitioning layout, ZoneId zone) {
    this.layout = layout;
    this.type =
        Types.StructType.of(
            layout.partitionKeys().keySet().stream().map(layout.schema()::findField).toList());
    this.zone = zone;
  }

  /** Callers must not change the result. */
  public StructLike of(Map<String, String> values) {
    return known.computeIfAbsent(values, this::translate);
  }

  private StructLike translate(Map<String, String> values) {
    GenericRecord partition = GenericRecord.create(type);
    Map<String, String> byAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byAnyCase.putAll(values);
    int position = 0;
    for (Types.NestedField field : type.fields()) {
      String text = byAnyCase.get(layout.partitionKeys().get(field.fieldId()));
      try {
        partition.set(
            position++,
            text == null || isHiveNull(field.type(), text)
                ? null
                : parse(field.type(), text, zone));
      } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
        throw UnservableException.brokenLog(
            "'%s' is no value of the %s partition column %s"
                .formatted(text, field.type(), field.name()),
            e);
      }
    }
    return partition;
  }

  /**
   * Some writers log Hive's folder name for NULL. Only a string column can truly hold that text.
   */
  private static boolean isHiveNull(Type type, String text) {
    return text.equals("__HIVE_DEFAULT_PARTITION__")
        && type.typeId() != Type.TypeID.STRING
        && type.typeId() != Type.TypeID.BINARY;
  }

  static Object parse(Type type, String text, ZoneId zone) {
    String trimmed = text.strip();
    return switch (type.typeId()) {
      case STRING -> text;
      case BINARY -> ByteBuffer.wrap(text.getBytes(UTF_8));
      case BOOLEAN -> bool(trimmed);
      case INTEGER -> Integer.valueOf(trimmed);
      case LONG -> Long.valueOf(trimmed);
      case FLOAT -> Float.valueOf(javaFloat(trimmed));
      case DOUBLE -> Double.valueOf(javaFloat(trimmed));
      case DECIMAL -> decimal((Types.DecimalType) type, trimmed);
      case DATE -> Integer.valueOf(Math.toIntExact(TimeText.parse(trimmed).date().toEpochDay()));
      case TIMESTAMP ->
          Long.valueOf(
              ((Types.TimestampType) type).shouldAdjustToUTC()
                  ? TimeText.parse(trimmed).instantMicros(zone)
                  : TimeText.parse(trimmed).localMicros());
      default -> throw new IllegalArgumentException("Not a partition type: " + type);
    };
  }

  private static Boolean bool(String text) {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("Not a boolean: " + text);
    }
    return Boolean.valueOf(text);
  }

  /** Rust and Python spell these otherwise. */
  private static String javaFloat(String text) {
    return text.replaceFirst("(?i)inf(inity)?$", "Infinity").replaceFirst("(?i)nan$", "NaN");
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
}
