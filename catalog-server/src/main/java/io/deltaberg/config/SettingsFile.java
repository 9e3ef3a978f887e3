package io.deltaberg.config;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.auth.AuthSettings;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.Binder.Inline;
import io.deltaberg.config.Scalars.Size;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The YAML settings file: its shape, and how it and the flags become {@link Settings}. */
public final class SettingsFile {
  /** What no name has, and what only a regular expression would begin or end with. */
  private static final Pattern IMPOSSIBLE_PATTERN =
      Pattern.compile("[/\\\\\\p{Cc}]|^\\.[*+]|^\\^|[*+]\\$$");

  /** Paths, patterns, references to the environment and empty names. */
  private static final Pattern IMPOSSIBLE_TABLE =
      Pattern.compile("[/\\\\\\p{Cc}*?]|\\$\\{|^\\.|^$");

  private SettingsFile() {}

  record Root(
      @Nullable Map<String, Warehouse> warehouses,
      @Nullable AuthSettings auth,
      @Nullable String host,
      @Nullable Integer port,
      Settings.@Nullable Tls tls,
      Settings.@Nullable LogFormat logFormat,
      @Nullable Size cacheSize,
      @Nullable OverlaySettings writable) {

    static final Root EMPTY = new Root(null, null, null, null, null, null, null, null);
  }

  record Warehouse(
      @Nullable String location,
      @Nullable CatalogSettings catalog,
      @Nullable List<String> allowedLocations,
      @Nullable String metadataRoot,
      @Nullable List<Exclusion> exclude,
      @Nullable StorageSettings storage,
      @Nullable VendingSettings vending,
      @Nullable RefreshSettings refresh,
      @Nullable Size maxTotalCopySize,
      @Nullable Map<String, TableKeys> namespaces,
      @Nullable Map<String, Table> tables,
      @Inline TableKeys defaults) {}

  record Table(@Nullable String location, @Inline TableKeys keys) {}

  /**
   * Reads a file.
   *
   * @param environment what {@code ${NAME}} reads
   * @throws SettingsException for anything wrong with the file
   */
  public static Settings read(Path file, Map<String, String> environment, Overrides flags) {
    return read(file, environment, flags, new InputFiles());
  }

  /** The same, noting each file that it opens, even if it then fails. */
  public static Settings read(
      Path file, Map<String, String> environment, Overrides flags, InputFiles files) {
    Binder binder = new Binder(file.toString(), environment, files);
    Root root = binder.bind(SettingsText.compose(file.toString(), files.read(file)), Root.class);
    List<WarehouseSettings> warehouses = new ArrayList<>();
    requireNonNullElse(root.warehouses(), Map.<String, Warehouse>of())
        .forEach(
            (name, entry) ->
                warehouses.add(binder.at(entry, () -> warehouse(name, entry, flags, binder))));
    return binder.at(root, () -> settings(warehouses, root, flags));
  }

  /** The settings that a location on the command line stands for. */
  public static Settings forLocation(String location, Overrides flags) {
    return settings(
        List.of(
            WarehouseSettings.of(
                WarehouseSettings.DEFAULT_NAME,
                location,
                flags.metadataRoot(),
                TableSettings.DEFAULTS.withPartitionTimeZone(flags.partitionTimeZone()))),
        Root.EMPTY,
        flags);
  }

  private static Settings settings(List<WarehouseSettings> warehouses, Root root, Overrides flags) {
    return new Settings(
        warehouses,
        root.auth(),
        first(flags.host(), root.host(), Settings.DEFAULT_HOST),
        first(flags.port(), root.port(), Settings.DEFAULT_PORT),
        root.tls(),
        first(flags.logFormat(), root.logFormat(), Settings.LogFormat.TEXT),
        root.cacheSize() == null ? Settings.defaultCacheSize() : root.cacheSize().bytes(),
        root.writable() == null && flags.writable() ? OverlaySettings.DEFAULTS : root.writable());
  }

  private static <T> T first(@Nullable T flag, @Nullable T file, T otherwise) {
    return requireNonNullElse(flag, requireNonNullElse(file, otherwise));
  }

  private static WarehouseSettings warehouse(
      String name, Warehouse entry, Overrides flags, Binder binder) {
    TableSettings defaults =
        entry
            .defaults()
            .over(TableSettings.DEFAULTS)
            .withPartitionTimeZone(flags.partitionTimeZone());
    Map<String, WarehouseSettings.Namespace> namespaces = new HashMap<>();
    // In name order, so that a namespace comes after those that it inherits from.
    new TreeMap<>(requireNonNullElse(entry.namespaces(), Map.<String, TableKeys>of()))
        .forEach(
            (key, keys) ->
                namespaces.put(
                    binder.at(keys, () -> namespaceName(key)),
                    new WarehouseSettings.Namespace(
                        keys.over(WarehouseSettings.inherited(key, namespaces, defaults)),
                        binder.lineOf(keys))));
    Map<String, WarehouseSettings.Table> tables = new HashMap<>();
    requireNonNullElse(entry.tables(), Map.<String, Table>of())
        .forEach(
            (key, table) -> {
              String dotted = binder.at(table, () -> tableName(key, table, tables));
              TableSettings own =
                  table
                      .keys()
                      .forOneTable(WarehouseSettings.inherited(dotted, namespaces, defaults));
              tables.put(
                  dotted, new WarehouseSettings.Table(table.location(), own, binder.lineOf(table)));
            });
    List<Exclusion> exclude = requireNonNullElse(entry.exclude(), List.of());
    for (Exclusion pattern : exclude) {
      if (IMPOSSIBLE_PATTERN.matcher(pattern.text()).find()) {
        throw binder.error(
            pattern.line(),
            ("exclude has '%s', which can match no name; join names with dots, and use only the"
                    + " wildcards * and ?, as in [scratch.*, sales.tmp_?]")
                .formatted(printable(pattern.text())));
      }
    }
    return new WarehouseSettings(
        name,
        entry.location(),
        entry.catalog(),
        requireNonNullElse(entry.allowedLocations(), List.of()),
        flags.metadataRoot() != null ? flags.metadataRoot() : entry.metadataRoot(),
        exclude,
        requireNonNullElse(entry.storage(), StorageSettings.DEFAULTS),
        entry.vending(),
        requireNonNullElse(entry.refresh(), RefreshSettings.NONE),
        entry.maxTotalCopySize() == null ? Long.MAX_VALUE : entry.maxTotalCopySize().bytes(),
        defaults,
        namespaces,
        tables);
  }

  private static String namespaceName(String key) {
    if (IMPOSSIBLE_TABLE.matcher(key).find() || key.endsWith(".")) {
      throw new IllegalArgumentException(
          "'%s' is not one namespace's name, such as sales or sales.eu".formatted(printable(key)));
    }
    return key;
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }

  private static String tableName(
      String key, Table table, Map<String, WarehouseSettings.Table> earlier) {
    if (table.location() == null && IMPOSSIBLE_TABLE.matcher(key).find()) {
      throw new IllegalArgumentException(
          ("'%s' is not one table's name, such as sales.orders; a key for many tables goes on the"
                  + " warehouse, or under namespaces")
              .formatted(printable(key)));
    }
    String name = key.contains(".") ? key : "default." + key;
    if (earlier.containsKey(name)) {
      throw new IllegalArgumentException("table '%s' is listed twice".formatted(name));
    }
    return name;
  }
}
