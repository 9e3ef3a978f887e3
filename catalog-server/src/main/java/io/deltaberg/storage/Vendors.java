package io.deltaberg.storage;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.StorageSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the credential vendor of a warehouse, which acts under the warehouse's own identity. */
public final class Vendors {
  private Vendors() {}

  /**
   * A vendor that caches what it issues.
   *
   * @param tableRoots the warehouse's location and its explicit table locations
   * @throws IllegalArgumentException if no credential could be limited to one table
   */
  public static CredentialVendor open(
      List<String> tableRoots,
      @Nullable String metadataRoot,
      @Nullable StorageSettings storage,
      VendingSettings vending) {
    throw new IllegalArgumentException("vending needs a warehouse in S3, Azure or GCS");
  }
}
