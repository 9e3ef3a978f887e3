package io.deltaberg.overlay;

import static java.util.Objects.requireNonNull;

import io.deltaberg.config.OverlaySettings;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.local.MountGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The overlays of a server's warehouses, and the databases that they use. */
public final class Overlays implements AutoCloseable {
  /** The folder that holds a warehouse's native tables and views. It is users' data. */
  public static final String FOLDER = "_iceberg";

  private final OverlaySettings settings;
  private final Map<String, OverlayDatabase> databases;
  private final Map<String, Overlay> overlays = new ConcurrentHashMap<>();

  public Overlays(OverlaySettings settings) {
    this(settings, new ConcurrentHashMap<>());
  }

  private Overlays(OverlaySettings settings, Map<String, OverlayDatabase> databases) {
    this.settings = settings;
    this.databases = databases;
  }

  /** A new set with no overlay yet. It uses this one's databases, so only this one is closed. */
  public Overlays sharingDatabases() {
    return new Overlays(settings, databases);
  }

  /**
   * Opens the overlay of a warehouse.
   *
   * @param parent the canonical folder in which {@link #FOLDER} lies
   * @param configured every canonical location that the server's settings name
   * @throws IllegalArgumentException if the overlay could reach Delta's files, or has no database
   */
  public synchronized Overlay open(
      String warehouse,
      String parent,
      Collection<String> configured,
      Storage storage,
      DeltaNames delta) {
    OverlayFolder folder = new OverlayFolder(parent + "/" + FOLDER, storage);
    String root = folder.root();
    if (folder.isDiverted(root)) {
      throw cannotOpen(warehouse, root + " is a symbolic link. Make it a folder");
    }
    for (String location : Stream.concat(Stream.of(parent), configured.stream()).toList()) {
      if (location.equals(root) || Locations.isInside(location, root)) {
        throw cannotOpen(warehouse, "%s lies in %s. Move it out".formatted(location, root));
      }
      if (Locations.isInside(root, location) && storage.isFolder(LogFolder.of(location))) {
        throw cannotOpen(
            warehouse,
            "%s is a Delta table. Serve the folder above it, or set a metadata root"
                .formatted(location));
      }
    }
    String url = settings.database() != null ? settings.database() : embedded(warehouse, root);
    OverlayDatabase database =
        databases.computeIfAbsent(
            url,
            key ->
                new OverlayDatabase(
                    new OverlaySettings(key, settings.user(), settings.password())));
    Overlay overlay = new Overlay(warehouse, folder, delta, database);
    overlays.put(warehouse, overlay);
    return overlay;
  }

  /** The overlay of a warehouse that has been opened. */
  public Overlay of(String warehouse) {
    return requireNonNull(overlays.get(warehouse), warehouse);
  }

  private static String embedded(String warehouse, String root) {
    Path folder =
        Locations.localPath(root + "/.catalog")
            .orElseThrow(
                () ->
                    cannotOpen(
                        warehouse,
                        "SQLite cannot live in an object store. Set writable.database to a JDBC URL"));
    new MountGuard().requirePresent(folder);
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw cannotOpen(warehouse, "cannot create " + folder + ". Check its permissions");
    }
    return "jdbc:sqlite:" + folder.resolve("catalog.db").toUri();
  }

  private static IllegalArgumentException cannotOpen(String warehouse, String reason) {
    return new IllegalArgumentException(
        "Cannot make warehouse %s writable: %s".formatted(warehouse, reason));
  }

  @Override
  public synchronized void close() {
    databases.values().forEach(OverlayDatabase::close);
  }
}
