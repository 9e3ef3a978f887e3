package io.deltaberg.table;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Collection;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Settings, written so that they can be pasted under a warehouse in the settings file. */
public final class Remedies {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z0-9_.-]*");

  private Remedies() {}

  public static String setting(String table, String keysAndValues) {
    return "`tables: {%s: {%s}}`".formatted(quoted(table), keysAndValues);
  }

  /**
   * @param excluded the table's columns that are excluded already. They are named again, because a
   *     table's own list replaces the one that it inherits
   */
  public static String excludeColumns(
      String table, Collection<String> excluded, Collection<String> columns) {
    return setting(
        table,
        Stream.concat(excluded.stream(), columns.stream())
            .map(Remedies::quoted)
            .collect(Collectors.joining(", ", "exclude-columns: [", "]")));
  }

  /** A JSON string is also a YAML one. */
  private static String quoted(String name) {
    return PLAIN.matcher(name).matches() && !name.equalsIgnoreCase("null")
        ? name
        : TextNode.valueOf(name).toString();
  }
}
