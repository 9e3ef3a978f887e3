package io.deltaberg.catalog;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.directory.wiring.TableDirectories;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** The warehouses of one version of the settings, and the cache and scheduler that they share. */
public final class Warehouses implements AutoCloseable {
  private final Scheduler scheduler;
  private final Function<WarehouseSettings, Warehouse> opener;
  private final List<Warehouse> warehouses;

  private Warehouses(
      Scheduler scheduler,
      Function<WarehouseSettings, Warehouse> opener,
      List<Warehouse> warehouses) {
    this.scheduler = scheduler;
    this.opener = opener;
    this.warehouses = List.copyOf(warehouses);
  }

  Warehouses(
      Settings settings,
      Function<WarehouseSettings, Storage> storages,
      MeterRegistry meters,
      Clock clock,
      SchedulerLimits limits) {
    scheduler = new Scheduler(limits.heapBytes(), settings.cacheSize(), limits.largeJobs(), clock);
    TableCache cache = new TableCache(settings.cacheSize(), meters);
    scheduler.toMakeRoom(cache::shrink);
    opener = warehouse -> openOne(warehouse, storages.apply(warehouse), cache, clock, limits);
    warehouses = openAll(settings, List.of());
    warehouses.forEach(warehouse -> warehouse.putInService(meters, null));
    Gauge.builder("deltaberg.heap.budget", scheduler::budgetBytes)
        .description("The heap that jobs may reserve together")
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder("deltaberg.heap.reserved", scheduler::reservedBytes)
        .description("The heap that running jobs have reserved")
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder("deltaberg.heap.waiting", scheduler::waitingForHeap)
        .description("Large jobs that wait for heap")
        .register(meters);
  }

  /**
   * Makes no storage call, and starts no timer.
   *
   * @throws IllegalArgumentException if the settings cannot work together
   */
  public static Warehouses open(Settings settings, MeterRegistry meters) {
    return open(
        settings,
        warehouse ->
            Storages.open(
                warehouse.name(),
                new WarehouseLocations(warehouse).roots(),
                warehouse.storage(),
                meters),
        meters,
        Clock.systemUTC());
  }

  /** The same over given storage, which the catalog closes. */
  public static Warehouses open(
      Settings settings,
      Function<WarehouseSettings, Storage> storages,
      MeterRegistry meters,
      Clock clock) {
    return new Warehouses(settings, storages, meters, clock, SchedulerLimits.defaults());
  }

  /**
   * The warehouses of new settings, with the same cache and scheduler. Those whose settings are
   * unchanged are shared with this one. The others are opened, and the caller puts them in service.
   */
  public Warehouses with(Settings settings) {
    return new Warehouses(scheduler, opener, openAll(settings, warehouses));
  }

  private List<Warehouse> openAll(Settings settings, List<Warehouse> earlier) {
    requireNoRivals(settings.warehouses());
    List<Warehouse> all = new ArrayList<>();
    try {
      for (WarehouseSettings wanted : settings.warehouses()) {
        all.add(
            earlier.stream()
                .filter(open -> open.settings().equals(wanted))
                .findAny()
                .orElseGet(() -> opener.apply(wanted)));
      }
    } catch (RuntimeException e) {
      all.stream().filter(opened -> !earlier.contains(opened)).forEach(Warehouse::close);
      throw e;
    }
    return List.copyOf(all);
  }

  private Warehouse openOne(
      WarehouseSettings settings,
      Storage storage,
      TableCache cache,
      Clock clock,
      SchedulerLimits limits) {
    CompositeMeterRegistry meters = new CompositeMeterRegistry();
    TableDirectory directory;
    try {
      // Listings have helpers of their own, so that translations cannot slow them.
      directory = TableDirectories.open(settings, storage, new Parallel(Parallel.CALLS), clock);
    } catch (RuntimeException e) {
      storage.close();
      throw e;
    }
    WarehouseQueues queues =
        WarehouseQueues.open(scheduler, limits.places(), settings.name(), meters);
    ServedTables tables =
        new ServedTables(settings, directory, cache, queues.maintenance(), meters, clock);
    return new Warehouse(settings, storage, directory, queues, tables, limits.loadWait(), meters);
  }

  /** In the settings' order. */
  public List<Warehouse> warehouses() {
    return warehouses;
  }

  /** The first, which also answers with no URL prefix. */
  public Warehouse defaultWarehouse() {
    return warehouses.get(0);
  }

  public Optional<Warehouse> warehouse(String name) {
    return warehouses.stream().filter(warehouse -> warehouse.name().equals(name)).findFirst();
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  /**
   * Two warehouses over one table share its stored metadata, as replicas do. With different table
   * settings, each would for ever rebuild what the other had published.
   */
  private static void requireNoRivals(List<WarehouseSettings> warehouses) {
    for (int i = 0; i < warehouses.size(); i++) {
      for (WarehouseSettings other : warehouses.subList(0, i)) {
        WarehouseSettings one = warehouses.get(i);
        if (shareFolders(new WarehouseLocations(one), new WarehouseLocations(other))
            && !translateAlike(one, other)) {
          throw new IllegalArgumentException(
              ("warehouses %s and %s overlap but have different table settings;"
                      + " give each a metadata-root of its own")
                  .formatted(other.name(), one.name()));
        }
      }
    }
  }

  private static boolean shareFolders(WarehouseLocations one, WarehouseLocations other) {
    return Objects.equals(one.metadataRoot(), other.metadataRoot())
        && one.tableRoots().stream()
            .anyMatch(
                root ->
                    other.tableRoots().stream().anyMatch(r -> WarehouseLocations.overlap(root, r)));
  }

  private static boolean translateAlike(WarehouseSettings one, WarehouseSettings other) {
    if (!one.defaults().equals(other.defaults())) {
      return false;
    }
    return (Objects.equals(one.location(), other.location())
            && Objects.equals(one.catalog(), other.catalog())
            && one.namespaces().equals(other.namespaces())
            && one.tables().equals(other.tables()))
        || (usesOnlyDefaults(one) && usesOnlyDefaults(other));
  }

  private static boolean usesOnlyDefaults(WarehouseSettings warehouse) {
    return warehouse.allTableSettings().allMatch(warehouse.defaults()::equals);
  }

  @Override
  public void close() {
    scheduler.close();
    warehouses.forEach(Warehouse::close);
  }
}
