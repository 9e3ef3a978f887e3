package io.deltaberg.conformance.spark;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Random;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** SQL for the rows that a {@link RandomWriter} writes. Each row has an {@code id} of its own. */
final class RandomRows {
  private final Random random;
  private final int daysApart;
  private long nextId;

  /**
   * @param earlyDates whether dates reach back to where the Julian and Gregorian calendars differ
   */
  RandomRows(Random random, boolean earlyDates) {
    this.random = random;
    this.daysApart = earlyDates ? 100_000 : 1;
  }

  /** Like {@link #next}, but half of the ids were used before. */
  String overlapping(StructType schema) {
    nextId = Math.max(0, nextId - 6);
    return next(schema);
  }

  /** A query for twelve rows in two files. */
  String next(StructType schema) {
    nextId += 12;
    String columns =
        Arrays.stream(schema.fields())
            .map(
                field ->
                    field.name().equals("id")
                        ? "id"
                        : value(field.dataType()) + " AS " + field.name())
            .collect(joining(", "));
    return "SELECT %s FROM range(%d, %d, 1, 2)".formatted(columns, nextId - 12, nextId);
  }

  /** An expression of {@code id} that gives a few distinct values, zero and null among them. */
  String value(DataType type) {
    String number =
        "(pmod(hash(id, %d), 2) * %d)".formatted(random.nextInt(1000), random.nextInt(-3, 4));
    String value;
    if (type instanceof StructType struct) {
      value =
          Arrays.stream(struct.fields())
              .map(field -> value(field.dataType()))
              .collect(joining(", ", "struct(", ")"));
    } else if (type instanceof ArrayType array) {
      value = "array(%s, %s)".formatted(value(array.elementType()), value(array.elementType()));
    } else if (type instanceof MapType map) {
      value = "map('k', %s)".formatted(value(map.valueType()));
    } else {
      value =
          switch (type.typeName()) {
            case "date" -> "date_from_unix_date(" + number + " * " + daysApart + ")";
            case "timestamp" -> "timestamp_micros(" + number + " * 1000999L)";
            case "string" -> "'s %' || " + number;
            default -> number + " * 1.1";
          };
    }
    return "CAST(if(pmod(hash(id, %d), 5) = 0, NULL, %s) AS %s)"
        .formatted(random.nextInt(1000), value, type.sql());
  }

  /** A condition that some of the rows meet. */
  String condition() {
    return "id %% %d = %d".formatted(random.nextInt(2, 6), random.nextInt(2));
  }
}
