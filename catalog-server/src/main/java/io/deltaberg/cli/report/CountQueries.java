package io.deltaberg.cli.report;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Queries that must all return a table's row count. They assume that the engine's catalog is named
 * after the warehouse.
 *
 * @param delta Spark or Databricks, reading Delta itself
 * @param spark Spark, reading through the catalog
 * @param ansi Snowflake, Trino or DuckDB, reading the latest version through the catalog
 */
public record CountQueries(String delta, String spark, String ansi) {
  private static final String SELECT = "SELECT count(*) FROM ";

  public static CountQueries of(
      String warehouse, TableIdentifier table, String location, long version) {
    String sparkName =
        Stream.of(
                Stream.of(warehouse),
                Stream.of(table.namespace().levels()),
                Stream.of(table.name()))
            .flatMap(parts -> parts)
            .map(part -> quote(part, "`"))
            .collect(joining("."));
    String ansiName =
        Stream.of(table.namespace().toString(), table.name())
            .map(part -> quote(part, "\""))
            .collect(joining("."));
    return new CountQueries(
        SELECT + "delta." + quote(location, "`") + " VERSION AS OF " + version,
        SELECT + sparkName + " VERSION AS OF " + (version == 0 ? "'v0'" : version),
        SELECT
            + (warehouse.matches("[A-Za-z]\\w*") ? warehouse : quote(warehouse, "\""))
            + "."
            + ansiName);
  }

  private static String quote(String name, String mark) {
    return mark + name.replace(mark, mark + mark) + mark;
  }
}
