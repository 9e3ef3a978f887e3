package io.deltaberg.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps docs/settings.md in step with the settings that the file can hold. */
class SettingsPageTest {
  private static final Path PAGE = Path.of("../docs/settings.md");
  private static final Pattern HEADING = Pattern.compile("Keys (?:of `(.+?)`|at the top).*");
  private static final Pattern ROW = Pattern.compile("\\| `([^`]+)` \\| ([^|]+) \\| [^|]+ \\|");
  private static final String TABLE = "warehouses.NAME.tables.NAME.";
  private static final String WAREHOUSE = "warehouses.NAME.";

  @Test
  void listsEverySettingAndNoOther() throws IOException {
    Set<String> real = new TreeSet<>();
    collect("", SettingsFile.Root.class, real);
    Set<String> documented = new TreeSet<>(defaults().keySet());
    // The page says once that a table's keys also work for a namespace and a whole warehouse.
    defaults().keySet().stream()
        .filter(key -> key.startsWith(TABLE))
        .forEach(
            key -> {
              documented.add(key.replace(TABLE, WAREHOUSE));
              if (!key.endsWith(".location")) {
                documented.add(key.replace(TABLE, WAREHOUSE + "namespaces.NAME."));
              }
            });

    assertThat(documented).containsExactlyInAnyOrderElementsOf(real);
  }

  @Test
  void theDefaultsThatItStatesChangeNothing(@TempDir Path folder) throws IOException {
    String stated =
        "{%s, warehouses: {lake: {location: /data, %s, history: {%s}}}}"
            .formatted(literals(""), literals(TABLE), literals(TABLE + "history."));

    assertThat(stated).contains("port: ", "grace-period: ", "keep: ");
    assertThat(read(folder, stated)).isEqualTo(SettingsFile.forLocation("/data", Overrides.NONE));
  }

  @Test
  void aTablesSettingsInForceShowEveryKey() {
    assertThat(TableSettingsText.of(TableSettings.DEFAULTS))
        .containsOnlyKeys(Binder.keys(TableKeys.class).keySet());
  }

  @Test
  void itsExamplesAreValid(@TempDir Path folder) throws IOException {
    Matcher example = Pattern.compile("(?s)```yaml\n(.*?)```").matcher(Files.readString(PAGE));
    List<String> examples = example.results().map(block -> block.group(1)).toList();

    assertThat(examples).isNotEmpty();
    for (String yaml : examples) {
      assertThat(read(folder, yaml).warehouses()).isNotEmpty();
    }
  }

  @Test
  void theArchivesExampleIsValid(@TempDir Path folder) throws IOException {
    String example = Files.readString(Path.of("src/assembly/deltaberg.example.yaml"));

    assertThat(read(folder, example).warehouses()).hasSize(1);
  }

  private static Settings read(Path folder, String yaml) throws IOException {
    return SettingsFile.read(
        Files.writeString(folder.resolve("example.yaml"), yaml),
        Map.of("SIGNING_KEY", "k".repeat(32), "SNOWFLAKE_SECRET", "s".repeat(32)),
        Overrides.NONE);
  }

  /** The keys directly in a section whose default is written as a value, as YAML pairs. */
  private static String literals(String section) throws IOException {
    return String.join(
        ", ",
        defaults().entrySet().stream()
            .filter(row -> row.getKey().matches(Pattern.quote(section) + "[a-z-]+"))
            .filter(row -> row.getValue().matches("`[^`]+`"))
            .map(row -> row.getKey().substring(section.length()) + ": " + row.getValue())
            .map(pair -> pair.replace("`", ""))
            .toList());
  }

  private static Map<String, String> defaults() throws IOException {
    Map<String, String> defaults = new TreeMap<>();
    String section = "";
    for (String line : Files.readAllLines(PAGE)) {
      Matcher heading = HEADING.matcher(line);
      Matcher row = ROW.matcher(line);
      if (heading.matches()) {
        section = heading.group(1) == null ? "" : heading.group(1) + ".";
      } else if (row.matches()) {
        defaults.put(section + row.group(1), row.group(2));
      }
    }
    return defaults;
  }

  /** Adds the path of every key that holds a value or a list of values. */
  private static void collect(String path, Type type, Set<String> keys) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      boolean isList = generic.getRawType() == List.class;
      collect(isList ? path : path + ".NAME", arguments[arguments.length - 1], keys);
    } else if (Scalars.isScalar((Class<?>) type)) {
      keys.add(path);
    } else {
      Binder.keys((Class<?>) type)
          .forEach((key, inner) -> collect(path.isEmpty() ? key : path + "." + key, inner, keys));
    }
  }
}
