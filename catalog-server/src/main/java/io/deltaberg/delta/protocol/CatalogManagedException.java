package io.deltaberg.delta.protocol;

import io.deltaberg.table.UnservableException;

/** A log says that a catalog manages its table, and it was read without that catalog. */
public final class CatalogManagedException extends UnservableException {
  CatalogManagedException() {
    super(
        "it is catalog-managed, so only its own catalog knows its latest commit",
        "Serve it from a warehouse whose catalog is that Unity Catalog, or drop the catalogManaged"
            + " feature");
  }
}
