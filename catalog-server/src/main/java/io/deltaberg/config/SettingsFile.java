package io.deltaberg.config;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.auth.AuthSettings;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.Binder.Inline;
import io.deltaberg.config.Scalars.Size;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** The YAML settings file: its shape, and how it and the flags become {@link Settings}. */
public final class SettingsFile {
  private static final int MAX_CHARACTERS = 16_000_000;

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
      @Nullable String metadataRoot,
      @Nullable List<String> exclude,
      @Nullable StorageSettings storage,
      @Nullable VendingSettings vending,
      @Nullable RefreshSettings refresh,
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
    Binder binder = new Binder(file.toString(), environment);
    Root root = binder.bind(compose(file), Root.class);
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
            WarehouseSettings.of(WarehouseSettings.DEFAULT_NAME, location, flags.metadataRoot())),
        Root.EMPTY,
        flags);
  }

  private static Node compose(Path file) {
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(true);
    options.setCodePointLimit(MAX_CHARACTERS);
    // Binding follows the records' shape, so aliases cannot nest to blow up the result.
    options.setMaxAliasesForCollections(100_000);
    String name = file.toString();
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.ofNullable(new Yaml(options).compose(new UnicodeReader(in)))
          .orElseThrow(() -> new SettingsException(name, "the file is empty; it needs warehouses"));
    } catch (MarkedYAMLException e) {
      // The exception's own message quotes the line, which may hold a secret.
      // So can its problem, when an unquoted secret starts with * and is taken for an alias.
      String problem = e.getProblem().replaceFirst("(undefined alias).*", "$1; quote the value");
      throw new SettingsException(
          name, e.getProblemMark().getLine() + 1, "not valid YAML: " + problem);
    } catch (YAMLException e) {
      throw new SettingsException(name, "not readable as YAML in UTF-8: " + e.getMessage());
    } catch (NoSuchFileException e) {
      throw new SettingsException(name, "no such file");
    } catch (AccessDeniedException e) {
      throw new SettingsException(name, "permission denied");
    } catch (IOException e) {
      throw new SettingsException(name, "cannot be read: " + e.getMessage());
    }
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
    if (entry.location() == null) {
      throw new IllegalArgumentException("warehouse '%s' needs a location".formatted(name));
    }
    TableSettings defaults = entry.defaults().over(TableSettings.DEFAULTS);
    Map<String, WarehouseSettings.Table> tables = new HashMap<>();
    requireNonNullElse(entry.tables(), Map.<String, Table>of())
        .forEach(
            (key, table) ->
                tables.put(
                    binder.at(table, () -> tableName(key, tables)),
                    new WarehouseSettings.Table(table.location(), table.keys().over(defaults))));
    return new WarehouseSettings(
        name,
        entry.location(),
        flags.metadataRoot() != null ? flags.metadataRoot() : entry.metadataRoot(),
        requireNonNullElse(entry.exclude(), List.of()),
        requireNonNullElse(entry.storage(), StorageSettings.DEFAULTS),
        entry.vending(),
        requireNonNullElse(entry.refresh(), RefreshSettings.NONE),
        defaults,
        tables);
  }

  private static String tableName(String key, Map<String, WarehouseSettings.Table> earlier) {
    String name = key.contains(".") ? key : "default." + key;
    if (earlier.containsKey(name)) {
      throw new IllegalArgumentException("table '%s' is listed twice".formatted(name));
    }
    return name;
  }
}
