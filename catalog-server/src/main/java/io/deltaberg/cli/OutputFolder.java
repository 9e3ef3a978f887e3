package io.deltaberg.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.util.JsonUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@code _deltaberg} folder, seen by one who means to delete what we wrote in it. */
record OutputFolder(Storage storage, String location) {
  private static final Logger LOG = LoggerFactory.getLogger(OutputFolder.class);
  private static final String SUFFIX = "/" + OutputPaths.FOLDER_NAME;

  /** Our files. Anything else in the folder is someone else's. */
  List<FileInfo> files() {
    List<FileInfo> files = new ArrayList<>();
    // What a link leads to may be anyone's. A walk itself follows no link below this one.
    if (Locations.localPath(location).filter(Files::isSymbolicLink).isEmpty()) {
      paths().folders().forEach(folder -> storage.walk(folder, files::add));
    }
    return files;
  }

  private OutputPaths paths() {
    return new OutputPaths(location);
  }

  boolean isPublished() {
    return storage.isFolder(paths().metadataFolder());
  }

  /**
   * Our folders for tables that are gone. Those of tables that exist but are not served, as
   * excluded ones are not, may be another server's.
   */
  static List<OutputFolder> orphans(Warehouse warehouse, Discovery discovery) {
    WarehouseLocations locations = warehouse.locations();
    Storage storage = warehouse.storage();
    Set<String> formerTables = new TreeSet<>(locations.tableRoots());
    if (locations.metadataRoot() == null) {
      discovery.skipped().stream()
          .map(Discovery.Skipped::location)
          .filter(folder -> folder.endsWith(SUFFIX))
          .forEach(folder -> formerTables.add(folder.substring(0, folder.lastIndexOf('/'))));
    } else {
      locations.lakes().forEach(lake -> formerTables.addAll(mirrored(locations, lake, storage)));
    }
    discovery.locations().values().forEach(formerTables::remove);
    List<OutputFolder> orphans = new ArrayList<>();
    for (String table : formerTables) {
      OutputFolder folder = new OutputFolder(storage, locations.ownFolder(table));
      if (folder.hasLostItsTable(table) && !folder.isUnderAMetadataRoot(table)) {
        orphans.add(folder);
      }
    }
    return orphans;
  }

  /** Where a catalog gives each table's credential, the server itself may be denied the lake. */
  private boolean hasLostItsTable(String table) {
    try {
      return !storage.isFolder(LogFolder.of(table));
    } catch (StorageDeniedException denied) {
      if (isPublished()) {
        LOG.warn(
            "{} is kept, because the server may not look whether its table still exists", location);
      }
      return false;
    }
  }

  /**
   * A metadata root that lies in this lake is full of folders that look like orphans. A true orphan
   * may describe another location too, if it has been moved or copied.
   */
  private boolean isUnderAMetadataRoot(String table) {
    for (FileInfo file : storage.list(paths().metadataFolder(), null).files()) {
      if (OutputPaths.number(file) > 0) {
        try {
          JsonNode metadata = JsonUtil.mapper().readTree(storage.read(file.location()));
          return WarehouseLocations.isMirror(table, metadata.path("location").asText(table));
        } catch (IOException damaged) {
          LOG.debug("Cannot parse {}", file.location(), damaged);
        }
      }
    }
    return false;
  }

  /** The locations in a lake that have a folder of ours under the metadata root. */
  private static Set<String> mirrored(WarehouseLocations locations, String lake, Storage storage) {
    String mirror = locations.mirror(lake);
    Set<String> tables = new HashSet<>();
    storage.walk(
        mirror,
        file -> {
          int end = file.location().indexOf(SUFFIX + "/", mirror.length());
          if (end >= 0) {
            tables.add(lake + file.location().substring(mirror.length(), end));
          }
        });
    return tables;
  }
}
