package io.deltaberg.catalog;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.catalog.WarehouseMeters.Load;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.publish.ReaderFit;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.readers.TraitExtent;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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
 * look missing. Loads also fail with {@link TableRefusedException} and {@link TableBusyException}.
 */
public final class Warehouse {
  private static final Logger LOG = LoggerFactory.getLogger(Warehouse.class);

  private static final Duration MAINTENANCE_TICK = Duration.ofMillis(500);
  private static final Duration FIRST_SEARCH_FOR_COPIES = Duration.ofSeconds(10);
  private static final Duration SEARCH_FOR_COPIES = Duration.ofHours(1);

  private final WarehouseSettings settings;
  private final WarehouseLocations locations;
  private final Storage storage;
  private final TableDirectory directory;
  private final WarehouseQueues queues;
  private final ServedTables tables;
  private final Duration loadWait;
  private final CompositeMeterRegistry meters;

  Warehouse(
      WarehouseSettings settings,
      Storage storage,
      TableDirectory directory,
      WarehouseQueues queues,
      ServedTables tables,
      Duration loadWait,
      CompositeMeterRegistry meters) {
    this.meters = meters;
    this.settings = settings;
    this.locations = new WarehouseLocations(settings);
    this.storage = storage;
    this.directory = directory;
    this.queues = queues;
    this.tables = tables;
    this.loadWait = loadWait;
  }

  public String name() {
    return settings.name();
  }

  public WarehouseSettings settings() {
    return settings;
  }

  /** Canonical. */
  public String location() {
    return locations.location();
  }

  public WarehouseLocations locations() {
    return locations;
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
    // Only the directory knows whether a catalog has renamed the table since it was loaded.
    return settings.catalog() != null
        ? directory.tableAt(location)
        : tables.knownAt(location).or(() -> directory.tableAt(location));
  }

  /** Where a table and our folder for it are, and its settings. Translates nothing. */
  public TableSource source(TableIdentifier table) {
    return tables.source(tables.resolve(table));
  }

  /**
   * The table with every commit that finished before this call, or within its {@code
   * max-staleness}. The freshness check is made on the caller's thread, so the result of a warm
   * load is complete on return. No thread waits for a translation. Failures come through the
   * result.
   */
  public CompletableFuture<LoadedTable> loadAsync(TableIdentifier name) {
    CompletableFuture<LoadedTable> result;
    try {
      ServedTable table = tables.get(name);
      table.maintenance().noteUse();
      LoadedTable loaded = table.current(table.source().settings().maxStaleness());
      if (loaded != null) {
        tables.meters().count(Load.CACHED);
        return CompletableFuture.completedFuture(loaded);
      }
      result =
          withinLoadWait(
              table,
              translate(
                  name, table, table.isPublished() ? queues.catchUps() : queues.firstLoads()));
    } catch (RuntimeException e) {
      result = CompletableFuture.failedFuture(e);
    }
    return result.whenComplete((loaded, failure) -> tables.meters().count(classify(failure)));
  }

  /**
   * The profile by which a reader is to be answered about a table.
   *
   * @throws TableRefusedException if it would misread the newest version, and the settings do not
   *     accept that
   */
  public ReaderProfile admit(TableIdentifier name, LoadedTable loaded, ReaderProfile reader) {
    if (!loaded.isMisreadBy(reader)) {
      return reader;
    }
    ReaderFit.Basis basis = ReaderFit.Basis.of(source(name), loaded.publication().table());
    KnownReader known = requireNonNull(reader.reader());
    if (basis.accepted().contains(known)) {
      return reader.acceptingMisreads();
    }
    if (reader.misreadsBefore(basis.traits()) == TraitExtent.CURRENT) {
      tables.meters().countRefusal(known);
      TableRefusedException refusal = basis.refusal(reader);
      // Not every reader shows its user the message. ClickHouse says that there is no such table.
      if (loaded.noteRefusalTo(known)) {
        LOG.warn("{}", refusal.getMessage());
      }
      throw refusal;
    }
    return reader;
  }

