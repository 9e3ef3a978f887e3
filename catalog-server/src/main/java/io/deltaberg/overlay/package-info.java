/**
 * Native Iceberg namespaces, tables and views beside the Delta tables. Iceberg's {@code
 * JdbcCatalog} and {@code CatalogHandlers} do the cataloguing; this package adds transactions and
 * decides which names and folders a client may have.
 */
package io.deltaberg.overlay;
