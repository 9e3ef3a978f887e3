package io.deltaberg.api.iceberg;

import static io.deltaberg.api.iceberg.OverlayErrors.mapped;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.overlay.Overlays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** Shows the writable overlay through the read routes. */
record OverlayObjects(Overlays overlays) implements NativeObjects {
  @Override
  public Optional<Map<String, String>> namespaceProperties(
      Warehouse warehouse, Namespace namespace) {
    return mapped(() -> overlays.of(warehouse.name()).namespaces().properties(namespace));
  }

  @Override
  public List<Namespace> listNamespaces(Warehouse warehouse, Namespace parent) {
    return mapped(() -> overlays.of(warehouse.name()).namespaces().list(parent));
  }

  @Override
  public List<TableIdentifier> listTables(Warehouse warehouse, Namespace namespace) {
    return mapped(() -> overlays.of(warehouse.name()).tables().list(namespace));
  }

  @Override
  public List<TableIdentifier> listViews(Warehouse warehouse, Namespace namespace) {
    return mapped(() -> overlays.of(warehouse.name()).views().list(namespace));
  }

  @Override
  public boolean tableExists(Warehouse warehouse, TableIdentifier table) {
    return mapped(() -> overlays.of(warehouse.name()).tables().exists(table));
  }

  @Override
  public Optional<LoadTableResponse> loadTable(
      Warehouse warehouse, TableIdentifier table, SnapshotMode snapshots) {
    return mapped(() -> overlays.of(warehouse.name()).tables().load(table, snapshots));
  }
}
