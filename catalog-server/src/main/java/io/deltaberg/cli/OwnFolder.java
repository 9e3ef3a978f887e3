package io.deltaberg.cli;

import io.deltaberg.catalog.Discovery;
import io.deltaberg.catalog.Layout;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Storage;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** A {@code _deltaberg} folder, seen by one who means to delete what we wrote in it. */
record OwnFolder(Storage storage, String location) {
  /** Metadata comes first, so that an interrupted purge leaves none that names a missing file. */
  private static final List<String> PARTS = List.of("metadata", "manifests", "deletes", "copies");

  private static final String SUFFIX = "/" + Layout.OWN_FOLDER;

  /** Our files, in the order to delete them. Anything else in the folder is someone else's. */
  List<FileInfo> files() {
    List<FileInfo> files = new ArrayList<>();
    // What a link leads to may be anyone's. A walk itself follows no link below this one.
    if (Layout.localPath(location).filter(Files::isSymbolicLink).isEmpty()) {
      PARTS.forEach(part -> storage.walk(location + "/" + part, files::add));
    }
    return files;
  }

  boolean isPublished() {
    return storage.isFolder(location + "/metadata");
  }

  /**
   * Our folders for tables that are gone. Those of tables that exist but are not served, as
   * excluded ones are not, may be another server's.
   */
  static List<OwnFolder> orphans(Warehouse warehouse, Discovery discovery) {
    Layout layout = warehouse.layout();
    Storage storage = warehouse.storage();
    SortedSet<String> formerTables = new TreeSet<>(layout.tableRoots());
    if (layout.metadataRoot() == null) {
      discovery.skipped().stream()
          .map(Discovery.Skipped::location)
          .filter(folder -> folder.endsWith(SUFFIX))
          .forEach(folder -> formerTables.add(folder.substring(0, folder.lastIndexOf('/'))));
    } else {
      formerTables.addAll(mirrored(layout, storage));
    }
    return formerTables.stream()
        .filter(table -> !storage.isFolder(table + "/_delta_log"))
        .map(table -> new OwnFolder(storage, layout.ownFolder(table)))
        .filter(folder -> storage.isFolder(folder.location()))
        .toList();
  }

  /** The locations in the warehouse that have a folder of ours under the metadata root. */
  private static Set<String> mirrored(Layout layout, Storage storage) {
    String mirror = layout.mirror(layout.location());
    Set<String> tables = new HashSet<>();
    storage.walk(
        mirror,
        file -> {
          int end = file.location().indexOf(SUFFIX + "/", mirror.length());
          if (end >= 0) {
            tables.add(layout.location() + file.location().substring(mirror.length(), end));
          }
        });
    return tables;
  }
}
