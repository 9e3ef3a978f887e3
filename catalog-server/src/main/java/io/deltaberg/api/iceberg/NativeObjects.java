package io.deltaberg.api.iceberg;

import io.deltaberg.catalog.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/**
 * The ordinary Iceberg objects that the read routes show beside the Delta tables. Something absent
 * is an empty result, never an exception. The routes apply grants and paging.
 */
public interface NativeObjects {
  /** For a server without the writable overlay. */
  NativeObjects NONE = new NativeObjects() {};

  default Optional<Map<String, String>> namespaceProperties(
      Warehouse warehouse, Namespace namespace) {
    return Optional.empty();
  }

  default List<Namespace> listNamespaces(Warehouse warehouse, Namespace parent) {
    return List.of();
  }

  default List<TableIdentifier> listTables(Warehouse warehouse, Namespace namespace) {
    return List.of();
  }

  default List<TableIdentifier> listViews(Warehouse warehouse, Namespace namespace) {
    return List.of();
  }

  default boolean tableExists(Warehouse warehouse, TableIdentifier table) {
    return false;
  }

  /** Asked only for a name that no Delta table holds. */
  default Optional<LoadTableResponse> loadTable(
      Warehouse warehouse, TableIdentifier table, SnapshotMode snapshots) {
    return Optional.empty();
  }
}