  private static Load classify(@Nullable Throwable failure) {
    if (failure == null) {
      return Load.TRANSLATED;
    }
    Throwable cause = Futures.cause(failure);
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
  public CompletableFuture<LoadedTable> refresh(TableIdentifier name) {
    ServedTable table = tables.get(name);
    return withinLoadWait(
        table, unlessDropped(name, table, table.translate(queues.catchUps(), TableJob.RECHECK)));
  }

  /**
   * For background work: as cheap as a load when nothing has changed, but it ignores {@code
   * max-staleness}, has no time limit, does not count as a load, and queues behind none.
   */
  public CompletableFuture<LoadedTable> catchUp(TableIdentifier name) {
    ServedTable table = tables.get(name);
    LoadedTable loaded = table.current(Duration.ZERO);
    return loaded != null
        ? CompletableFuture.completedFuture(loaded)
        : translate(name, table, queues.background());
  }

  /** From memory, with no storage call. An unknown name is "not loaded". */
  public TableStatus status(TableIdentifier name) {
    return tables.status(name);
  }

  /** The tables' states after a look at the log of each that is cached. Translates nothing. */
  public List<TableStatus> check(List<TableIdentifier> names) {
    return tables.check(names);
  }

  /** From memory, with no storage call; it may be behind. */
  public Optional<LoadedTable> cached(TableIdentifier name) {
    return tables.known(name).map(ServedTable::cached);
  }

  /** For the meters of this warehouse's parts. They show from {@link #putInService} on. */
  public MeterRegistry meters() {
    return meters;
  }

  /**
   * Shows this warehouse's meters, and takes over the cache of the one that it replaces. Counters
   * carry on. Gauges read the objects that made them, so the earlier ones have to go.
   */
  public void putInService(MeterRegistry registry, @Nullable Warehouse replaced) {
    if (replaced != null) {
      tables.takeOver(replaced.tables);
      replaced.meters.getMeters().stream()
          .filter(meter -> !(meter instanceof Counter || meter instanceof Timer))
          .forEach(meter -> registry.removeByPreFilterId(meter.getId()));
    }
    meters.add(registry);
  }

  /** Ends background work, while requests that are under way can still be served. */
  public void stopMaintenance() {
    queues.closeBackground();
  }

  /** Cancels the jobs that wait, and tells whether those that ran have ended. */
  public boolean drain() {
    queues.close();
    return queues.isIdle();
  }

  /** Starts the timers for rechecks and clean-up, which a one-off command has no use for. */
  public void startMaintenance() {
    queues.timers().repeat(MAINTENANCE_TICK, MAINTENANCE_TICK, this::queueMaintenance);
    queues
        .timers()
        .repeat(FIRST_SEARCH_FOR_COPIES, SEARCH_FOR_COPIES, tables::adoptTablesWithCopies);
  }

  /** Queues the rechecks and clean-ups that are due, and returns them. */
  @CanIgnoreReturnValue
  List<CompletableFuture<Void>> queueMaintenance() {
    return tables.queueMaintenance();
  }

  public void close() {
    queues.close();
    tables.close();
    directory.close();
    storage.close();
  }

  private CompletableFuture<LoadedTable> translate(
      TableIdentifier name, ServedTable table, Scheduler.Queue queue) {
    return unlessDropped(
        name,
        table,
        table.translate(queue, table.isPublished() ? TableJob.CATCH_UP : TableJob.FIRST_LOAD));
  }

  private CompletableFuture<LoadedTable> unlessDropped(
      TableIdentifier name, ServedTable table, CompletableFuture<LoadedTable> translation) {
    return translation.exceptionallyCompose(
        failure -> {
          if (Futures.cause(failure) instanceof NoDeltaTableException) {
            tables.retireDropped(name, table);
            throw ServedTables.noSuchTable(name);
          }
          return translation;
        });
  }

  /** The limit is this caller's. The translation goes on, and a stopping server cancels it. */
  private CompletableFuture<LoadedTable> withinLoadWait(
      ServedTable table, CompletableFuture<LoadedTable> translation) {
    return translation
        .copy()
        .orTimeout(loadWait.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionallyCompose(
            failure -> {
              Throwable cause = Futures.cause(failure);
              if (cause instanceof TimeoutException || cause instanceof CancellationException) {
                throw new TableBusyException(table.source());
              }
              return translation;
            });
  }
}
