package io.deltaberg.conformance.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;

/**
 * The queries that metadata can get wrong though a full scan is right: aggregates that Spark
 * answers from manifests, and filters that prune files. Their answers are worked out from Delta's
 * rows.
 */
final class Queries {
  private static final int FILTERS_PER_JOB = 32;

  /**
   * A column or struct member.
   *
   * @param values those that are not null; in Spark's order if the type has one
   */
  private record Field(Column column, DataType type, List<Object> values) {
    boolean isOrdered() {
      return !(type instanceof StructType
          || type instanceof ArrayType
          || type instanceof MapType
          || type instanceof VariantType);
    }
  }

  private record Filter(Column condition, long matches) {}

  private final Dataset<Row> table;
  private final long rowCount;
  private final String description;
  private final List<Field> fields = new ArrayList<>();

  private Queries(Rows expected, Dataset<Row> table, String description) {
    this.table = table;
    this.rowCount = expected.rows().size();
    this.description = description;
    addFields("", table.schema(), expected.rows());
  }

  /** Asserts that all rows, aggregates and filters on every column agree with Delta's rows. */
  static void assertExact(Rows expected, Dataset<Row> table, String description) {
    expected.assertReadBy(table, description);
    Queries queries = new Queries(expected, table, description);
    queries.assertAggregates();
    Lists.partition(queries.filters(), FILTERS_PER_JOB).forEach(queries::assertFilters);
  }

  static void assertExact(DeltaFolder table, Server server) {
    assertExact(table.rows(), server.read(table), table.path().toString());
  }

  private void addFields(String prefix, StructType struct, List<?> parents) {
    for (StructField member : struct.fields()) {
      int index = struct.fieldIndex(member.name());
      String name = prefix + "`" + member.name().replace("`", "``") + "`";
      List<Object> values = new ArrayList<>();
      parents.stream()
          .map(row -> ((Row) row).get(index))
          .filter(Objects::nonNull)
          .forEach(values::add);
      Field field = new Field(col(name), member.dataType(), values);
      fields.add(field);
      if (field.isOrdered()) {
        values.sort(Queries::compare);
      } else if (member.dataType() instanceof StructType nested) {
        addFields(name + ".", nested, values);
      }
    }
  }

  /** Spark uses manifests only if they can answer a whole query, so each kind is asked apart. */
  private void assertAggregates() {
    assertThat(table.count()).as("%s: count(*)", description).isEqualTo(rowCount);
    List<Field> ordered = fields.stream().filter(Field::isOrdered).toList();
    assertAggregate(ordered, field -> count(field.column()), field -> (long) field.values().size());
    // Iceberg never answers for strings or binaries, whose bounds may be cut.
    List<Field> bounded = ordered.stream().filter(field -> !field.values().isEmpty()).toList();
    for (boolean text : List.of(false, true)) {
      List<Field> group = bounded.stream().filter(field -> isText(field) == text).toList();
      assertAggregate(group, field -> min(field.column()), field -> field.values().get(0));
      assertAggregate(group, field -> max(field.column()), Queries::greatest);
    }
  }

  private void assertAggregate(
      List<Field> group, Function<Field, Column> aggregate, Function<Field, Object> expected) {
    if (group.isEmpty()) {
      return;
    }
    Column[] columns = group.stream().map(aggregate).toArray(Column[]::new);
    Row answers = table.select(columns).collectAsList().get(0);
    for (int i = 0; i < columns.length; i++) {
      Object answer = answers.get(i);
      Object wanted = expected.apply(group.get(i));
      assertThat(answer != null && compare(answer, wanted) == 0)
          .as("%s: %s is %s, not %s", description, columns[i], wanted, answer)
          .isTrue();
    }
  }

  private List<Filter> filters() {
    List<Filter> filters = new ArrayList<>();
    for (Field field : fields) {
      Column column = field.column();
      List<Object> values = field.values();
      filters.add(new Filter(column.isNull(), rowCount - values.size()));
      filters.add(new Filter(column.isNotNull(), values.size()));
      if (field.isOrdered() && !values.isEmpty()) {
        Object middle = values.get(values.size() / 2);
        filters.add(filter(field, column::leq, values.get(0), order -> order <= 0));
        filters.add(filter(field, column::geq, greatest(field), order -> order >= 0));
        filters.add(filter(field, column::equalTo, middle, order -> order == 0));
        filters.add(filter(field, column::notEqual, middle, order -> order != 0));
      }
    }
    return filters;
  }

  private static Filter filter(
      Field field, Function<Column, Column> operator, Object operand, IntPredicate matches) {
    return new Filter(
        operator.apply(lit(operand).cast(field.type())),
        field.values().stream().filter(value -> matches.test(compare(value, operand))).count());
  }

  /** Each filter is a scan of its own, but they share a job. */
  private void assertFilters(List<Filter> filters) {
    List<Dataset<Row>> scans = new ArrayList<>();
    filters.forEach(filter -> scans.add(table.where(filter.condition()).select(lit(scans.size()))));
    long[] matches = countEach(union(scans), scans.size());
    List<String> wrong = new ArrayList<>();
    for (int i = 0; i < matches.length; i++) {
      Filter filter = filters.get(i);
      if (matches[i] != filter.matches()) {
        wrong.add(
            "%s: %d rows, not %d".formatted(filter.condition(), matches[i], filter.matches()));
      }
    }
    assertThat(wrong).as("%s: filters", description).isEmpty();
  }

  /** How often each number occurs. Counting in the task spares a shuffle, or a million rows. */
  private static long[] countEach(Dataset<Row> numbers, int limit) {
    return numbers
        .coalesce(1)
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .aggregate(
            new long[limit],
            (counts, row) -> {
              counts[row.getInt(0)]++;
              return counts;
            },
            (none, counts) -> counts);
  }

  /** Halving keeps Spark from analysing the first scans again for each that is added. */
  private static Dataset<Row> union(List<Dataset<Row>> scans) {
    int half = scans.size() / 2;
    return half == 0
        ? scans.get(0)
        : union(scans.subList(0, half)).union(union(scans.subList(half, scans.size())));
  }

  private static Object greatest(Field field) {
    return field.values().get(field.values().size() - 1);
  }

  private static boolean isText(Field field) {
    return field.values().get(0) instanceof String || field.values().get(0) instanceof byte[];
  }

  /** Spark's order: strings by their UTF-8 bytes, NaN above all numbers, and both zeros alike. */
  @SuppressWarnings("unchecked")
  static int compare(Object left, Object right) {
    if (left instanceof String text) {
      return compare(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8));
    } else if (left instanceof byte[] bytes) {
      return Arrays.compareUnsigned(bytes, (byte[]) right);
    } else if (left instanceof Float || left instanceof Double) {
      return Double.compare(
          ((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
    }
    return ((Comparable<Object>) Rows.comparable(left)).compareTo(Rows.comparable(right));
  }
}
