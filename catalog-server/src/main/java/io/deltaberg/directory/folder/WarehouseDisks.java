package io.deltaberg.directory.folder;

import static io.deltaberg.storage.Locations.localPath;

import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.MountGuard;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Keeps a disk that is absent from passing for tables that were dropped, which clients would drop
 * too. The {@code require} methods throw {@link StorageException} in that case. An object store
 * reports its own outages, so for its locations nothing is done.
 */
final class WarehouseDisks {
  private final WarehouseLocations locations;
  private final Storage storage;
  private final MountGuard folders = new MountGuard();

  /** Only tables that are mount points, since writers empty and replace ordinary ones. */
  private final MountGuard tables = new MountGuard("tables");

  WarehouseDisks(WarehouseLocations locations, Storage storage) {
    this.locations = locations;
    this.storage = storage;
    locations.tableRoots().forEach(this::noteFolder);
  }

  void noteFolder(String folder) {
    localPath(folder).ifPresent(folders::note);
  }

  void noteTable(String table) {
    localPath(table).filter(MountGuard::isMountPoint).ifPresent(tables::note);
  }

  /** Notes a table and the folders on the way to it. */
  void noteWayTo(String table) {
    noteTable(table);
    noteFolder(
        locations.tableRoots().contains(table)
            ? table
            : table.substring(0, table.lastIndexOf('/')));
  }

  /** For a folder that has no log: it must not be the bare mount point of a table. */
  void requireNoTableDisk(String folder) {
    localPath(folder).ifPresent(tables::requirePresent);
  }

  /** For a folder in the warehouse, or a table's own location, that is missing or looks empty. */
  void requirePresent(String location) {
    Path path = localPath(location).orElse(null);
    if (path == null) {
      return;
    }
    folders.requirePresent(path);
    tables.requirePresent(path);
    if (locations.explicit().containsValue(location)) {
      requirePlaced(path);
    } else {
      localPath(locations.location()).ifPresent(this::requireWarehouse);
    }
  }

  private void requireWarehouse(Path lake) {
    if (!Files.isDirectory(lake)) {
      throw new StorageException("No such folder: " + locations.location(), null);
    }
    folders.note(lake);
    // On a machine that has never seen the lake, the metadata root shows that it is not a new one.
    if (locations.metadataRoot() != null
        && isEmptyAndUnknown(lake)
        && storage.isFolder(locations.mirror(locations.location()))) {
      throw new StorageException(
          ("%s is empty, but the metadata root describes tables in it. Mount its disk."
                  + " If they were all dropped, make any folder in it")
              .formatted(lake),
          null);
    }
  }

  /** The settings say that a table is here, and dropping it removes no more than its own folder. */
  private void requirePlaced(Path table) {
    Path existing = table;
    boolean lostMore = false;
    while (!Files.exists(existing) && existing.getParent() != null) {
      lostMore |=
          Files.isSymbolicLink(existing) || (!existing.equals(table) && folders.knows(existing));
      existing = existing.getParent();
    }
    if (lostMore || isEmptyAndUnknown(existing)) {
      throw new StorageException(
          ("The disk of %s seems to be absent. Mount it, or take the table out of the settings if"
                  + " it does not exist")
              .formatted(table),
          null);
    }
  }

  private boolean isEmptyAndUnknown(Path folder) {
    if (folders.knows(folder)) {
      return false;
    }
    File[] entries = folder.toFile().listFiles();
    return entries != null && entries.length == 0;
  }
}
