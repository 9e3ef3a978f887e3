package io.deltaberg.catalog;

import io.deltaberg.concurrent.Tasks;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.directory.wiring.TableDirectories;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's warehouses, and the cache, threads and timers that they share. */
public final class Warehouses implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Warehouses.class);
  private static final Duration FIRST_SEARCH_FOR_COPIES = Duration.ofSeconds(10);
  private static final Duration SEARCH_FOR_COPIES = Duration.ofHours(1);

  private final Workshop workshop;
  private final List<Warehouse> warehouses;
  private final ScheduledExecutorService timer =
      Executors.newScheduledThreadPool(2, Tasks.daemons("upkeep-timer"));

  Warehouses(
      Settings settings,
      Function<WarehouseSettings, Storage> storages,
      MeterRegistry meters,
      Clock clock,
      SchedulerLimits limits) {
    requireNoRivals(settings.warehouses());
    workshop = Workshop.open(settings.cacheSize(), limits, clock);
    warehouses =
        settings.warehouses().stream()
            .map(
                warehouse -> {
                  Storage storage = storages.apply(warehouse);
                  TableDirectory directory =
                      TableDirectories.open(warehouse, storage, workshop.probes(), clock);
                  return new Warehouse(warehouse, storage, directory, workshop, meters);
                })
            .toList();
    registerCacheMeters(meters, settings.cacheSize());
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

  /** Starts the timers for rechecks and clean-up, which a one-off command has no use for. */
  public void startUpkeep() {
    Duration tick = workshop.limits().tick();
    repeat(tick, tick, Warehouse::startUpkeep);
    repeat(FIRST_SEARCH_FOR_COPIES, SEARCH_FOR_COPIES, Warehouse::adoptTablesWithCopies);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void repeat(Duration first, Duration interval, Consumer<Warehouse> task) {
    timer.scheduleWithFixedDelay(
        () -> {
          for (Warehouse warehouse : warehouses) {
            try {
              task.accept(warehouse);
            } catch (RuntimeException | OutOfMemoryError e) {
              LOG.warn("The upkeep of warehouse {} failed: {}", warehouse.name(), e.toString());
            }
          }
        },
        first.toMillis(),
        interval.toMillis(),
        TimeUnit.MILLISECONDS);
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
    return (one.location().equals(other.location()) && one.tables().equals(other.tables()))
        || (usesOnlyDefaults(one) && usesOnlyDefaults(other));
  }

  private static boolean usesOnlyDefaults(WarehouseSettings warehouse) {
    return warehouse.tables().values().stream()
        .allMatch(table -> table.settings().equals(warehouse.defaults()));
  }

  private void registerCacheMeters(MeterRegistry meters, long limit) {
    var cache = workshop.cache();
    Gauge.builder(
            "deltaberg.cache.size",
            () -> cache.policy().eviction().orElseThrow().weightedSize().orElseThrow())
        .description("The estimated heap that cached tables hold")
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder("deltaberg.cache.limit", () -> limit)
        .description("The cache-size setting")
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder("deltaberg.cache.tables", cache::estimatedSize)
        .description("Tables in the cache")
        .register(meters);
    FunctionCounter.builder("deltaberg.cache.evictions", cache, c -> c.stats().evictionCount())
        .description("Tables dropped from the cache for want of room")
        .register(meters);
  }

  @Override
  public void close() {
    timer.shutdownNow();
    workshop.close();
    warehouses.forEach(warehouse -> warehouse.directory().close());
    warehouses.forEach(warehouse -> warehouse.storage().close());
  }
}
