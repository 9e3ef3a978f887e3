package io.deltaberg.catalog;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.TableSettings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.directory.ResolvedTable;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.publish.cleanup.CleanUp;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.CheckProgress;
import io.deltaberg.table.CopyBudget;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables of one warehouse that have been asked for, and not since found missing. */
final class ServedTables {
  private static final Logger LOG = LoggerFactory.getLogger(ServedTables.class);

  private final WarehouseSettings settings;
  private final WarehouseLocations locations;
  private final TableDirectory directory;
  private final TableCache cache;
  private final Scheduler.Queue maintenance;
  private final WarehouseMeters meters;
  private final CopyBudget copyBudget;
  private final Clock clock;
  private final Parallel parallel = new Parallel();
  private final Map<TableIdentifier, ServedTable> byName = new ConcurrentHashMap<>();

  /** The names that the directory refused when it was last asked. */
  private final Map<TableIdentifier, TableRefusedException> refusals = new ConcurrentHashMap<>();

  /** The cache entries that belong to a later reload's tables by now. */
  private final Set<Object> handedOn = ConcurrentHashMap.newKeySet();

  ServedTables(
      WarehouseSettings settings,
      TableDirectory directory,
      TableCache cache,
      Scheduler.Queue maintenance,
      MeterRegistry registry,
      Clock clock) {
    this.settings = settings;
    this.locations = new WarehouseLocations(settings);
    this.directory = directory;
    this.cache = cache;
    this.maintenance = maintenance;
    this.copyBudget = new CopyBudget(settings.maxTotalCopySize(), this::adoptTablesWithCopies);
    this.meters =
        new WarehouseMeters(registry, settings.name(), byName.values(), copyBudget, clock);
    this.clock = clock;
  }

  WarehouseMeters meters() {
    return meters;
  }

  /** Keeps the cached tables that these settings translate as the earlier ones did. */
  void takeOver(ServedTables earlier) {
    // Behind another endpoint, the same locations name other files.
    if (!Objects.equals(settings.storage().endpoint(), earlier.settings.storage().endpoint())) {
      return;
    }
    earlier.byName.forEach(
        (name, table) -> {
          TableSource source = table.source();
          if (table.status().refusal() == null
              && source.folder().equals(locations.ownFolder(source.location()))
              && TranslationSettings.of(source.settings())
                  .equals(TranslationSettings.of(settings.settingsOf(name.toString())))) {
            earlier.handedOn.add(table.cacheKey());

            byName.put(name, table);
          }
        });
  }

  /** Frees the cache of the tables that nobody has taken over. */
  void close() {
    byName.values().stream()
        .filter(table -> !handedOn.contains(table.cacheKey()))
        .forEach(cache::remove);
    byName.clear();
  }

