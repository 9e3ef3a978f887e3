package io.deltaberg.cli.report;

import java.util.List;
import java.util.function.Function;

/** A table as a report names it. */
public record TableName(String warehouse, String table) {
  /** How to print these names: with the warehouse in front only if they span several. */
  public static <T> Function<TableName, String> labels(List<T> rows, Function<T, TableName> name) {
    boolean several = rows.stream().map(name).map(TableName::warehouse).distinct().count() > 1;
    return each -> several ? each.warehouse() + "." + each.table() : each.table();
  }
}
