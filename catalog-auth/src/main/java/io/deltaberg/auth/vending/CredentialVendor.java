package io.deltaberg.auth.vending;

import java.time.Instant;

/** Issues short-lived storage credentials that read one table. Thread-safe. */
public interface CredentialVendor extends AutoCloseable {
  /**
   * One credential that reads everything below the two folders and nothing else. It is one because
   * Iceberg's Java client refuses a refresh reply that has several for a store.
   *
   * @param tableLocation canonical, and derived from the settings, never from stored data
   * @param metadataFolder likewise; it may lie inside the table
   * @throws VendingException if the cloud does not issue it
   */
  VendedCredential vend(String tableLocation, String metadataFolder);

  /**
   * A credential that a catalog has issued for a table, in the form that clients take.
   *
   * @throws VendingException if clients cannot take that kind
   */
  default VendedCredential passOn(String tableLocation, TableCredential issued, Instant expiresAt) {
    throw VendingException.of(tableLocation, "clients cannot take its catalog's credential", null);
  }

  @Override
  default void close() {}
}
