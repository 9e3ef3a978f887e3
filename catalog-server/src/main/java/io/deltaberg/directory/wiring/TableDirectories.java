package io.deltaberg.directory.wiring;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.folder.FolderTableDirectory;
import io.deltaberg.storage.Storage;
import java.time.Clock;

/** The one place that knows every kind of {@link TableDirectory}. */
public final class TableDirectories {
  private TableDirectories() {}

  /** Makes no call to an object store or a catalog. */
  public static TableDirectory open(
      WarehouseSettings settings, Storage storage, Parallel probes, Clock clock) {
    return new FolderTableDirectory(settings, storage, probes, clock);
  }
}
