package io.deltaberg.catalog;

import io.deltaberg.catalog.WarehouseMeters.Load;
import io.deltaberg.catalog.WarehouseMeters.Work;
import io.deltaberg.concurrent.Tasks;
import io.deltaberg.config.TableSettings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.ResolvedTable;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Delta tables of one lake. Thread-safe.
 *
 * <p>Missing names throw Iceberg's {@code NoSuchNamespaceException} and {@code
 * NoSuchTableException}. A store that fails throws {@code StorageException}, and never makes a name
 * look missing. Loads also throw {@link TableRefusedException} and {@link TableBusyException}.
 */
public final class Warehouse {
  private static final Logger LOG = LoggerFactory.getLogger(Warehouse.class);

  private final WarehouseSettings settings;
  private final WarehouseLocations layout;
  private final Storage storage;
  private final Workshop workshop;
  private final TableDirectory directory;
  private final WarehouseMeters meters;

  /** The tables that have been loaded and not since found missing. */
  private final Map<TableIdentifier, ServedTable> served = new ConcurrentHashMap<>();

  Warehouse(
      WarehouseSettings settings,
      Storage storage,
      TableDirectory directory,
      Workshop workshop,
      MeterRegistry registry) {
    this.settings = settings;
    this.layout = new WarehouseLocations(settings);
    this.storage = storage;
    this.workshop = workshop;
    this.directory = directory;
    this.meters = new WarehouseMeters(registry, settings.name(), served.values(), workshop.clock());
  }

  public String name() {
    return settings.name();
  }

  public WarehouseSettings settings() {
    return settings;
  }

  /** Canonical. */
  public String location() {
    return layout.location();
  }

  public WarehouseLocations layout() {
    return layout;
  }

  public Storage storage() {
    return storage;
  }

  public TableDirectory directory() {
    return directory;
  }

  /** The namespaces directly below one, or below the empty namespace, in name order. */
  public List<Namespace> listNamespaces(Namespace parent) {
    return directory.listNamespaces(parent);
  }

  /** In name order. */
  public List<TableIdentifier> listTables(Namespace namespace) {
    return directory.listTables(namespace);
  }

  public boolean namespaceExists(Namespace namespace) {
    return directory.namespaceExists(namespace);
  }

  /** Translates nothing; a refused table exists. */
  public boolean tableExists(TableIdentifier table) {
    return directory.tableExists(table);
  }

  /** Every table, in name order. It lists each namespace. */
  public List<TableIdentifier> allTables() {
    return discover().tables();
  }

  /** Every table, and the folders that were skipped. */
  public Discovery discover() {
    return directory.discover();
  }

  /** The table whose folder is, or holds, a canonical location. */
  public Optional<TableIdentifier> tableAt(String location) {
    return served.entrySet().stream()
        .filter(entry -> Locations.isInside(location, entry.getValue().source().location()))
        .map(Map.Entry::getKey)
        .findAny()
        .or(() -> directory.tableAt(location));
  }

  /** Where a table and our folder for it are, and its settings. Translates nothing. */
  public TableSource source(TableIdentifier table) {
    return source(resolve(table));
  }

  private ResolvedTable resolve(TableIdentifier table) {
    return directory.resolve(table).orElseThrow(() -> noSuchTable(table));
  }

  private TableSource source(ResolvedTable table) {
    String name = table.name().toString();
    return new TableSource(
        name,
        table.location(),
        layout.ownFolder(table.location()),
        table.dataRoot(),
        table.storage(),
        settings.settingsOf(name),
        /* reuseSettings= */ false);
  }

  /**
   * The table with every commit that finished before this call, or within its {@code
   * max-staleness}.
   */
  public LoadedTable load(TableIdentifier table) {
    return Tasks.join(loadAsync(table));
  }

  /**
   * Like load, but it holds no thread while a translation runs. The freshness check is made on the
   * caller's thread, so the result of a warm load is complete on return. Failures are reported
   * through the result.
   */
  public CompletableFuture<LoadedTable> loadAsync(TableIdentifier table) {
    CompletableFuture<LoadedTable> result;
    try {
      ServedTable entry = entry(table);
      entry.upkeep().noteUse();
      LoadedTable loaded = entry.current(entry.source().settings().maxStaleness());
      if (loaded != null) {
        meters.count(Load.CACHED);
        return CompletableFuture.completedFuture(loaded);
      }
      result = outcome(table, entry, withinLoadWait(entry.translate()));
    } catch (RuntimeException e) {
      result = CompletableFuture.failedFuture(e);
    }
    return result.whenComplete((loaded, failure) -> meters.count(classify(failure)));
  }

  private static Load classify(@Nullable Throwable failure) {
    if (failure == null) {
      return Load.TRANSLATED;
    }
    Throwable cause = Tasks.cause(failure);
    if (cause instanceof TableRefusedException) {
      return Load.REFUSED;
    }
    if (cause instanceof NoSuchTableException) {
      return Load.MISSING;
    }
    return cause instanceof TableBusyException ? Load.BUSY : Load.FAILED;
  }

  /**
   * For a person who asks: like a load, but it trusts neither the cache nor a remembered refusal.
   */
  public LoadedTable refresh(TableIdentifier table) {
    ServedTable entry = entry(table);
    return Tasks.join(outcome(table, entry, withinLoadWait(entry.translateThoroughly())));
  }

