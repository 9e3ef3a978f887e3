package io.deltaberg.directory;

import io.deltaberg.config.Exclusion;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Where a warehouse's settings put things. Locations are canonical. */
public final class WarehouseLocations {
  private final List<String> lakes;
  private final String location;
  private final @Nullable String metadataRoot;
  private final Map<TableIdentifier, String> explicit = new LinkedHashMap<>();
  private final Map<String, String> named = new LinkedHashMap<>();

  /**
   * @throws IllegalArgumentException if a location is malformed, or two tables overlap
   */
  public WarehouseLocations(WarehouseSettings settings) {
    lakes =
        (settings.location() == null ? settings.allowedLocations() : List.of(settings.location()))
            .stream().map(Locations::canonical).distinct().toList();
    location = lakes.get(0);
    String root = settings.metadataRoot();
    metadataRoot = root == null ? null : Locations.canonical(root);
    if (settings.catalog() != null) {
      requireLakesOutsideMetadataRoot();
      return;
    }
    settings
        .tables()
        .forEach(
            (name, table) -> {
              if (table.location() == null) {
                named.put(name, location + "/" + name.replace('.', '/'));
              } else {
                String placed = Locations.canonical(table.location());
                addExplicit(name, placed);
                named.put(name, placed);
              }
            });
    settings.tables().forEach(this::requireExclusionsApply);
  }

  /** A catalog's table is never served from the metadata root, so such a lake would be empty. */
  private void requireLakesOutsideMetadataRoot() {
    for (String lake : lakes) {
      if (metadataRoot != null && Locations.isAtOrInside(lake, metadataRoot)) {
        throw new IllegalArgumentException(
            "metadata-root holds the allowed location %s; give it a folder of its own"
                .formatted(lake));
      }
    }
  }

  /** A folder that is served under another name does not get the settings of its own name. */
  private void requireExclusionsApply(String name, WarehouseSettings.Table table) {
    if (table.location() != null
        || table.settings().columnExclusions().stream().noneMatch(Exclusion::mustMatch)) {
      return;
    }
    explicit.forEach(
        (other, placed) -> {
          if (Locations.isInside(placed, location)
              && name.equals(
                  FolderNames.table(List.of(placed.substring(location.length() + 1).split("/")))
                      .toString())) {
            throw new IllegalArgumentException(
                "%s excludes columns of %s, whose folder is served as %s; move the key there"
                    .formatted(table.line(), name, other));
          }
        });
  }

  private void addExplicit(String name, String tableLocation) {
    List<String> path = List.of(name.split("\\.", -1));
    Optional<String> fault = FolderNames.fault(path);
    if (fault.isPresent()) {
      throw new IllegalArgumentException(
          "'%s' cannot be a table's name: %s".formatted(name, fault.get()));
    }
    if (Locations.isInside(location, tableLocation)
        || (tableLocation + "/").contains("/" + OutputPaths.FOLDER_NAME + "/")) {
      throw new IllegalArgumentException(
          "table %s can neither hold its warehouse nor lie in a %s folder"
              .formatted(name, OutputPaths.FOLDER_NAME));
    }
    explicit.forEach(
        (other, otherLocation) -> {
          if (overlap(tableLocation, otherLocation)) {
            throw new IllegalArgumentException(
                "tables %s and %s have the same location, or one lies inside the other"
                    .formatted(other, name));
          }
        });
    explicit.put(FolderNames.table(path), tableLocation);
  }

  /** The folder of tables or, with a catalog, the first allowed location. */
  public String location() {
    return location;
  }

  /** The folder of tables, or all of a catalog's allowed locations. */
  public List<String> lakes() {
    return lakes;
  }

  public @Nullable String metadataRoot() {
    return metadataRoot;
  }

  /** The lakes, and the locations of the tables that have their own. */
  public List<String> tableRoots() {
    List<String> roots = new ArrayList<>(lakes);
    roots.addAll(explicit.values());
    return roots;
  }

  /** The table roots and the metadata root: all that the warehouse may touch. */
  public List<String> roots() {
    List<String> roots = tableRoots();
    if (metadataRoot != null) {
      roots.add(metadataRoot);
    }
    return roots;
  }

  /** The folder for our files about the table at a location. */
  public String ownFolder(String tableLocation) {
    return mirror(tableLocation) + "/" + OutputPaths.FOLDER_NAME;
  }

  /**
   * A location's counterpart under the metadata root, or itself if there is none. The whole
   * location is spelled out, so lakes and servers can share a root without colliding, and a table
   * keeps its metadata whatever it or its warehouse is called.
   */
  public String mirror(String sourceLocation) {
    return metadataRoot == null ? sourceLocation : metadataRoot + spelledOut(sourceLocation);
  }

  /** Whether a folder is a location's counterpart under some metadata root. */
  public static boolean isMirror(String folder, String sourceLocation) {
    return folder.endsWith(spelledOut(sourceLocation));
  }

  private static String spelledOut(String location) {
    // Azure's container@account would look like a user name to some URL parsers.
    return "/" + location.replaceFirst("^(\\w+://[^/@]+)@", "$1/").replaceFirst(":/+", "/");
  }

  /** Whether a folder exists only to hold our files. */
  public boolean isMetadataFolder(String folder) {
    if (metadataRoot == null) {
      return false;
    }
    return metadataRoot.equals(location)
        ? tableRoots().stream().anyMatch(root -> Locations.isInside(mirror(root), folder))
        : metadataRoot.equals(folder);
  }

  /** Where a folder leads, relative to the warehouse, if it is a symbolic link on a local disk. */
  public Optional<List<String>> linkTarget(String folder) {
    Optional<Path> link = Locations.localPath(folder).filter(Files::isSymbolicLink);
    if (link.isEmpty()) {
      return Optional.empty();
    }
    try {
      Path root = Locations.localPath(location).orElseThrow().toRealPath();
      return Optional.of(List.of(root.relativize(link.get().toRealPath()).toString().split("/")));
    } catch (IOException leadsNowhere) {
      return Optional.empty();
    }
  }

  public Map<TableIdentifier, String> explicit() {
    return Collections.unmodifiableMap(explicit);
  }

  /** Where each table that the settings mention is expected, by dotted name. */
  public Map<String, String> named() {
    return Collections.unmodifiableMap(named);
  }

  public String locationOf(List<String> path) {
    return path.isEmpty() ? location : location + "/" + String.join("/", path);
  }

  public static boolean overlap(String one, String other) {
    return one.equals(other) || Locations.isInside(one, other) || Locations.isInside(other, one);
  }
}
