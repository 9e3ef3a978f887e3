package io.deltaberg.server;

import static io.deltaberg.storage.Locations.localPath;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.MountGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the mistakes under which nothing could be served. An object store is not asked, because a
 * server should start during an outage and answer 503 until it ends. So it should when a disk is
 * absent.
 */
public final class Preflight {
  private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

  private Preflight() {}

  public static void checkReadable(WarehouseLocations locations) {
    locations.lakes().stream()
        .flatMap(lake -> localPath(lake).stream())
        .forEach(
            lake -> {
              if (Files.isRegularFile(lake)) {
                throw new CannotRunException(
                    lake + " is a file, not a folder; a settings file goes after --config");
              }
              if (Files.notExists(lake)) {
                throw new CannotRunException("no such folder: " + lake);
              }
              if (!Files.isReadable(lake) || !Files.isExecutable(lake)) {
                throw new CannotRunException("no permission to read " + lake);
              }
            });
  }

  public static void checkWritable(Warehouse warehouse) {
    String metadataRoot = warehouse.locations().metadataRoot();
    if (metadataRoot != null) {
      localPath(metadataRoot).ifPresent(Preflight::checkMetadataRoot);
    } else if (warehouse.settings().catalog() == null
        && localPath(warehouse.location()).filter(lake -> !Files.isWritable(lake)).isPresent()) {
      Collection<String> tables = tableLocations(warehouse);
      if (!tables.isEmpty() && tables.stream().noneMatch(Preflight::isUsable)) {
        throw new CannotRunException(
            ("cannot write Iceberg metadata in the table folders of %s;"
                    + " keep it elsewhere with --metadata-root FOLDER")
                .formatted(localPath(warehouse.location()).orElseThrow()));
      }
    }
  }

  private static Collection<String> tableLocations(Warehouse warehouse) {
    try {
      return warehouse.discover().locations().values();
    } catch (StorageDeniedException lasting) {
      throw lasting;
    } catch (StorageException outage) {
      LOG.warn("{}", outage.getMessage());
      return List.of();
    }
  }

  private static void checkMetadataRoot(Path root) {
    try {
      new MountGuard().requirePresent(root);
      Files.createDirectories(root);
    } catch (StorageException absent) {
      LOG.warn("{}", absent.getMessage());
      return;
    } catch (IOException e) {
      throw new CannotRunException("cannot create the metadata root " + root, e);
    }
    if (!Files.isWritable(root)) {
      throw new CannotRunException("no permission to write in the metadata root " + root);
    }
  }

  /** Metadata that another process keeps current can be served from a read-only mount. */
  private static boolean isUsable(String table) {
    return localPath(table)
        .map(
            folder ->
                Files.isWritable(folder) || Files.exists(folder.resolve(OutputPaths.FOLDER_NAME)))
        .orElse(true);
  }
}
