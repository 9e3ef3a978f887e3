package io.deltaberg.directory.folder;

import static io.deltaberg.directory.FolderNames.DEFAULT_NAMESPACE;
import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Probes;
import io.deltaberg.config.Exclusion;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.Discovery.Skipped;
import io.deltaberg.directory.Exclusions;
import io.deltaberg.directory.FolderNames;
import io.deltaberg.directory.ResolvedTable;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

/**
 * Turns a warehouse's names into locations and back. Folders are namespaces, a folder with a Delta
 * log is a table, and nothing inside a table is either. A table that the settings place is served
 * under that name alone, whatever is excluded.
 */
public final class FolderTableDirectory implements TableDirectory {
  private static final List<String> TOP = List.of();
  private static final List<String> DEFAULT = FolderNames.path(DEFAULT_NAMESPACE);
  private static final Comparator<TableIdentifier> BY_NAME =
      Comparator.comparing((TableIdentifier table) -> String.join("\0", FolderNames.path(table)));

  private final WarehouseLocations layout;
  private final Exclusions exclusions;
  private final Storage storage;
  private final TableFolderCache folders;
  private final Probes probes;
  private final MountGuard mount;

  /** The names that were found, until a load finds no log or the name is resolved again. */
  private final Map<TableIdentifier, ResolvedTable> resolved = new ConcurrentHashMap<>();

  public FolderTableDirectory(
      WarehouseSettings settings, Storage storage, Probes probes, Clock clock) {
    this.layout = new WarehouseLocations(settings);
    this.exclusions = new Exclusions(settings.exclude().stream().map(Exclusion::text).toList());
    this.storage = storage;
    this.folders = new TableFolderCache(storage, probes, clock);
    this.probes = probes;
    this.mount = new MountGuard(layout.location(), storage);
  }

  /** What one folder holds. Tables map to their locations. */
  private record Children(
      List<List<String>> namespaces, Map<TableIdentifier, String> tables, List<Skipped> skipped) {
    static Children none() {
      return new Children(new ArrayList<>(), new LinkedHashMap<>(), new ArrayList<>());
    }
  }

  @Override
  public Optional<ResolvedTable> resolve(TableIdentifier name) {
    ResolvedTable known = resolved.get(name);
    return known != null ? Optional.of(known) : resolveAgain(name);
  }

  @Override
  public Optional<ResolvedTable> resolveAgain(TableIdentifier name) {
    Optional<ResolvedTable> found = locate(name).map(location -> remember(name, location));
    if (found.isEmpty()) {
      resolved.remove(name);
    }
    return found;
  }

  private ResolvedTable remember(TableIdentifier name, String location) {
    ResolvedTable table = new ResolvedTable(name, location, layout.location(), storage);
    resolved.put(name, table);
    return table;
  }

  /** The location of a table, if the store has a log there now. */
  private Optional<String> locate(TableIdentifier table) {
    String placed = layout.explicit().get(table);
    Optional<String> found =
        placed != null ? Optional.of(placed).filter(folders::isTable) : locateByName(table);
    if (found.isEmpty()) {
      mount.require();
    }
    return found;
  }

  private Optional<String> locateByName(TableIdentifier table) {
    if (!table.hasNamespace() || exclusions.hide(FolderNames.path(table))) {
      return Optional.empty();
    }
    if (loneTable().equals(Optional.of(table)) && folders.isTable(layout.location())) {
      return Optional.of(layout.location());
    }
    List<List<String>> candidates =
        table.namespace().equals(DEFAULT_NAMESPACE)
            ? List.of(List.of(table.name()), FolderNames.path(table))
            : List.of(FolderNames.path(table));
    return candidates.stream()
        .filter(path -> isReachable(path) && depthOfFirstTable(path) == path.size())
        .map(layout::locationOf)
        .findFirst();
  }

