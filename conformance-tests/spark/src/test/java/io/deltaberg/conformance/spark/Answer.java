package io.deltaberg.conformance.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * What a reader gave for one request.
 *
 * @param rows Spark's own, or those of a {@link io.deltaberg.conformance.ReaderProgram} as Jackson
 *     reads them; null if there is an error
 */
record Answer(List<?> rows, String error) {

  /** How the rows differ from Delta's, if they do. */
  Optional<String> differenceFrom(Rows expected) {
    Map<Object, Integer> surplus = new HashMap<>();
    rows.forEach(row -> surplus.merge(comparable(row, expected.schema()), 1, Integer::sum));
    expected.rows().forEach(row -> surplus.merge(Rows.comparable(row), -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    return surplus.isEmpty()
        ? Optional.empty()
        : Optional.of("rows too many (+) or too few (-): " + surplus);
  }

  /** For rows that each hold a filter's index and its count. A count of zero may be left out. */
  Optional<String> differenceFrom(List<ColumnFilter> filters) {
    long[] counts = new long[filters.size()];
    for (Object row : rows) {
      List<?> pair = (List<?>) Rows.comparable(row);
      counts[Integer.parseInt(pair.get(0).toString())] = Long.parseLong(pair.get(1).toString());
    }
    List<String> wrong = new ArrayList<>();
    for (int i = 0; i < counts.length; i++) {
      ColumnFilter filter = filters.get(i);
      if (counts[i] != filter.matches()) {
        wrong.add("%s gives %d rows, not %d".formatted(filter, counts[i], filter.matches()));
      }
    }
    return wrong.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", wrong));
  }

  /** In the form that {@link Rows#comparable} gives to a value of this type. */
  private static Object comparable(Object value, DataType type) {
    try {
      return convert(value, type);
    } catch (RuntimeException notOfThatType) {
      return "%s is no %s".formatted(value, type.simpleString());
    }
  }

  private static Object convert(Object value, DataType type) {
    if (value == null || value instanceof Row) {
      return Rows.comparable(value);
    } else if (type instanceof StructType struct) {
      List<Object> fields = new ArrayList<>();
      for (Object field : (List<?>) value) {
        fields.add(comparable(field, struct.fields()[fields.size()].dataType()));
      }
      return fields;
    } else if (type instanceof ArrayType array) {
      return ((List<?>) value).stream().map(each -> comparable(each, array.elementType())).toList();
    } else if (type instanceof MapType map) {
      Map<Object, Object> entries = new HashMap<>();
      for (Object entry : (List<?>) value) {
        List<?> pair = (List<?>) entry;
        entries.put(
            comparable(pair.get(0), map.keyType()), comparable(pair.get(1), map.valueType()));
      }
      return entries;
    } else if (type instanceof DecimalType decimal) {
      BigDecimal number = new BigDecimal(value.toString());
      return number.setScale(Math.max(decimal.scale(), number.stripTrailingZeros().scale()));
    }
    return primitive(value, type.typeName());
  }

  private static Object primitive(Object value, String type) {
    String text = value.toString();
    return switch (type) {
      case "boolean" -> Boolean.valueOf(text);
      case "byte", "short", "integer" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "float" -> Float.valueOf(javaSpelling(text));
      case "double" -> Double.valueOf(javaSpelling(text));
      case "date" ->
          value instanceof Number days
              ? LocalDate.ofEpochDay(days.longValue())
              : LocalDate.parse(text);
      case "timestamp" -> instant(value);
      case "timestamp_ntz" -> LocalDateTime.ofInstant(instant(value), ZoneOffset.UTC);
      // ClickHouse has one type for text and bytes, so its program sends as text whatever it can.
      case "binary" ->
          value instanceof Map<?, ?> bytes
              ? bytes.get("hex")
              : HexFormat.of().formatHex(text.getBytes(UTF_8));
      default -> text;
    };
  }

  private static String javaSpelling(String number) {
    return number.replace("nan", "NaN").replace("inf", "Infinity");
  }

  private static Instant instant(Object value) {
    return value instanceof Number micros
        ? Instant.EPOCH.plus(micros.longValue(), ChronoUnit.MICROS)
        : LocalDateTime.parse(value.toString().replace(' ', 'T').replace("Z", ""))
            .toInstant(ZoneOffset.UTC);
  }
}
