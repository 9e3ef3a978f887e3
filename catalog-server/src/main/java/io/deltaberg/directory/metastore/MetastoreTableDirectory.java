package io.deltaberg.directory.metastore;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.delta.commits.CommitSource;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.Discovery.Skipped;
import io.deltaberg.directory.DropSafeStorage;
import io.deltaberg.directory.Exclusions;
import io.deltaberg.directory.FolderNames;
import io.deltaberg.directory.ResolvedTable;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.directory.metastore.MetastoreClient.Schema;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.UnservableException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.jspecify.annotations.Nullable;

/**
 * The Delta tables that an outside catalog names. Its schemas are the namespaces, one level deep. A
 * table is resolved only under the spelling that the catalog lists, because grants, exclusions and
 * table settings go by that.
 */
public final class MetastoreTableDirectory implements TableDirectory {
  private static final Comparator<TableIdentifier> BY_NAME =
      Comparator.comparing((TableIdentifier table) -> table.namespace().level(0))
          .thenComparing(TableIdentifier::name);

  private final WarehouseSettings settings;
  private final MetastoreClient client;
  private final Storage storage;
  private final Exclusions exclusions;
  private final LocationRules rules;
  private final MetastoreCalls calls;
  private final MetastoreCache cache;

  /** The directory closes the client. */
  public MetastoreTableDirectory(
      WarehouseSettings settings,
      MetastoreClient client,
      Storage storage,
      Parallel parallel,
      Clock clock) {
    this.settings = settings;
    this.client = client;
    this.storage = storage;
    this.exclusions = new Exclusions(settings);
    this.rules = new LocationRules(settings, new WarehouseLocations(settings), exclusions);
    this.calls = new MetastoreCalls(clock);
    this.cache =
        new MetastoreCache(
            client, calls, requireNonNull(settings.catalog()).cacheOrDefault(), parallel, clock);
  }

  @Override
  public Optional<ResolvedTable> resolve(TableIdentifier name) {
    return find(name, cache::table).map(found -> serve(name, found));
  }

  @Override
  public Optional<ResolvedTable> resolveAgain(TableIdentifier name) {
    return find(name, cache::tableAgain).map(found -> serve(name, found));
  }

  @Override
  public boolean tableExists(TableIdentifier name) {
    return find(name, cache::tableAgain).isPresent();
  }