  /** From memory. */
  Optional<ServedTable> known(TableIdentifier name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** Compares tables with their logs, side by side. */
  List<TableStatus> check(List<TableIdentifier> names) {
    return parallel.map(
        names,
        Parallel.CALLS,
        name -> known(name).map(table -> check(name, table)).orElse(TableStatus.NOT_LOADED));
  }

  private TableStatus check(TableIdentifier name, ServedTable table) {
    try {
      // A catalog may have restricted the table, or pointed its name elsewhere.
      return (isInherited(table) || settings.catalog() != null ? get(name) : table).checkedStatus();
    } catch (StorageException
        | NoSuchTableException
        | NoDeltaTableException
        | TableRefusedException e) {
      LOG.debug("Cannot check {}", name, e);
      return status(name);
    }
  }

  /** From memory: the name of the table that holds a location. */
  Optional<TableIdentifier> knownAt(String location) {
    return byName.entrySet().stream()
        .filter(entry -> !isInherited(entry.getValue()))
        .filter(entry -> Locations.isInside(location, entry.getValue().source().location()))
        .map(Map.Entry::getKey)
        .findAny();
  }

  /** The table that a name now stands for. */
  ServedTable get(TableIdentifier name) {
    ResolvedTable resolved = resolve(name);
    ServedTable known = byName.get(resolved.name());
    if (known != null) {
      if (known.resolved().isSameTable(resolved)) {
        return isInherited(known) ? renew(known, resolved) : known;
      }
      retire(known);
    }
    TableSource source = source(resolved);
    boolean published =
        source.storage().stat(new OutputPaths(source.folder()).versionHint()).isPresent();
    return byName.computeIfAbsent(
        resolved.name(),
        same -> new ServedTable(resolved, source, published, cache, meters, clock));
  }

  private ServedTable renew(ServedTable earlier, ResolvedTable resolved) {
    ServedTable renewed = new ServedTable(earlier, resolved, source(resolved), meters);
    return byName.replace(resolved.name(), earlier, renewed) ? renewed : get(resolved.name());
  }

  /** A table that a reload took over has the earlier storage and settings until it is renewed. */
  private boolean isInherited(ServedTable table) {
    return !table.reportsTo(meters);
  }

  /** What is kept for a name that has gone, or is now refused, is dropped. */
  ResolvedTable resolve(TableIdentifier name) {
    Optional<ResolvedTable> resolved;
    try {
      resolved = directory.resolve(name);
    } catch (TableRefusedException e) {
      known(name).ifPresent(this::retire);
      if (refusals.put(name, e) == null) {
        LOG.warn("{}", e.getMessage());
      }
      throw e;
    }
    refusals.remove(name);
    if (resolved.isEmpty()) {
      known(name).ifPresent(this::retire);
    }
    return resolved.orElseThrow(() -> noSuchTable(name));
  }

  /** From memory. */
  TableStatus status(TableIdentifier name) {
    TableRefusedException refusal = refusals.get(name);
    return refusal != null
        ? new TableStatus(TableStatus.State.REFUSED, null, null, null, false, refusal, null)
        : known(name).map(ServedTable::status).orElse(TableStatus.NOT_LOADED);
  }

  TableSource source(ResolvedTable table) {
    String name = table.name().toString();
    return new TableSource(
        name,
        settings.catalog() != null,
        table.location(),
        locations.ownFolder(table.location()),
        table.dataRoot(),
        table.storage(),
        parallel,
        directory.commits(table, new LogFolder(table.storage(), parallel, table.location(), clock)),
        settings.settingsOf(name),
        /* reuseSettings= */ false,
        copyBudget,
        new CheckProgress());
  }

  /** Queues the rechecks and clean-ups that are due, and returns them. */
  List<CompletableFuture<Void>> queueMaintenance() {
    long now = clock.millis();
    List<CompletableFuture<Void>> queued = new ArrayList<>();
    byName.forEach(
        (name, table) ->
            table.maintenance().claim(now).ifPresent(job -> queued.add(queue(name, table, job))));
    return queued;
  }

  /** The result never fails, because the table's status has any failure. */
  private CompletableFuture<Void> queue(TableIdentifier name, ServedTable table, TableJob job) {
    return maintenance
        .submit(table, table.source().folder(), heap -> maintain(name, table, job, heap))
        .handle(
            (done, failure) -> {
              LOG.debug("The {} of {} has ended", job.description(), name, failure);
              table.maintenance().noteDone(job, clock.millis());
              table.maintenance().release();
              return null;
            });
  }

  private TableJob maintain(
      TableIdentifier name, ServedTable queued, TableJob job, HeapReservation heap) {
    ServedTable table = isInherited(queued) ? get(name) : queued;
    if (!table.source().folder().equals(queued.source().folder())) {
      return job;
    }
    // Not at each recheck: probes are listings, which object stores charge most for.
    if (job == TableJob.CLEAN_UP && !isStillNamed(name, table)) {
      retire(table);
      return job;
    }
    try {
      table.maintain(job, heap);
    } catch (NoDeltaTableException e) {
      retireDropped(name, table);
    }
    return job;
  }

  private boolean isStillNamed(TableIdentifier name, ServedTable table) {
    try {
      return directory.resolveAgain(name).filter(table.resolved()::isSameTable).isPresent();
    } catch (TableRefusedException refused) {
      return false;
    }
  }

  /**
   * Puts published tables with copies on the clean-up timer even if nobody loads them, so that data
   * erased from Delta does not live on in a copy. It also measures their copies.
   */
  void adoptTablesWithCopies() {
    boolean anyCopies =
        settings.allTableSettings().anyMatch(table -> table.copy() != TableSettings.Copy.NEVER);
    if (anyCopies) {
      parallel.forEach(directory.discover().tables(), Parallel.CALLS, this::adoptIfCopied);
    }
  }

  private void adoptIfCopied(TableIdentifier name) {
    if (settings.settingsOf(name.toString()).copy() == TableSettings.Copy.NEVER) {
      return;
    }
    try {
      TableSource source = source(resolve(name));
      if (known(name).filter(table -> !isInherited(table)).isPresent()
          && copyBudget.knows(source.folder())) {
        return;
      }
      String copies = new OutputPaths(source.folder()).copyFolder();
      if (source.storage().isFolder(copies)) {
        LongAdder bytes = new LongAdder();
        source.storage().walk(copies, file -> bytes.add(file.size()));
        copyBudget.noteFound(source.folder(), bytes.sum());
        get(name);
      }
    } catch (NoSuchTableException | TableRefusedException e) {
      // This search also runs for the load of another table, which must not fail with this one.
      LOG.debug("The copies of {} are not counted", name, e);
    }
  }

  /** Forgets a table whose log is gone, unless the log may only be out of reach. */
  void retireDropped(TableIdentifier name, ServedTable table) {
    try {
      directory.noteNoLog(name, table.source().location());
    } catch (TableRefusedException stillNamed) {
      retire(table);
      throw stillNamed;
    }
    retire(table);
  }

  /** Forgets a table, and deletes the copies that it no longer needs, since no timer will. */
  private void retire(ServedTable table) {
    TableSource source = table.source();
    if (byName.values().remove(table)
        && !isInherited(table)
        && source.settings().copy() != TableSettings.Copy.NEVER) {
      maintenance.submit(source, source.folder(), heap -> deleteCopies(source));
    }
    cache.remove(table);
  }

  private boolean deleteCopies(TableSource retired) {
    try {
      new CleanUp(retired, clock.millis()).deleteOrphanedCopies();
      return true;
    } catch (StorageException e) {
      LOG.warn("The copies of dropped table {} may remain: {}", retired.name(), e.getMessage());
      return false;
    }
  }

  static NoSuchTableException noSuchTable(TableIdentifier name) {
    return new NoSuchTableException("Table does not exist: %s", name);
  }
}
