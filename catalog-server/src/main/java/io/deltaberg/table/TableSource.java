package io.deltaberg.table;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.commits.CommitSource;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.storage.Storage;
import java.time.InstantSource;

/**
 * One Delta table and how it is to be served. Locations are canonical.
 *
 * @param name as users write it, such as {@code sales.orders}
 * @param namedByCatalog whether an outside catalog gives the name, and so can change it
 * @param folder where our files go: {@code <location>/_deltaberg}, or one under the metadata root
 * @param warehouseLocation the only place besides the table where its data files may lie
 * @param parallel the warehouse's helpers, for overlapping calls to its store
 * @param reuseSettings whether the settings that shaped the stored publication, if there is one,
 *     win over {@code settings}; for commands that were given no settings file
 * @param copyBudget shared by the tables of the warehouse
 * @param progress where a translation reports how far it is
 */
public record TableSource(
    String name,
    boolean namedByCatalog,
    String location,
    String folder,
    String warehouseLocation,
    Storage storage,
    Parallel parallel,
    CommitSource commits,
    TableSettings settings,
    boolean reuseSettings,
    CopyBudget copyBudget,
    CheckProgress progress) {

  /** A table that belongs to no warehouse, under the default settings. */
  public static TableSource alone(
      String name,
      String location,
      String folder,
      Storage storage,
      Parallel parallel,
      InstantSource clock) {
    return new TableSource(
        name,
        /* namedByCatalog= */ false,
        location,
        folder,
        location,
        storage,
        parallel,
        new LogFolder(storage, parallel, location, clock),
        TableSettings.DEFAULTS,
        /* reuseSettings= */ false,
        CopyBudget.unlimited(),
        new CheckProgress());
  }

  public TableSource withSettings(TableSettings other, boolean reuse) {
    return new TableSource(
        name,
        namedByCatalog,
        location,
        folder,
        warehouseLocation,
        storage,
        parallel,
        commits,
        other,
        reuse,
        copyBudget,
        progress);
  }
}
