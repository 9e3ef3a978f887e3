/** Iceberg's REST routes, which parse a request, call the catalog and reply. */
package io.deltaberg.api.iceberg;