  @Override
  public Optional<TableIdentifier> tableAt(String location) {
    for (Map.Entry<TableIdentifier, String> placed : layout.explicit().entrySet()) {
      if (location.equals(placed.getValue()) || Locations.isInside(location, placed.getValue())) {
        return Optional.of(placed.getKey());
      }
    }
    String root = layout.location();
    if (!location.equals(root) && !Locations.isInside(location, root)) {
      return Optional.empty();
    }
    if (folders.isTable(root)) {
      return loneTable();
    }
    List<String> levels = List.of(location.substring(root.length()).split("/"));
    for (int end = 2; end <= levels.size(); end++) {
      List<String> path = levels.subList(1, end);
      if (!isReachable(path)) {
        break;
      }
      String folder = layout.locationOf(path);
      if (folders.isTable(folder)) {
        return Optional.of(FolderNames.table(path))
            .filter(table -> locate(table).equals(Optional.of(folder)));
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean namespaceExists(Namespace namespace) {
    List<String> path = FolderNames.path(namespace);
    if (path.isEmpty()) {
      return false;
    }
    if (!placedBelow(path).isEmpty()
        || (isPlainFolder(path) && storage.isFolder(layout.locationOf(path)))
        || (path.equals(DEFAULT) && !top().tables().isEmpty())) {
      return true;
    }
    mount.require();
    return false;
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    List<String> path = FolderNames.path(parent);
    Children children = path.isEmpty() ? top() : children(path);
    SortedSet<String> names = new TreeSet<>();
    children.namespaces().forEach(child -> names.add(child.get(path.size())));
    if (path.isEmpty() && !children.tables().isEmpty()) {
      names.addAll(DEFAULT);
    }
    placedBelow(path).stream()
        .filter(table -> table.namespace().length() > path.size())
        .forEach(table -> names.add(table.namespace().level(path.size())));
    if (names.isEmpty() && children.tables().isEmpty()) {
      requireNamespace(parent);
    }
    return names.stream()
        .map(name -> FolderNames.namespace(FolderNames.child(path, name)))
        .toList();
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    List<String> path = FolderNames.path(namespace);
    if (path.isEmpty()) {
      return List.of();
    }
    SortedSet<TableIdentifier> tables = new TreeSet<>(BY_NAME);
    tables.addAll(children(path).tables().keySet());
    if (path.equals(DEFAULT)) {
      tables.addAll(top().tables().keySet());
    }
    tables.addAll(
        present(placedBelow(path).stream().filter(t -> t.namespace().equals(namespace)).toList()));
    if (tables.isEmpty()) {
      requireNamespace(namespace);
    }
    return List.copyOf(tables);
  }

  @Override
  public Discovery discover() {
    SortedMap<TableIdentifier, String> tables = new TreeMap<>(BY_NAME);
    List<Skipped> skipped = new ArrayList<>();
    List<Children> level = List.of(top());
    while (!level.isEmpty()) {
      List<List<String>> below = new ArrayList<>();
      for (Children children : level) {
        children
            .tables()
            .forEach(
                (table, location) -> {
                  if (tables.putIfAbsent(table, location) != null) {
                    skipped.add(new Skipped(location, "another table has its name"));
                  }
                });
        skipped.addAll(children.skipped());
        below.addAll(children.namespaces());
      }
      level = probes.map(below, this::list);
    }
    present(placedBelow(TOP))
        .forEach(table -> tables.put(table, requireNonNull(layout.explicit().get(table))));
    Set<String> found =
        tables.keySet().stream().map(TableIdentifier::toString).collect(Collectors.toSet());
    layout
        .named()
        .forEach(
            (name, location) -> {
              if (!found.contains(name)) {
                skipped.add(
                    new Skipped(location, "the settings name " + name + ", but no table is there"));
              }
            });
    resolved.keySet().retainAll(tables.keySet());
    tables.forEach(this::remember);
    return new Discovery(Collections.unmodifiableSortedMap(tables), List.copyOf(skipped));
  }

  @Override
  public void noteNoLog(TableIdentifier name, String location) {
    mount.require();
    folders.forget(location);
    resolved.remove(name);
  }

  private void requireNamespace(Namespace namespace) {
    if (!namespace.isEmpty() && !namespaceExists(namespace)) {
      throw new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
    }
  }

  private Children top() {
    if (!folders.isTable(layout.location())) {
      return list(TOP);
    }
    Children children = Children.none();
    loneTable().ifPresent(table -> children.tables().put(table, layout.location()));
    return children;
  }

  private Children children(List<String> path) {
    return isPlainFolder(path) ? list(path) : Children.none();
  }

  private Children list(List<String> parent) {
    Children children = Children.none();
    List<List<String>> paths = new ArrayList<>();
    List<String> names = storage.list(layout.locationOf(parent), null).folders();
    if (names.isEmpty()) {
      mount.require();
    }
    if (names.contains(DeltaLog.FOLDER_NAME)) {
      // It has become a table since it was last probed.
      folders.forget(layout.locationOf(parent));
      return children;
    }
    for (String name : names) {
      List<String> path = FolderNames.child(parent, name);
      whySkipped(path)
          .ifPresentOrElse(
              reason -> children.skipped().add(new Skipped(layout.locationOf(path), reason)),
              () -> paths.add(path));
    }
    Set<String> tables = folders.tablesAmong(paths.stream().map(layout::locationOf).toList());
    for (List<String> path : paths) {
      String folder = layout.locationOf(path);
      boolean isTable = tables.contains(folder);
      TableIdentifier table = FolderNames.table(path);
      if (isTable ? exclusions.hide(FolderNames.path(table)) : exclusions.hideNamespace(path)) {
        children.skipped().add(new Skipped(folder, "it is excluded"));
      } else if (!isTable) {
        children.namespaces().add(path);
      } else if (layout.explicit().containsKey(table)) {
        children.skipped().add(new Skipped(folder, "another table has its name"));
      } else {
        children.tables().put(table, folder);
      }
    }
    return children;
  }

  private Optional<String> whySkipped(List<String> path) {
    Optional<String> fault = FolderNames.fault(path);
    if (fault.isPresent()) {
      return fault;
    }
    String folder = layout.locationOf(path);
    if (exclusions.hide(path)) {
      return Optional.of("it is excluded");
    }
    if (layout.isMetadataFolder(folder)) {
      return Optional.of("it is the metadata root");
    }
    if (layout.explicit().containsValue(folder)) {
      return Optional.of("the settings give its table a name");
    }
    return layout.linkTarget(folder).flatMap(this::whyLinkIsSkipped);
  }

  /**
   * A second name would escape the grants and exclusions of the first. A publication also belongs
   * to one location, so the table would look like a fresh copy under each name in turn.
   */
  private Optional<String> whyLinkIsSkipped(List<String> target) {
    if (target.get(0).isEmpty() || target.get(0).equals("..")) {
      return Optional.of("it is a link to the top of the warehouse, or out of it");
    }
    String folder = layout.locationOf(target);
    boolean hasName =
        FolderNames.fault(target).isEmpty()
            || layout.explicit().values().stream()
                .anyMatch(table -> WarehouseLocations.overlap(table, folder));
    return hasName ? Optional.of("it is a link to " + String.join(".", target)) : Optional.empty();
  }

  /** Whether a walk from the top would skip no folder of this path. */
  private boolean isReachable(List<String> path) {
    return FolderNames.fault(path).isEmpty()
        && prefixes(path).stream().skip(1).allMatch(prefix -> whySkipped(prefix).isEmpty());
  }

  /** Whether a folder at this path, if there is one, is a namespace. */
  private boolean isPlainFolder(List<String> path) {
    return isReachable(path) && !exclusions.hideNamespace(path) && depthOfFirstTable(path) < 0;
  }

  /** How many folders down a path the first table is: 0 for the warehouse itself, -1 if none. */
  private int depthOfFirstTable(List<String> path) {
    List<String> way = prefixes(path).stream().map(layout::locationOf).toList();
    return probes.map(way, folders::isTable).indexOf(true);
  }

  /** From the empty path to the whole one. */
  private static List<List<String>> prefixes(List<String> path) {
    List<List<String>> prefixes = new ArrayList<>();
    for (int end = 0; end <= path.size(); end++) {
      prefixes.add(path.subList(0, end));
    }
    return prefixes;
  }

  /** The name of a warehouse's location when that is itself a table. */
  private Optional<TableIdentifier> loneTable() {
    String root = layout.location();
    return Optional.of(FolderNames.table(List.of(root.substring(root.lastIndexOf('/') + 1))))
        .filter(table -> !exclusions.hide(FolderNames.path(table)))
        .filter(table -> !layout.explicit().containsKey(table))
        .filter(table -> !layout.explicit().containsValue(root));
  }

  /** The tables with explicit locations in a namespace or below it. */
  private List<TableIdentifier> placedBelow(List<String> path) {
    return layout.explicit().keySet().stream()
        .filter(table -> table.namespace().length() >= path.size())
        .filter(table -> FolderNames.path(table).subList(0, path.size()).equals(path))
        .toList();
  }

  private List<TableIdentifier> present(List<TableIdentifier> placed) {
    Map<TableIdentifier, String> locations = layout.explicit();
    Set<String> tables = folders.tablesAmong(placed.stream().map(locations::get).toList());
    return placed.stream().filter(table -> tables.contains(locations.get(table))).toList();
  }
}
