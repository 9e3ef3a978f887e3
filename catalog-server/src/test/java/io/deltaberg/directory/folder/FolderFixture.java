package io.deltaberg.directory.folder;

import io.deltaberg.catalog.WatchedStorage;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.local.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A directory over a folder, with storage that can be watched and a clock that stands still. */
class FolderFixture {
  @TempDir Path home;
  Path lake;
  WatchedStorage storage;

  private final Parallel probes = new Parallel(Parallel.CALLS);
  private volatile Instant now = Instant.EPOCH;
  private final InstantSource clock = () -> now;

  @BeforeEach
  void makeLake() throws IOException {
    lake = Files.createDirectory(home.resolve("lake"));
  }

  /** Opens the lake as a new process would. {@code ${HOME}} is the folder above it. */
  TableDirectory open(String keys) throws IOException {
    Path file =
        Files.writeString(
            home.resolve("settings.yaml"),
            "warehouses: {lake: {location: '${HOME}/lake', %s}}".formatted(keys));
    WarehouseSettings settings =
        SettingsFile.read(file, Map.of("HOME", home.toString()), Overrides.NONE)
            .warehouses()
            .get(0);
    storage = new WatchedStorage(new LocalStorage(new WarehouseLocations(settings).roots()));
    return new FolderTableDirectory(settings, storage, probes, clock.withZone(ZoneOffset.UTC));
  }

  /** Names do not depend on what a commit says. */
  void tables(String... paths) throws IOException {
    for (String path : paths) {
      Path log = Files.createDirectories(lake.resolve(path).resolve("_delta_log").normalize());
      Files.writeString(log.resolve("00000000000000000000.json"), "{}");
    }
  }

  String location(String path) {
    return "file://" + lake.resolve(path).normalize();
  }

  void advance(Duration time) {
    now = now.plus(time);
  }

  static TableIdentifier name(String dotted) {
    return TableIdentifier.parse(dotted);
  }

  static List<String> texts(List<?> names) {
    return names.stream().map(Object::toString).toList();
  }
}
