package io.deltaberg.translate.schema;

import static io.deltaberg.config.NamePatterns.loose;

import io.deltaberg.config.Exclusion;
import io.deltaberg.config.NamePatterns;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.table.UnservableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Matches the entries of {@code exclude-columns} to a table's columns. Delta ignores case. */
public final class ColumnExclusions {
  private ColumnExclusions() {}

  /** The columns, at any depth, that these entries name. */
  static List<Column> matching(List<Column> top, List<String> entries) {
    List<Column> matched = new ArrayList<>();
    if (!entries.isEmpty()) {
      eachSpelling(
          top,
          List.of(""),
          (name, column) -> {
            if (entries.stream().anyMatch(name::equalsIgnoreCase)) {
              matched.add(column);
            }
          });
    }
    return matched;
  }

  /** Those entries that name a column of the table. */
  public static List<String> present(DeltaMetadata metadata, List<String> entries) {
    return entries.stream().filter(entry -> namesAColumn(metadata, entry)).toList();
  }

  /** Those earlier entries that name a column which the later ones leave in the schema. */
  public static List<String> lifted(
      DeltaMetadata metadata, List<String> earlier, List<String> later) {
    List<Column> top = Column.of(metadata);
    Set<List<String>> hidden =
        Column.flatten(matching(top, later)).map(Column::path).collect(Collectors.toSet());
    return earlier.stream()
        .filter(
            entry ->
                matching(top, List.of(entry)).stream()
                    .anyMatch(column -> !hidden.contains(column.path())))
        .toList();
  }

  /** Those entries whose keys name a column of the table. */
  public static SortedMap<String, String> present(
      DeltaMetadata metadata, SortedMap<String, String> byColumn) {
    SortedMap<String, String> present = new TreeMap<>(byColumn);
    present.keySet().removeIf(name -> !namesAColumn(metadata, name));
    return present;
  }

  private static boolean namesAColumn(DeltaMetadata metadata, String entry) {
    return !matching(Column.of(metadata), List.of(entry)).isEmpty();
  }

  /**
   * Makes sure that no column is served because its exclusion is mistyped. An entry for one table
   * must name a column. An entry for a whole warehouse may name none, as most tables lack the
   * column, but must not come close to one.
   *
   * @throws UnservableException if an entry fails
   */
  public static void check(String table, DeltaMetadata metadata, List<Exclusion> exclusions) {
    if (exclusions.isEmpty()) {
      return;
    }
    List<String> names = new ArrayList<>();
    eachSpelling(Column.of(metadata), List.of(""), (name, column) -> names.add(name));
    List<String> served =
        names.stream()
            .filter(name -> exclusions.stream().noneMatch(e -> e.text().equalsIgnoreCase(name)))
            .toList();
    for (Exclusion exclusion : exclusions) {
      if (names.stream().anyMatch(exclusion.text()::equalsIgnoreCase)) {
        continue;
      }
      String cause =
          "exclude-columns on %s has '%s', which names none of its columns"
              .formatted(exclusion.line(), exclusion.text());
      Optional<String> meant = resembled(table, exclusion.text(), served);
      if (meant.isPresent()) {
        throw new UnservableException(
            "%s but resembles '%s'".formatted(cause, meant.get()),
            "Write each name exactly as the schema has it, in a list such as [a, b]");
      }
      if (exclusion.mustMatch()) {
        throw new UnservableException(
            cause, "Correct the name, or remove it if the column was dropped");
      }
    }
  }

  /** Also sees through wildcards and a table's name in front, neither of which this key takes. */
  private static Optional<String> resembled(String table, String entry, List<String> names) {
    List<String> readings = new ArrayList<>(NamePatterns.looseReadings(entry));
    List<String> words = NamePatterns.looseWords(entry);
    if (names.stream().map(NamePatterns::loose).toList().containsAll(words)) {
      readings.addAll(words);
    }
    List<Pattern> patterns = readings.stream().map(NamePatterns::glob).toList();
    List<String> prefixes = List.of("", table + ".", table.replaceFirst("(?s).*\\.", "") + ".");
    return names.stream()
        .filter(
            name ->
                prefixes.stream()
                    .map(prefix -> loose(prefix + name))
                    .anyMatch(text -> patterns.stream().anyMatch(p -> p.matcher(text).matches())))
        .findFirst();
  }

  /** The word {@code element} may be left out of a name, as in Spark. */
  private static void eachSpelling(
      List<Column> level, List<String> prefixes, BiConsumer<String, Column> visitor) {
    for (Column column : level) {
      List<String> below = new ArrayList<>();
      for (String prefix : prefixes) {
        visitor.accept(prefix + column.name(), column);
        below.add(prefix + column.name() + ".");
      }
      if (!column.member() && column.name().equals("element")) {
        below.add(prefixes.get(prefixes.size() - 1));
      }
      eachSpelling(column.children(), below, visitor);
    }
  }
}
