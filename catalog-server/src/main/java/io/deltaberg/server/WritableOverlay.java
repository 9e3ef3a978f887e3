package io.deltaberg.server;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.overlay.DeltaNames;
import io.deltaberg.overlay.Overlays;
import java.util.List;

/** Puts an overlay beside each warehouse of a catalog. */
final class WritableOverlay {
  private WritableOverlay() {}

  static Overlays open(Overlays databases, Warehouses catalog) {
    List<String> configured =
        catalog.warehouses().stream().flatMap(each -> each.locations().roots().stream()).toList();
    Overlays overlays = databases.sharingDatabases();
    for (Warehouse warehouse : catalog.warehouses()) {
      // Anyone could register a table at the native tables' folder, unless that is the metadata
      // root.
      if (warehouse.settings().catalog() != null && warehouse.locations().metadataRoot() == null) {
        throw new CannotRunException(
            "writable needs a metadata-root for warehouse %s, to keep native tables apart from its catalog's"
                .formatted(warehouse.name()));
      }
      overlays.open(
          warehouse.name(),
          // A metadata root promises that nothing is written to the lake itself.
          requireNonNullElse(warehouse.locations().metadataRoot(), warehouse.location()),
          configured,
          warehouse.storage(),
          new DeltaNames(
              warehouse::namespaceExists,
              asked ->
                  warehouse
                      .directory()
                      .listedSpelling(asked)
                      .filter(warehouse::namespaceExists)
                      .isPresent(),
              warehouse::tableExists));
    }
    return overlays;
  }
}
