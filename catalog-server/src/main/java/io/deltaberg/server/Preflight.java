package io.deltaberg.server;

import static io.deltaberg.directory.WarehouseLocations.localPath;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.directory.WarehouseLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Finds the mistakes under which nothing could be served. An object store is not asked, because a
 * server should start during an outage and answer 503 until it ends.
 */
public final class Preflight {
  private Preflight() {}

  public static void checkReadable(WarehouseLocations layout) {
    localPath(layout.location())
        .ifPresent(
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
    String metadataRoot = warehouse.layout().metadataRoot();
    if (metadataRoot != null) {
      localPath(metadataRoot).ifPresent(Preflight::checkMetadataRoot);
    } else if (localPath(warehouse.location())
        .filter(lake -> !Files.isWritable(lake))
        .isPresent()) {
      List<TableIdentifier> tables = warehouse.allTables();
      if (!tables.isEmpty() && tables.stream().noneMatch(table -> isUsable(warehouse, table))) {
        throw new CannotRunException(
            ("cannot write Iceberg metadata in the table folders of %s;"
                    + " keep it elsewhere with --metadata-root FOLDER")
                .formatted(localPath(warehouse.location()).orElseThrow()));
      }
    }
  }

  private static void checkMetadataRoot(Path root) {
    try {
      Files.createDirectories(root);
    } catch (IOException e) {
      throw new CannotRunException("cannot create the metadata root " + root, e);
    }
    if (!Files.isWritable(root)) {
      throw new CannotRunException("no permission to write in the metadata root " + root);
    }
  }

  /** Metadata that another process keeps current can be served from a read-only mount. */
  private static boolean isUsable(Warehouse warehouse, TableIdentifier table) {
    return localPath(warehouse.source(table).location())
        .map(
            folder ->
                Files.isWritable(folder)
                    || Files.exists(folder.resolve(WarehouseLocations.OWN_FOLDER)))
        .orElse(true);
  }
}