  /**
   * For background work: as cheap as a load when nothing has changed, but it ignores {@code
   * max-staleness}, waits as long as the translation takes, and does not count as a load.
   */
  public LoadedTable catchUp(TableIdentifier table) {
    ServedTable entry = entry(table);
    LoadedTable loaded = entry.current(Duration.ZERO);
    return loaded != null ? loaded : Tasks.join(outcome(table, entry, entry.translate()));
  }

  /** From memory, with no storage call. An unknown name is "not loaded". */
  public TableStatus status(TableIdentifier table) {
    ServedTable entry = served.get(table);
    return entry == null ? TableStatus.NOT_LOADED : entry.status();
  }

  /** Like status, after comparing a cached table with its log. Translates nothing. */
  public TableStatus check(TableIdentifier table) {
    ServedTable entry = served.get(table);
    if (entry != null) {
      entry.check();
    }
    return status(table);
  }

  /** From memory, with no storage call; it may be behind. */
  public Optional<LoadedTable> cached(TableIdentifier table) {
    return Optional.ofNullable(served.get(table)).map(ServedTable::cached);
  }

  /** Queues the rechecks and clean-ups that are due. */
  void startUpkeep() {
    long now = workshop.clock().millis();
    served.forEach(
        (table, entry) ->
            entry
                .upkeep()
                .claim(now)
                .ifPresent(
                    work -> entry.execute(workshop.upkeep(), () -> keepUp(table, entry, work))));
  }

  /**
   * Puts published tables with copies on the clean-up timer even if nobody loads them, so that data
   * erased from Delta does not live on in a copy.
   */
  void adoptTablesWithCopies() {
    boolean anyCopies =
        Stream.concat(
                Stream.of(settings.defaults()),
                settings.tables().values().stream().map(WarehouseSettings.Table::settings))
            .anyMatch(table -> table.copy() != TableSettings.Copy.NEVER);
    if (!anyCopies) {
      return;
    }
    for (TableIdentifier table : allTables()) {
      if (!served.containsKey(table)
          && settings.settingsOf(table.toString()).copy() != TableSettings.Copy.NEVER
          && storage.isFolder(source(table).folder() + "/copies")) {
        entry(table);
      }
    }
  }

  private void keepUp(TableIdentifier table, ServedTable entry, Work work) {
    boolean attempted = true;
    try {
      // Not at each recheck: probes are listings, which object stores charge most for.
      if (work == Work.CLEAN_UP
          && !directory
              .resolveAgain(table)
              .map(ResolvedTable::location)
              .equals(Optional.of(entry.source().location()))) {
        retire(table, entry);
      } else if (entry.wantsUpkeep(work)) {
        attempted = tryUpkeep(table, entry, work);
      }
    } catch (RuntimeException e) {
      // The table's status has it, and the next load that it affects will report it.
      LOG.debug("The {} of {} failed", work.description(), table, e);
    } finally {
      if (attempted) {
        entry.upkeep().noteDone(work, workshop.clock().millis());
      }
      entry.upkeep().release();
    }
  }

  private boolean tryUpkeep(TableIdentifier table, ServedTable entry, Work work) {
    try {
      return entry.tryUpkeep(work);
    } catch (NoDeltaTableException e) {
      retireDropped(table, entry);
      return true;
    }
  }

  private ServedTable entry(TableIdentifier table) {
    ResolvedTable resolved = resolve(table);
    ServedTable known = served.get(table);
    if (known != null) {
      if (known.source().location().equals(resolved.location())) {
        return known;
      }
      retire(table, known);
    }
    TableSource source = source(resolved);
    boolean published = storage.stat(source.folder() + "/metadata/version-hint.text").isPresent();
    return served.computeIfAbsent(
        table, name -> new ServedTable(source, published, workshop, meters));
  }

  /** A copy, because the time limit is this caller's and the translation is shared. */
  private CompletableFuture<LoadedTable> withinLoadWait(CompletableFuture<LoadedTable> shared) {
    return shared.copy().orTimeout(workshop.limits().loadWait().toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Puts a translation's failure in the terms that callers know. */
  private CompletableFuture<LoadedTable> outcome(
      TableIdentifier table, ServedTable entry, CompletableFuture<LoadedTable> translation) {
    return translation.exceptionallyCompose(
        failure -> {
          Throwable cause = Tasks.cause(failure);
          if (cause instanceof TimeoutException) {
            throw new TableBusyException(table.toString());
          }
          if (cause instanceof NoDeltaTableException) {
            retireDropped(table, entry);
            throw noSuchTable(table);
          }
          return translation;
        });
  }

  private void retireDropped(TableIdentifier table, ServedTable entry) {
    directory.noteNoLog(table, entry.source().location());
    retire(table, entry);
  }

  /** Forgets a table that is gone, and deletes its copies, which no timer will come back for. */
  private void retire(TableIdentifier table, ServedTable entry) {
    if (served.remove(table, entry)
        && entry.source().settings().copy() != TableSettings.Copy.NEVER) {
      workshop.upkeep().execute(() -> cleanUpAfter(entry));
    }
    workshop.cache().invalidate(entry);
  }

  private void cleanUpAfter(ServedTable dropped) {
    try {
      workshop.publisher().cleanUp(dropped.source(), null);
    } catch (NoDeltaTableException expected) {
      LOG.debug("Deleted the copies of dropped table {}", dropped.source().name());
    } catch (RuntimeException e) {
      LOG.warn(
          "The copies of dropped table {} may remain: {}", dropped.source().name(), e.getMessage());
    }
  }

  private static NoSuchTableException noSuchTable(TableIdentifier table) {
    return new NoSuchTableException("Table does not exist: %s", table);
  }
}
