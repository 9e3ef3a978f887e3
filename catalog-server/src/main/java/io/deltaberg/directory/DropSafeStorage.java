package io.deltaberg.directory;

import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.ForwardingStorage;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.NoDeltaTableException;
import java.util.function.Function;

/**
 * One table's storage on a disk, where a write makes all the folders above its file. Once the table
 * is dropped, a write into its folder throws {@link NoDeltaTableException} and leaves nothing.
 */
public final class DropSafeStorage extends ForwardingStorage {
  private final Storage disk;
  private final String table;

  private DropSafeStorage(Storage disk, String table) {
    this.disk = disk;
    this.table = table;
  }

  /** An object store is left as it is, since there each check would cost a round trip. */
  public static Storage of(Storage storage, String table) {
    return Locations.isLocal(table) ? new DropSafeStorage(storage, table) : storage;
  }

  @Override
  protected <T> T forward(Method method, String location, Function<Storage, T> call) {
    if (!method.stores() || !Locations.isInside(location, table)) {
      return call.apply(disk);
    }
    if (!hasLog()) {
      throw new NoDeltaTableException(table);
    }
    T written = call.apply(disk);
    // The table may have gone just after the check. Deleting a last file removes its folders too.
    if (written.equals(true) && !hasLog() && OutputPaths.isAllThereIs(disk.list(table, null))) {
      disk.delete(location);
      throw new NoDeltaTableException(table);
    }
    return written;
  }

  private boolean hasLog() {
    return disk.isFolder(LogFolder.of(table));
  }

  /** The disk's storage belongs to the warehouse. */
  @Override
  public void close() {}
}
