package io.deltaberg.conformance.spark;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A condition on a top-level column, in a form that each reader can put into its own language.
 *
 * @param kind of the operand; null if the operator takes none
 * @param matches how many of Delta's rows meet it
 */
record ColumnFilter(String column, String operator, Kind kind, String value, long matches) {
  enum Kind {
    BOOLEAN,
    INTEGER,
    DECIMAL,
    DOUBLE,
    STRING,
    DATE,
    TIMESTAMP,
    INSTANT
  }

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

  /**
   * Leaves out what the readers' languages spell differently: escapes, NaN and five-digit years.
   */
  private static final Pattern UNSPELLABLE =
      Pattern.compile("['\\\\\\p{Cc}]|^NaN$|^-?Infinity$|^([+-]\\d+|0000)-\\d\\d-");

  /**
   * Filters on the columns that files are likeliest to lack: the partition columns, and then the
   * last ones, which may have been added later.
   */
  static List<ColumnFilter> on(Rows rows, Set<String> partitionColumns, MatrixReader reader) {
    List<String> names = Arrays.asList(rows.schema().fieldNames());
    return names.stream()
        .filter(name -> reader.canFilterBy(rows.schema().apply(name).dataType()))
        .sorted(
            Comparator.comparing((String name) -> partitionColumns.contains(name))
                .thenComparing(names::indexOf)
                .reversed())
        .limit(Math.max(reader.filteredColumns(), partitionColumns.size()))
        .flatMap(name -> on(rows, name).stream())
        .toList();
  }

  private static List<ColumnFilter> on(Rows rows, String column) {
    int index = rows.schema().fieldIndex(column);
    List<Object> values =
        new ArrayList<>(
            rows.rows().stream().map(row -> row.get(index)).filter(Objects::nonNull).toList());
    List<ColumnFilter> filters = new ArrayList<>();
    filters.add(new ColumnFilter(column, "IS NULL", null, "", rows.rows().size() - values.size()));
    Kind kind = values.isEmpty() ? null : kind(values.get(0));
    if (kind == null || values.stream().anyMatch(v -> UNSPELLABLE.matcher(text(v)).find())) {
      filters.add(new ColumnFilter(column, "IS NOT NULL", null, "", values.size()));
      return filters;
    }
    values.sort(Queries::compare);
    filters.add(comparison(column, "=", values.get(0), values));
    filters.add(comparison(column, ">=", values.get(values.size() - 1), values));
    return filters;
  }

  /** The operand is the least or the greatest value, so only its equals match. */
  private static ColumnFilter comparison(
      String column, String operator, Object operand, List<Object> values) {
    long matches = values.stream().filter(value -> Queries.compare(value, operand) == 0).count();
    return new ColumnFilter(column, operator, kind(operand), text(operand), matches);
  }

  private static Kind kind(Object value) {
    return switch (value.getClass().getSimpleName()) {
      case "Boolean" -> Kind.BOOLEAN;
      case "Byte", "Short", "Integer", "Long" -> Kind.INTEGER;
      case "BigDecimal" -> Kind.DECIMAL;
      case "Double" -> Kind.DOUBLE;
      case "String" -> Kind.STRING;
      case "LocalDate" -> Kind.DATE;
      case "LocalDateTime" -> Kind.TIMESTAMP;
      case "Instant" -> Kind.INSTANT;
      default -> null;
    };
  }

  private static String text(Object value) {
    if (value instanceof Instant instant) {
      return TIME.format(instant.atOffset(ZoneOffset.UTC));
    } else if (value instanceof LocalDateTime time) {
      return TIME.format(time);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  /** The operand in standard SQL, for a session in UTC. */
  String literal() {
    return kind == null
        ? ""
        : switch (kind) {
          case BOOLEAN, INTEGER -> value;
          case DECIMAL -> {
            BigDecimal number = new BigDecimal(value);
            // Flink wants room for the zero before the point.
            int digits = Math.min(38, Math.max(number.precision(), number.scale() + 1));
            yield "CAST('%s' AS DECIMAL(%d, %d))".formatted(value, digits, number.scale());
          }
          case DOUBLE -> "CAST('%s' AS DOUBLE)".formatted(value);
          case STRING -> "'%s'".formatted(value);
          case DATE -> "DATE '%s'".formatted(value);
          case TIMESTAMP, INSTANT -> "TIMESTAMP '%s'".formatted(value);
        };
  }

  @Override
  public String toString() {
    return "%s %s %s".formatted(column, operator, value).strip();
  }
}