  private Optional<Registration> find(
      TableIdentifier name, BiFunction<String, String, Optional<Registration>> lookUp) {
    if (name.namespace().length() != 1
        || whyHidden(FolderNames.path(name)).isPresent()
        || isKnownUnderOtherCase(name)) {
      return Optional.empty();
    }
    Schema schema = cache.schemas().get(name.namespace().level(0));
    if (schema != null && schema.notListed() != null) {
      return Optional.empty();
    }
    try {
      return lookUp
          .apply(name.namespace().level(0), name.name())
          .filter(found -> found.table().isListed());
    } catch (StorageDeniedException e) {
      // A catalog may deny what it does not list, whether or not that exists.
      if (schema == null) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Spares a call at each load by a client that writes names in capitals. */
  private boolean isKnownUnderOtherCase(TableIdentifier name) {
    return listedSpelling(name)
        .filter(lower -> known(lower) != null && known(name) == null)
        .isPresent();
  }

  private @Nullable Registration known(TableIdentifier name) {
    return cache.index().get(name.namespace().level(0), name.name());
  }

  @Override
  public Optional<Namespace> listedSpelling(Namespace asked) {
    return Optional.of(asked)
        .filter(namespace -> namespace.length() == 1 && client.ignoresCase())
        .map(namespace -> Namespace.of(namespace.level(0).toLowerCase(Locale.ROOT)))
        .filter(lower -> !lower.equals(asked));
  }

  @Override
  public Optional<TableIdentifier> listedSpelling(TableIdentifier asked) {
    return Optional.of(asked)
        .filter(table -> table.namespace().length() == 1 && client.ignoresCase())
        .map(
            table ->
                TableIdentifier.of(
                    table.namespace().level(0).toLowerCase(Locale.ROOT),
                    table.name().toLowerCase(Locale.ROOT)))
        .filter(lower -> !lower.equals(asked));
  }

  private ResolvedTable serve(TableIdentifier name, Registration found) {
    MetastoreTable table = found.table();
    exclusions.requireNoNearMiss(name, other -> find(other, cache::table).isPresent());
    try {
      String location = rules.allowedLocation(found);
      cache.requireSurvey();
      rules.requireNoConflict(table, location, cache.index());
      // The survey may have replaced the record, and the next load would then be admitted again.
      Registration newest = cache.index().get(table.schema(), table.name());
      Storage admitted =
          (newest != null && newest.table().equals(table) ? newest : found)
              .admit(
                  () ->
                      calls.shared(
                          found, () -> calls.call(() -> client.admit(table, location, storage))));
      // Data files must lie in the table's own folder, or its log could name any other table's.
      return new ResolvedTable(
          name,
          location,
          location,
          DropSafeStorage.of(admitted, location),
          table.comment(),
          table.id() + " " + table.catalogManaged());
    } catch (UnservableException e) {
      throw new TableRefusedException(name.toString(), e.reason(), e.remedy(), 0, e);
    }
  }

  @Override
  public CommitSource commits(ResolvedTable table, LogFolder folder) {
    Registration known = known(table.name());
    if (known == null || !table.location().equals(known.location())) {
      throw new MetastoreUnavailableException(
          "The catalog has just changed %s. Try again".formatted(table.name()), null);
    }
    return client.commits(known.table(), folder);
  }

  @Override
  public void noteNoLog(TableIdentifier name, String location) {
    Optional<Registration> now = find(name, cache::tableAgain);
    if (now.isEmpty()) {
      return;
    }
    if (!location.equals(now.get().location())) {
      throw new MetastoreUnavailableException(
          "The catalog has just moved %s. Try again".formatted(name), null);
    }
    throw new TableRefusedException(
        name.toString(),
        "the catalog places it at %s, where there is no Delta log"
            .formatted(Locations.withoutPassword(location)),
        "Correct its location in the catalog, or drop it there",
        0,
        null);
  }

  @Override
  public Optional<TableIdentifier> tableAt(String location) {
    cache.requireSurvey();
    for (int end = location.length(); end > 0; end = location.lastIndexOf('/', end - 1)) {
      Optional<TableIdentifier> table =
          listed(cache.index().at(location.substring(0, end))).stream()
              // Of two names, the one that the settings mention is the one that is served.
              .min(Comparator.comparing(name -> !settings.tables().containsKey(name.toString())));
      if (table.isPresent()) {
        return table;
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean namespaceExists(Namespace namespace) {
    return schema(namespace).isPresent();
  }

  @Override
  public Optional<String> comment(Namespace namespace) {
    return schema(namespace)
        .flatMap(schema -> calls.call(() -> client.comment(schema)))
        .filter(comment -> !comment.isEmpty());
  }

  private Optional<Schema> schema(Namespace namespace) {
    return namespace.length() != 1
        ? Optional.empty()
        : Optional.ofNullable(cache.schemas().get(namespace.level(0)))
            .filter(schema -> whyHidden(schema).isEmpty());
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    if (!parent.isEmpty()) {
      if (!namespaceExists(parent)) {
        throw noSuchNamespace(parent);
      }
      return List.of();
    }
    return cache.schemas().values().stream()
        .filter(schema -> whyHidden(schema).isEmpty())
        .map(schema -> Namespace.of(schema.name()))
        .toList();
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return namespace.isEmpty()
        ? List.of()
        : listed(
            schema(namespace)
                .flatMap(schema -> cache.tables(schema.name()))
                .orElseThrow(() -> noSuchNamespace(namespace)));
  }

  private List<TableIdentifier> listed(List<Registration> registrations) {
    return registrations.stream()
        .map(Registration::table)
        .filter(table -> whyHidden(table).isEmpty())
        .map(table -> TableIdentifier.of(table.schema(), table.name()))
        .sorted(BY_NAME)
        .toList();
  }

  @Override
  public Discovery discover() {
    Map<String, String> denied = cache.survey().denied();
    SortedMap<TableIdentifier, String> tables = new TreeMap<>(BY_NAME);
    List<Skipped> skipped = new ArrayList<>();
    for (Schema schema : cache.schemas().values()) {
      Optional<String> hidden =
          whyHidden(schema).or(() -> Optional.ofNullable(denied.get(schema.name())));
      if (hidden.isPresent()) {
        skipped.add(new Skipped(schema.name(), hidden.get()));
        continue;
      }
      for (Registration each : cache.tables(schema.name()).orElse(List.of())) {
        MetastoreTable table = each.table();
        whyHidden(table)
            .ifPresentOrElse(
                why -> skipped.add(new Skipped(table.dottedName(), why)),
                () ->
                    tables.put(
                        TableIdentifier.of(table.schema(), table.name()),
                        requireNonNullElse(each.location(), table.dottedName())));
      }
    }
    skipped.sort(Comparator.comparing(Skipped::location));
    Set<String> found =
        tables.keySet().stream().map(TableIdentifier::toString).collect(Collectors.toSet());
    settings.tables().keySet().stream()
        .filter(name -> !found.contains(name))
        .forEach(
            name ->
                skipped.add(
                    new Skipped(name, "the settings name it, but no such table is listed")));
    skipped.addAll(exclusions.unused(settings.name()));
    return new Discovery(Collections.unmodifiableSortedMap(tables), List.copyOf(skipped));
  }

  @Override
  public List<Skipped> tablesInside(String location) {
    return LocationRules.tablesInside(location, cache.index()).stream()
        .map(
            inner ->
                new Skipped(
                    location, "the table %s lies inside it".formatted(inner.table().dottedName())))
        .toList();
  }

  private Optional<String> whyHidden(Schema schema) {
    List<String> path = List.of(schema.name());
    return Optional.ofNullable(schema.notListed())
        .or(() -> exclusions.hideNamespace(path) ? Optional.of("it is excluded") : whyHidden(path));
  }

  private Optional<String> whyHidden(MetastoreTable table) {
    return table.verdict() instanceof MetastoreTable.NotListed not
        ? Optional.of(not.reason())
        : whyHidden(table.path());
  }

  private Optional<String> whyHidden(List<String> path) {
    // Iceberg's clients cannot ask for such a name: one control character separates levels.
    if (path.stream()
        .anyMatch(name -> name.isEmpty() || name.chars().anyMatch(Character::isISOControl))) {
      return Optional.of("its name is empty or has a control character");
    }
    return exclusions.hide(path) ? Optional.of("it is excluded") : Optional.empty();
  }

  private static NoSuchNamespaceException noSuchNamespace(Namespace namespace) {
    return new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
  }

  @Override
  public void close() {
    client.close();
  }
}
