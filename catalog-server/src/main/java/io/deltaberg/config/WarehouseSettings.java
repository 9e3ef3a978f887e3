package io.deltaberg.config;

import static io.deltaberg.config.error.InvalidSettingException.require;

import io.deltaberg.auth.vending.VendingSettings;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One lake. Locations are spelled as the user wrote them.
 *
 * @param location the folder of tables; null if a catalog names them
 * @param allowedLocations where a catalog's tables may lie; empty without a catalog
 * @param exclude patterns over dotted names, in which {@code *} and {@code ?} are wildcards
 * @param maxTotalCopySize bytes that the repaired copies of all tables may take in storage
 * @param defaults in force for the tables that neither {@code namespaces} nor {@code tables} covers
 * @param namespaces by dotted name
 * @param tables by dotted name, which always includes the namespace
 */
public record WarehouseSettings(
    String name,
    @Nullable String location,
    @Nullable CatalogSettings catalog,
    List<String> allowedLocations,
    @Nullable String metadataRoot,
    List<Exclusion> exclude,
    StorageSettings storage,
    @Nullable VendingSettings vending,
    RefreshSettings refresh,
    long maxTotalCopySize,
    TableSettings defaults,
    Map<String, Namespace> namespaces,
    Map<String, Table> tables) {

  /** The name of the warehouse that a location on the command line makes. */
  public static final String DEFAULT_NAME = "lake";

  /** A name is a URL prefix, which clients send unescaped, and the first part of a grant. */
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");

  /** As a prefix, these would be mistaken for the start of a path that has none. */
  private static final List<String> RESERVED_NAMES =
      List.of("config", "namespaces", "oauth", "tables", "transactions", "views");

  public WarehouseSettings {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a warehouse's name must be up to 64 letters, digits, _ and -, but is '%s'"
              .formatted(name));
    }
    if (RESERVED_NAMES.contains(name)) {
      throw new IllegalArgumentException(
          "a warehouse cannot be named '%s', which is a word in the REST paths".formatted(name));
    }
    if (catalog == null) {
      if (location == null) {
        throw new IllegalArgumentException(
            "warehouse '%s' needs a location or a catalog".formatted(name));
      }
      require(!location.isBlank(), "location", "a location must not be empty");
      require(allowedLocations.isEmpty(), "allowed-locations", "allowed-locations needs a catalog");
    } else {
      require(location == null, "location", "give location or catalog, not both");
      require(
          !allowedLocations.isEmpty() && allowedLocations.stream().noneMatch(String::isBlank),
          "allowed-locations",
          "a catalog needs allowed-locations: the folders in which its tables may lie");
      require(
          catalog.type() != CatalogSettings.Type.UNITY || metadataRoot != null,
          "metadata-root",
          "a unity catalog needs metadata-root, because Unity's credentials only read");
      require(
          tables.values().stream().allMatch(table -> table.location() == null),
          "tables",
          "with a catalog, a table takes no location: register it in the catalog");
    }
    allowedLocations = List.copyOf(allowedLocations);
    require(
        metadataRoot == null || !metadataRoot.isBlank(),
        "metadata-root",
        "a location must not be empty");
    exclude = List.copyOf(exclude);
    namespaces = Collections.unmodifiableMap(new TreeMap<>(namespaces));
    tables = Collections.unmodifiableMap(new TreeMap<>(tables));
  }

  /** The defaults, for a lake at this location. */
  public static WarehouseSettings of(String name, String location, @Nullable String metadataRoot) {
    return of(name, location, metadataRoot, TableSettings.DEFAULTS);
  }

  static WarehouseSettings of(
      String name, String location, @Nullable String metadataRoot, TableSettings defaults) {
    return new WarehouseSettings(
        name,
        location,
        null,
        List.of(),
        metadataRoot,
        List.of(),
        StorageSettings.DEFAULTS,
        null,
        RefreshSettings.NONE,
        Long.MAX_VALUE,
        defaults,
        Map.of(),
        Map.of());
  }

  public TableSettings settingsOf(String dottedName) {
    Table table = tables.get(dottedName);
    return table == null ? inherited(dottedName, namespaces, defaults) : table.settings();
  }

  /** The settings of the warehouse, and of each namespace and table that has its own. */
  public Stream<TableSettings> allTableSettings() {
    return Stream.of(
            Stream.of(defaults),
            namespaces.values().stream().map(Namespace::settings),
            tables.values().stream().map(Table::settings))
        .flatMap(Function.identity());
  }

  /** The settings of the nearest namespace above a name, or else the warehouse's. */
  static TableSettings inherited(
      String dottedName, Map<String, Namespace> namespaces, TableSettings defaults) {
    for (int dot = dottedName.lastIndexOf('.');
        dot > 0;
        dot = dottedName.lastIndexOf('.', dot - 1)) {
      Namespace above = namespaces.get(dottedName.substring(0, dot));
      if (above != null) {
        return above.settings();
      }
    }
    return defaults;
  }

  /** A namespace that the settings name. Its settings are those of every table inside it. */
  public record Namespace(TableSettings settings, SettingsLine line) {}

  /**
   * A table that the settings name.
   *
   * @param location null if the table is where its name says
   */
  public record Table(@Nullable String location, TableSettings settings, SettingsLine line) {}
}
