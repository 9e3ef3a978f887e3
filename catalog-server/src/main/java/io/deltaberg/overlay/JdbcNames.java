package io.deltaberg.overlay;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The names that the overlay can hold. {@code JdbcCatalog} joins a namespace's levels with dots, so
 * a level with a dot would be a second name for another namespace, under other grants.
 */
final class JdbcNames {
  private static final int MAX_LENGTH = 255;
  private static final Pattern PART = Pattern.compile("(?!\\.\\.?$)[^/\\\\\\p{Cc}\\p{Cs}]+");

  private JdbcNames() {}

  static boolean fits(Namespace namespace) {
    return !namespace.isEmpty()
        && stored(namespace).length() <= MAX_LENGTH
        && Arrays.stream(namespace.levels())
            .allMatch(level -> !level.contains(".") && PART.matcher(level).matches());
  }

  static boolean fits(TableIdentifier name) {
    return fits(name.namespace())
        && name.name().length() <= MAX_LENGTH
        && PART.matcher(name.name()).matches();
  }

  static IllegalArgumentException unfit(Object name) {
    return new IllegalArgumentException(
        ("Cannot use the name '%s': a native name and its namespace each have 1 to %d characters"
                + " and no slash, backslash or control character, and a namespace level has no dot")
            .formatted(name, MAX_LENGTH));
  }

  static String stored(Namespace namespace) {
    return String.join(".", namespace.levels());
  }

  static TableIdentifier parse(String storedNamespace, String name) {
    return TableIdentifier.of(Namespace.of(storedNamespace.split("\\.")), name);
  }
}
