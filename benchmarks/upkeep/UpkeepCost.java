package io.deltaberg.catalog;

import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Serves one table from two replicas for two weeks of a clock that it moves itself, and prints each
 * week's storage calls as JSON. It takes a settings file and the table's name.
 */
final class UpkeepCost extends Clock {
  private static final Duration BETWEEN_LOADS = Duration.ofSeconds(30);
  private static final long LOADS = Duration.ofDays(7).dividedBy(BETWEEN_LOADS);

  private final MeterRegistry meters = new SimpleMeterRegistry();
  private volatile Instant now = Instant.now();

  public static void main(String[] arguments) throws Exception {
    Settings settings = SettingsFile.read(Path.of(arguments[0]), Map.of(), Overrides.NONE);
    new UpkeepCost().run(settings, TableIdentifier.parse(arguments[1]));
  }

  private void run(Settings settings, TableIdentifier table) {
    try (Warehouses one = open(settings);
        Warehouses two = open(settings)) {
      List<Warehouse> replicas = List.of(one.defaultWarehouse(), two.defaultWarehouse());
      replicas.forEach(replica -> Futures.join(replica.loadAsync(table)));
      for (int week = 0; week < 2; week++) {
        long cheap = calls("stat|read");
        long dear = calls("list|write");
        for (int load = 0; load < LOADS; load++) {
          now = now.plus(BETWEEN_LOADS);
          replicas.forEach(replica -> Parallel.await(replica.queueMaintenance()));
          Futures.join(replicas.get(load % 2).loadAsync(table));
        }
        System.out.printf(
            "{\"loads\": %d, \"cheap\": %d, \"dear\": %d}%n",
            LOADS, calls("stat|read") - cheap, calls("list|write") - dear);
      }
    }
  }

  private Warehouses open(Settings settings) {
    return Warehouses.open(
        settings,
        each ->
            Storages.open(
                each.name(), new WarehouseLocations(each).roots(), each.storage(), meters),
        new SimpleMeterRegistry(),
        this);
  }

  private long calls(String operations) {
    return (long)
        meters.get("deltaberg.storage.calls").counters().stream()
            .filter(counter -> counter.getId().getTag("operation").matches(operations))
            .mapToDouble(Counter::count)
            .sum();
  }

  @Override
  public Instant instant() {
    return now;
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException();
  }
}
