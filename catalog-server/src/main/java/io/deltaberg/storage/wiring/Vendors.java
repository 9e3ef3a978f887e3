package io.deltaberg.storage.wiring;

import io.deltaberg.auth.vending.CachingVendor;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Cloud;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.azure.Azure;
import io.deltaberg.storage.gcs.Gcp;
import io.deltaberg.storage.s3.Aws;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the credential vendor of a warehouse, which acts under the warehouse's own identity. */
public final class Vendors {
  private Vendors() {}

  /**
   * A vendor that caches what it issues.
   *
   * @param lakes the warehouse's location, or its allowed locations
   * @param placedTables the table locations that the settings give
   * @throws IllegalArgumentException if no credential could be limited to one table
   */
  public static CredentialVendor open(
      List<String> lakes,
      Collection<String> placedTables,
      @Nullable String metadataRoot,
      @Nullable CatalogSettings catalog,
      @Nullable StorageSettings storage,
      VendingSettings vending) {
    List<String> roots = new ArrayList<>(lakes);
    roots.addAll(placedTables);
    if (metadataRoot != null) {
      roots.add(metadataRoot);
    }
    roots.replaceAll(Locations::canonical);
    Cloud cloud = Cloud.of(roots.get(0));
    if (roots.stream().anyMatch(root -> Cloud.of(root) != cloud)) {
      throw new IllegalArgumentException(
          "vending needs the warehouse, its tables and its metadata-root in one cloud");
    }
    requireNothingInside(placedTables, roots);
    if (cloud != Cloud.S3 && vending.hasS3Keys()) {
      throw new IllegalArgumentException("role-arn, external-id and kms-keys are only for S3");
    }
    StorageSettings given = storage == null ? StorageSettings.DEFAULTS : storage;
    CredentialVendor vendor =
        switch (cloud) {
          case LOCAL ->
              throw new IllegalArgumentException("vending needs a warehouse in S3, Azure or GCS");
          case S3 -> new Aws(given).vendor(vending);
          case AZURE -> new Azure(azureStore(roots, metadataRoot, catalog), given).vendor(vending);
          case GCS -> new Gcp(given).vendor(vending);
        };
    return new CachingVendor(vendor, Clock.systemUTC());
  }

  private static void requireNothingInside(Collection<String> tables, List<String> roots) {
    for (String table : tables) {
      for (String root : roots) {
        if (Locations.isInside(root, table)) {
          throw new IllegalArgumentException(
              "a credential for the table at %s would also read %s: move one of them"
                  .formatted(table, root));
        }
      }
    }
  }

  private static String azureStore(
      List<String> roots, @Nullable String metadataRoot, @Nullable CatalogSettings catalog) {
    if (metadataRoot != null && catalog != null && catalog.type() == CatalogSettings.Type.UNITY) {
      // Unity signs for the tables' accounts, and we sign for the metadata's.
      String store = Locations.store(Locations.canonical(metadataRoot));
      if (roots.stream()
              .map(Locations::store)
              .map(Azure::host)
              .filter(Azure.host(store)::equals)
              .count()
          > 1) {
        throw new IllegalArgumentException(
            "vending on Azure needs metadata-root in a storage account that holds no table: clients"
                + " hold one SAS for an account, and a SAS opens one folder");
      }
      return store;
    }
    if (metadataRoot != null) {
      throw new IllegalArgumentException(
          "vending on Azure cannot be used with metadata-root: clients hold one SAS for an"
              + " account, and a SAS opens one folder");
    }
    if (roots.stream().map(Locations::store).map(Azure::host).distinct().count() > 1) {
      throw new IllegalArgumentException(
          "vending on Azure needs all of a warehouse's tables in one storage account");
    }
    return Locations.store(roots.get(0));
  }
}
