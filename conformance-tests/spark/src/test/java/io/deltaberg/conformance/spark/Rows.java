package io.deltaberg.conformance.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.VariantVal;
import scala.jdk.javaapi.CollectionConverters;

/** The rows that a reader returned, in no order. */
record Rows(StructType schema, List<Row> rows) {
  static Rows of(Dataset<Row> query) {
    return new Rows(query.schema(), query.collectAsList());
  }

  /** Asserts that a query gives these rows, under the same column names and matching types. */
  void assertReadBy(Dataset<Row> query, String description) {
    assertThat(icebergType(query.schema())).as(description).isEqualTo(icebergType(schema));
    Map<Object, Integer> surplus = new HashMap<>();
    query.collectAsList().forEach(row -> surplus.merge(comparable(row), 1, Integer::sum));
    rows.forEach(row -> surplus.merge(comparable(row), -1, Integer::sum));
    assertThat(surplus.entrySet().stream().filter(row -> row.getValue() != 0).limit(6))
        .as("%s: rows too many (+) or too few (-) among %d", description, rows.size())
        .isEmpty();
  }

  /** A value whose {@code equals} goes by content, whatever the width of its integers. */
  static Object comparable(Object value) {
    if (value instanceof Row row) {
      return comparable(row.toSeq());
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      Map<Object, Object> entries = new HashMap<>();
      CollectionConverters.asJava(map).forEach((k, v) -> entries.put(comparable(k), comparable(v)));
      return entries;
    } else if (value instanceof scala.collection.Seq<?> sequence) {
      List<Object> elements = new ArrayList<>(sequence.size());
      CollectionConverters.asJava(sequence).forEach(element -> elements.add(comparable(element)));
      return elements;
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof VariantVal variant) {
      return variant.toJson(ZoneOffset.UTC);
    } else if (value instanceof Byte || value instanceof Short) {
      return ((Number) value).intValue();
    }
    return value;
  }

  /** Iceberg has no small integers, collations or string lengths. */
  private static String icebergType(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields())
          .map(field -> field.name() + ": " + icebergType(field.dataType()))
          .collect(joining(", ", "{", "}"));
    } else if (type instanceof ArrayType array) {
      return "[" + icebergType(array.elementType()) + "]";
    } else if (type instanceof MapType map) {
      return "map<" + icebergType(map.keyType()) + ", " + icebergType(map.valueType()) + ">";
    } else if (type instanceof ByteType || type instanceof ShortType) {
      return "int";
    }
    return type instanceof StringType ? "string" : type.simpleString();
  }
}
