package io.deltaberg.directory.wiring;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.folder.FolderTableDirectory;
import io.deltaberg.directory.glue.GlueCatalogClient;
import io.deltaberg.directory.hive.HiveMetastoreClient;
import io.deltaberg.directory.metastore.MetastoreClient;
import io.deltaberg.directory.metastore.MetastoreTableDirectory;
import io.deltaberg.directory.unity.UnityClient;
import io.deltaberg.storage.Storage;
import java.time.Clock;

/** The one place that knows every kind of {@link TableDirectory}. */
public final class TableDirectories {
  private TableDirectories() {}

  /** Makes no call to an object store or a catalog. */
  public static TableDirectory open(
      WarehouseSettings settings, Storage storage, Parallel parallel, Clock clock) {

    CatalogSettings catalog = settings.catalog();
    if (catalog == null) {
      return new FolderTableDirectory(settings, storage, parallel, clock);
    }
    return new MetastoreTableDirectory(
        settings, client(settings, catalog, clock), storage, parallel, clock);
  }

  /**
   * No library's type appears here, so the JVM loads a client's library only when its case runs.
   */
  private static MetastoreClient client(
      WarehouseSettings settings, CatalogSettings catalog, Clock clock) {
    return switch (catalog.type()) {
      case GLUE -> new GlueCatalogClient(catalog, settings.storage(), clock);
      case HIVE -> new HiveMetastoreClient(catalog);
      case UNITY -> new UnityClient(catalog, clock);
    };
  }
}
