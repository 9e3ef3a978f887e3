package io.deltaberg.directory.folder;

import static io.deltaberg.directory.FolderNames.DEFAULT_NAMESPACE;
import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.Discovery.Skipped;
import io.deltaberg.directory.DropSafeStorage;
import io.deltaberg.directory.Exclusions;
import io.deltaberg.directory.FolderNames;
import io.deltaberg.directory.ResolvedTable;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.directory.folder.FolderKinds.Kind;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.TableRefusedException;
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
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a warehouse's names into locations and back. Folders are namespaces, a folder with a Delta
 * log is a table, and nothing inside a table is either. A table that the settings place is served
 * under that name alone, whatever is excluded.
 */
public final class FolderTableDirectory implements TableDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(FolderTableDirectory.class);
  private static final String DATABASE_SUFFIX = ".db";
  private static final List<String> TOP = List.of();
  private static final List<String> DEFAULT = FolderNames.path(DEFAULT_NAMESPACE);
  private static final Comparator<TableIdentifier> BY_NAME =
      Comparator.comparing((TableIdentifier table) -> String.join("\0", FolderNames.path(table)));

  private final WarehouseLocations locations;
  private final Exclusions exclusions;
  private final Storage storage;
  private final SkippedFolders skips;
  private final FolderKinds folders;
  private final Parallel probes;
  private final WarehouseDisks disks;

  /** The names that were found, until a load finds no log or the name is resolved again. */
  private final Map<TableIdentifier, ResolvedTable> resolved = new ConcurrentHashMap<>();

  public FolderTableDirectory(
      WarehouseSettings settings, Storage storage, Parallel probes, Clock clock) {
    this.locations = new WarehouseLocations(settings);
    this.exclusions = new Exclusions(settings);
    this.skips = new SkippedFolders(locations, exclusions);
    this.storage = storage;
    this.disks = new WarehouseDisks(locations, storage);
    this.folders = new FolderKinds(storage, probes, clock, disks);
    this.probes = probes;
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
    Optional<String> location = locate(name);
    if (location.isEmpty()) {
      resolved.remove(name);
    }
    return location.map(found -> remember(name, found));
  }

  @Override
  public Optional<TableIdentifier> listedSpelling(TableIdentifier asked) {
    return listedSpelling(asked.namespace())
        .map(folder -> TableIdentifier.of(folder, asked.name()));
  }

  /** A metastore keeps {@code sales} in {@code sales.db}, which some clients cannot spell. */
  @Override
  public Optional<Namespace> listedSpelling(Namespace asked) {
    int last = asked.length() - 1;
    if (last < 0 || asked.level(last).isEmpty() || asked.level(last).endsWith(DATABASE_SUFFIX)) {
      return Optional.empty();
    }
    return Optional.of(
        FolderNames.namespace(
            FolderNames.child(
                FolderNames.path(asked).subList(0, last), asked.level(last) + DATABASE_SUFFIX)));
  }

  private ResolvedTable remember(TableIdentifier name, String location) {
    try {
      exclusions.requireNoNearMiss(name, other -> locate(other).isPresent());
    } catch (TableRefusedException e) {
      resolved.remove(name);
      throw e;
    }
    ResolvedTable table =
        new ResolvedTable(
            name, location, locations.location(), DropSafeStorage.of(storage, location), null, "");
    resolved.put(name, table);
    return table;
  }

  /** The location of a table, if the store has a log there now. */
  private Optional<String> locate(TableIdentifier table) {
    String placed = locations.explicit().get(table);
    if (placed != null) {
      return Optional.of(placed).filter(folder -> confirm(folder, folders.isTable(folder)));
    }
    disks.requirePresent(locations.location());
    if (!table.hasNamespace() || exclusions.hide(FolderNames.path(table))) {
      return Optional.empty();
    }
    if (loneTable().equals(Optional.of(table)) && folders.isTable(locations.location())) {
      return Optional.of(locations.location());
    }
    List<List<String>> candidates =
        table.namespace().equals(DEFAULT_NAMESPACE)
            ? List.of(List.of(table.name()), FolderNames.path(table))
            : List.of(FolderNames.path(table));
    return candidates.stream()
        .filter(skips::isReachable)
        .filter(path -> confirm(locations.locationOf(path), isOutermostTable(path)))
        .map(locations::locationOf)
        .findFirst();
  }

  /** Passes on whether a table was found, once an absent disk is ruled out. */
  private boolean confirm(String folder, boolean found) {
    if (found) {
      disks.noteWayTo(folder);
    } else {
      disks.requirePresent(folder);
    }
    return found;
  }

  @Override
  public Optional<TableIdentifier> tableAt(String location) {
    for (Map.Entry<TableIdentifier, String> placed : locations.explicit().entrySet()) {
      if (Locations.isAtOrInside(location, placed.getValue())) {
        return Optional.of(placed.getKey());
      }
    }
    String root = locations.location();
    if (!Locations.isAtOrInside(location, root)) {
      return Optional.empty();
    }
    if (!folders.isNoTable(root)) {
      return loneTable();
    }
    List<String> levels = List.of(location.substring(root.length()).split("/"));
    for (int end = 2; end <= levels.size(); end++) {
      List<String> path = levels.subList(1, end);
      if (!skips.isReachable(path)) {
        break;
      }
      String folder = locations.locationOf(path);
      if (!folders.isNoTable(folder)) {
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
        || (isPlainFolder(path) && folders.isNamespace(locations.locationOf(path)))
        || (path.equals(DEFAULT) && !top().tables().isEmpty())) {
      return true;
    }
    disks.requirePresent(locations.locationOf(skips.isReachable(path) ? path : TOP));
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
      level = probes.map(below, Parallel.CALLS, this::list);
    }
    present(placedBelow(TOP))
        .forEach(table -> tables.put(table, requireNonNull(locations.explicit().get(table))));
    Set<String> found =
        tables.keySet().stream().map(TableIdentifier::toString).collect(Collectors.toSet());
    locations
        .named()
        .forEach(
            (name, location) -> {
              if (!found.contains(name)) {
                skipped.add(
                    new Skipped(location, "the settings name " + name + ", but no table is there"));
              }
            });
    skipped.addAll(exclusions.unused(locations.location()));
    resolved.keySet().retainAll(tables.keySet());
    tables.forEach(this::rememberUnlessRefused);
    return new Discovery(Collections.unmodifiableSortedMap(tables), List.copyOf(skipped));
  }

  private void rememberUnlessRefused(TableIdentifier name, String location) {
    try {
      remember(name, location);
    } catch (TableRefusedException e) {
      LOG.debug("Whoever resolves {} will be told why it is refused", name, e);
    }
  }

  @Override
  public List<Skipped> tablesInside(String location) {
    return folders.nearestTablesBelow(location).stream()
        .map(inner -> new Skipped(inner, "it lies inside the table at " + location))
        .toList();
  }

  @Override
  public void noteNoLog(TableIdentifier name, String location) {
    disks.requirePresent(location);
    folders.forget(location);
    resolved.remove(name);
  }

  private void requireNamespace(Namespace namespace) {
    if (!namespace.isEmpty() && !namespaceExists(namespace)) {
      throw new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
    }
  }

  private Children top() {
    if (folders.isNoTable(locations.location())) {
      return list(TOP);
    }
    Children children = Children.none();
    loneTable().ifPresent(table -> children.tables().put(table, locations.location()));
    return children;
  }

  private Children children(List<String> path) {
    return isPlainFolder(path) ? list(path) : Children.none();
  }

  private Children list(List<String> parent) {
    Children children = Children.none();
    String location = locations.locationOf(parent);
    // Also before the listing, in case the disk comes back during it.
    disks.requirePresent(location);
    List<String> names = storage.list(location, null).folders();
    if (names.contains(LogFolder.NAME) && !folders.isNoTable(location)) {
      // It has become a table since it was last probed.
      return children;
    }
    List<List<String>> paths = new ArrayList<>();
    for (String name : names) {
      List<String> path = FolderNames.child(parent, name);
      Optional<String> reason =
          name.equals(LogFolder.NAME)
              ? Optional.of("it holds no commit, so the folder above it is a namespace")
              : skips.whySkipped(path);
      reason.ifPresentOrElse(
          why -> children.skipped().add(new Skipped(locations.locationOf(path), why)),
          () -> paths.add(path));
    }
    Map<String, Kind> kinds = folders.of(paths.stream().map(locations::locationOf).toList());
    disks.requirePresent(location);
    disks.noteFolder(location);
    for (List<String> path : paths) {
      String folder = locations.locationOf(path);
      Kind kind = requireNonNull(kinds.get(folder));
      boolean isTable = kind.isTable();
      TableIdentifier table = FolderNames.table(path);
      if (isTable ? exclusions.hide(FolderNames.path(table)) : exclusions.hideNamespace(path)) {
        children.skipped().add(new Skipped(folder, "it is excluded"));
      } else if (kind == Kind.REMAINS) {
        children
            .skipped()
            .add(new Skipped(folder + "/" + OutputPaths.FOLDER_NAME, "its table was dropped"));
      } else if (!isTable) {
        children.namespaces().add(path);
      } else if (locations.explicit().containsKey(table)) {
        children.skipped().add(new Skipped(folder, "another table has its name"));
      } else {
        children.tables().put(table, folder);
      }
    }
    return children;
  }

  /** Whether a folder at this path, if there is one, is a namespace. */
  private boolean isPlainFolder(List<String> path) {
    return skips.isReachable(path)
        && !exclusions.hideNamespace(path)
        && !probes.map(way(path), Parallel.CALLS, folders::isNoTable).contains(false);
  }

  /** Whether a path ends in a table and leads through none. */
  private boolean isOutermostTable(List<String> path) {
    String end = locations.locationOf(path);
    return !probes
        .map(
            way(path),
            Parallel.CALLS,
            each -> each.equals(end) ? folders.isTable(each) : folders.isNoTable(each))
        .contains(false);
  }

  /** The folders from the warehouse down to the end of a path. */
  private List<String> way(List<String> path) {
    return IntStream.rangeClosed(0, path.size())
        .mapToObj(end -> locations.locationOf(path.subList(0, end)))
        .toList();
  }

  /** The name of a warehouse's location when that is itself a table. */
  private Optional<TableIdentifier> loneTable() {
    String root = locations.location();
    return Optional.of(FolderNames.table(List.of(root.substring(root.lastIndexOf('/') + 1))))
        .filter(table -> !exclusions.hide(FolderNames.path(table)))
        .filter(table -> !locations.explicit().containsKey(table))
        .filter(table -> !locations.explicit().containsValue(root));
  }

  /** The tables with explicit locations in a namespace or below it. */
  private List<TableIdentifier> placedBelow(List<String> path) {
    return locations.explicit().keySet().stream()
        .filter(table -> table.namespace().length() >= path.size())
        .filter(table -> FolderNames.path(table).subList(0, path.size()).equals(path))
        .toList();
  }

  private List<TableIdentifier> present(List<TableIdentifier> placed) {
    Map<TableIdentifier, String> explicit = locations.explicit();
    Map<String, Kind> kinds = folders.of(placed.stream().map(explicit::get).toList());
    kinds.forEach((folder, kind) -> confirm(folder, kind.isTable()));
    return placed.stream()
        .filter(table -> requireNonNull(kinds.get(explicit.get(table))).isTable())
        .toList();
  }
}
