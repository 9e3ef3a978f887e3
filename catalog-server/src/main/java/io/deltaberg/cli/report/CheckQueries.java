package io.deltaberg.cli.report;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Queries that must all return the same row. They assume that the engine's catalog is named after
 * the warehouse.
 *
 * @param delta Spark or Databricks, reading Delta itself
 * @param spark Spark, reading through the catalog
 * @param ansi Snowflake, Trino or DuckDB, reading the latest version through the catalog
 */
public record CheckQueries(String delta, String spark, String ansi) {
  private static final String COUNT = "SELECT count(*)";

  /**
   * The table's row count.
   *
   * @param unityCatalog the one that names the table, if any. Its managed tables cannot be read by
   *     path
   */
  public static CheckQueries counting(
      String warehouse,
      @Nullable String unityCatalog,
      TableIdentifier table,
      String location,
      long version) {
    String deltaName =
        unityCatalog == null ? "delta." + quote(location, "`") : sparkName(unityCatalog, table);
    String ansiName =
        Stream.of(table.namespace().toString(), table.name())
            .map(part -> quote(part, "\""))
            .collect(joining("."));
    return new CheckQueries(
        COUNT + " FROM " + deltaName + " VERSION AS OF " + version,
        COUNT
            + " FROM "
            + sparkName(warehouse, table)
            + " VERSION AS OF "
            + (version == 0 ? "'v0'" : version),
        COUNT
            + " FROM "
            + (warehouse.matches("[A-Za-z]\\w*") ? warehouse : quote(warehouse, "\""))
            + "."
            + ansiName);
  }

  private static String sparkName(String catalog, TableIdentifier table) {
    return Stream.of(
            Stream.of(catalog), Stream.of(table.namespace().levels()), Stream.of(table.name()))
        .flatMap(parts -> parts)
        .map(part -> quote(part, "`"))
        .collect(joining("."));
  }

  /**
   * These queries, with the count of each column's values, which shows a column that is read as
   * NULL, and the range of each date and timestamp, which shows shifted times.
   */
  public CheckQueries withColumns(Schema schema) {
    return new CheckQueries(
        widen(delta, schema, "`"), widen(spark, schema, "`"), widen(ansi, schema, "\""));
  }

  private static String widen(String count, Schema schema, String mark) {
    // No metadata holds a sum, so an engine has to read the files in place of answering from
    // counts.
    StringBuilder query = new StringBuilder(COUNT).append(", sum(1)");
    for (Types.NestedField column : schema.columns()) {
      String name = quote(column.name(), mark);
      query.append(", count(%s)".formatted(name));
      Type.TypeID type = column.type().typeId();
      if (type == Type.TypeID.DATE || type == Type.TypeID.TIMESTAMP) {
        query.append(", min(%1$s), max(%1$s)".formatted(name));
      }
    }
    return query + count.substring(COUNT.length());
  }

  private static String quote(String name, String mark) {
    return mark + name.replace(mark, mark + mark) + mark;
  }
}
