package io.deltaberg.directory;

import static io.deltaberg.config.NamePatterns.loose;

import io.deltaberg.config.Exclusion;
import io.deltaberg.config.NamePatterns;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableRefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * What a warehouse's settings keep from being served. An {@code exclude} pattern that matches a
 * namespace hides all that is in it. Thread-safe.
 */
public final class Exclusions {
  private static final Pattern QUALIFIED = Pattern.compile("[.*]");
  private static final Pattern WILDCARDS = Pattern.compile("[.*?]*");

  private final WarehouseSettings settings;
  private final List<Rule> rules;
  private final List<KeyedColumns> keyedColumns = new ArrayList<>();
  private final Set<Exclusion> used = ConcurrentHashMap.newKeySet();

  /**
   * @param loose matches the loose forms of the names that the pattern may have been meant for
   */
  private record Rule(Exclusion entry, Pattern exact, List<Pattern> loose) {}

  /** An entry of the settings that excludes columns from the table that its key names. */
  private record KeyedColumns(String key, WarehouseSettings.Table table, List<String> readings) {}

  public Exclusions(WarehouseSettings settings) {
    this.settings = settings;
    rules =
        settings.exclude().stream()
            .map(
                entry ->
                    new Rule(
                        entry,
                        NamePatterns.glob(entry.text()),
                        readings(entry.text()).stream().map(NamePatterns::glob).toList()))
            .toList();
    settings
        .tables()
        .forEach(
            (key, table) -> {
              if (table.location() == null
                  && table.settings().columnExclusions().stream().anyMatch(Exclusion::mustMatch)) {
                keyedColumns.add(new KeyedColumns(key, table, readings(key)));
              }
            });
  }

  /** Grants begin with the warehouse's name, so people put it in front of other names too. */
  private List<String> readings(String text) {
    List<String> readings = new ArrayList<>(NamePatterns.looseReadings(text));
    List<String> words = NamePatterns.looseWords(text);
    if (words.stream()
        .allMatch(word -> QUALIFIED.matcher(word).find() && !WILDCARDS.matcher(word).matches())) {
      readings.addAll(words);
    }
    String warehouse = "^" + Pattern.quote(loose(settings.name()) + ".");
    return readings.stream()
        .map(reading -> reading.replaceAll("^\\.+|\\.+$", ""))
        .flatMap(reading -> Stream.of(reading, reading.replaceFirst(warehouse, "")))
        // A pattern such as "* *" is about the very characters that a loose form leaves out.
        .filter(reading -> !WILDCARDS.matcher(reading).matches())
        .filter(reading -> !reading.contains("**") || text.contains("**"))
        .distinct()
        .toList();
  }

  /** Whether a pattern matches this name or one of the namespaces above it. */
  public boolean hide(List<String> path) {
    return !rules.isEmpty() && prefixes(path).anyMatch(this::matches);
  }

  /** {@code scratch.*} leaves nothing in {@code scratch}, so that is hidden too. */
  public boolean hideNamespace(List<String> path) {
    return hide(path) || matches(String.join(".", path) + ".");
  }

  private boolean matches(String name) {
    List<Exclusion> matching =
        rules.stream()
            .filter(rule -> rule.exact().matcher(name).matches())
            .map(Rule::entry)
            .toList();
    used.addAll(matching);
    return !matching.isEmpty();
  }

  /** A report of the patterns that have matched no name so far. */
  public List<Discovery.Skipped> unused(String warehouse) {
    return settings.exclude().stream()
        .filter(entry -> !used.contains(entry))
        .map(
            entry ->
                new Discovery.Skipped(
                    warehouse,
                    "exclude on %s has '%s', which matched no name"
                        .formatted(entry.line(), entry.text())))
        .toList();
  }

  /**
   * Refuses a table that is not hidden if the settings seem meant to hide it, or its columns, and
   * miss its name by a slip.
   *
   * @param exists whether a table has this exact name; asked only about keys that come close
   */
  public void requireNoNearMiss(TableIdentifier table, Predicate<TableIdentifier> exists) {
    String name = table.toString();
    WarehouseSettings.Table own = settings.tables().get(name);
    if (!rules.isEmpty()
        && (own == null || (own.location() == null && settings.catalog() == null))) {
      requireNoNearPattern(table);
    }
    settings
        .namespaces()
        .forEach((key, namespace) -> requireNoNearNamespace(table, key, namespace));
    if (keyedColumns.isEmpty()) {
      return;
    }
    List<String> spellings = looseSpellings(table).toList();
    // A key without a namespace is in the default one, which may not be what its author meant.
    String bare = loose(FolderNames.DEFAULT_NAMESPACE + "." + table.name());
    for (KeyedColumns keyed : keyedColumns) {
      if (!keyed.key().equals(name)
          && keyed.readings().stream().anyMatch(key -> spellings.contains(key) || key.equals(bare))
          && !exists.test(TableIdentifier.parse(keyed.key()))) {
        throw refusal(
            name,
            "%s excludes columns of '%s', which is no table but resembles this one's name"
                .formatted(keyed.table().line(), keyed.key()),
            "Write the name exactly, as in "
                + Remedies.excludeColumns(
                    name, List.of(), keyed.table().settings().excludeColumns()));
      }
    }
  }

  private void requireNoNearNamespace(
      TableIdentifier table, String key, WarehouseSettings.Namespace namespace) {
    String name = table.toString();
    if (name.startsWith(key + ".")
        || settings
            .settingsOf(name)
            .excludeColumns()
            .containsAll(namespace.settings().excludeColumns())) {
      return;
    }
    // A namespace that has a key of its own is not the one that a look-alike was meant for.
    boolean hasOwnKey =
        settings.namespaces().keySet().stream()
            .anyMatch(own -> name.startsWith(own + ".") && loose(own).equals(loose(key)));
    if (!hasOwnKey
        && looseSpellings(table)
            .flatMap(spelling -> prefixes(List.of(spelling.split("\\.", -1))))
            .anyMatch(readings(key)::contains)) {
      throw refusal(
          name,
          "%s excludes columns of the namespace '%s', which resembles this table's name but does not hold it"
              .formatted(namespace.line(), key),
          "Write the namespace's name exactly, or list this table's namespace under `namespaces` too");
    }
  }

  private void requireNoNearPattern(TableIdentifier table) {
    List<String> names =
        looseSpellings(table).flatMap(name -> prefixes(List.of(name.split("\\.", -1)))).toList();
    for (Rule rule : rules) {
      if (rule.loose().stream()
          .anyMatch(pattern -> names.stream().anyMatch(name -> pattern.matcher(name).matches()))) {
        throw refusal(
            table.toString(),
            "exclude on %s has '%s', which resembles its name but does not match it"
                .formatted(rule.entry().line(), rule.entry().text()),
            "Write each name exactly, in a list such as [a.*, b.c]. To serve the table in spite of"
                + " the pattern, "
                + (settings.catalog() == null ? "give it a location" : "list it")
                + " under `tables`");
      }
    }
  }

  /** The default namespace may be left out, and so may the {@code .db} of a metastore's folder. */
  private static Stream<String> looseSpellings(TableIdentifier table) {
    String name = loose(table.toString());
    return Stream.of(name, name.replace(".db.", "."), name.replaceFirst("^default\\.", ""));
  }

  private static Stream<String> prefixes(List<String> path) {
    return IntStream.rangeClosed(1, path.size())
        .mapToObj(depth -> String.join(".", path.subList(0, depth)));
  }

  private static TableRefusedException refusal(String table, String reason, String remedy) {
    return new TableRefusedException(table, reason, remedy, 0, null);
  }
}
