package io.deltaberg.catalog;

import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.local.LocalStorage;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A catalog over a folder, with storage that can be watched and a clock that stands still. */
abstract class CatalogFixture {
  @TempDir Path home;
  Path lake;
  WatchedStorage storage;
  Warehouses catalog;
  MeterRegistry meters;
  SchedulerLimits limits = new SchedulerLimits(1L << 30, 2, 2, Duration.ofMinutes(2));

  private final AtomicLong now = new AtomicLong(System.currentTimeMillis());
  private final InstantSource clock = () -> Instant.ofEpochMilli(now.get());
  private final List<Warehouses> opened = new ArrayList<>();

  @BeforeEach
  void makeLake() throws IOException {
    lake = Files.createDirectory(home.resolve("lake"));
  }

  @AfterEach
  void closeCatalogs() {
    opened.forEach(Warehouses::close);
  }

  /** Opens the lake with these further keys. {@code ${HOME}} is the folder above it. */
  Warehouse open(String keys) throws IOException {
    return openFile("warehouses: {lake: {location: '${HOME}/lake', %s}}".formatted(keys));
  }

  Warehouse openFile(String yaml) throws IOException {
    Settings settings =
        SettingsFile.read(
            Files.writeString(home.resolve("settings.yaml"), yaml),
            Map.of("HOME", home.toString()),
            Overrides.NONE);
    meters = new SimpleMeterRegistry();
    catalog =
        new Warehouses(
            settings,
            warehouse -> {
              storage = new WatchedStorage(realStorage(warehouse));
              return storage;
            },
            meters,
            clock.withZone(ZoneOffset.UTC),
            limits);
    opened.add(catalog);
    return catalog.defaultWarehouse();
  }

  Storage realStorage(WarehouseSettings warehouse) {
    return new LocalStorage(new WarehouseLocations(warehouse).roots());
  }

  long millis() {
    return now.get();
  }

  void advance(Duration time) {
    now.addAndGet(time.toMillis());
  }

  static TableIdentifier name(String dotted) {
    return TableIdentifier.parse(dotted);
  }
}
