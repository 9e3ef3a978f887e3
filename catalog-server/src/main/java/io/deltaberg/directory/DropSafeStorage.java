package io.deltaberg.directory;

import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.NoDeltaTableException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One table's storage on a disk, where a write makes all the folders above its file. Once the table
 * is dropped, a write into its folder throws {@link NoDeltaTableException} and leaves nothing.
 */
public final class DropSafeStorage implements Storage {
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
  public boolean create(String location, Content content) {
    return write(location, () -> disk.create(location, content));
  }

  @Override
  public void put(String location, Content content) {
    write(
        location,
        () -> {
          disk.put(location, content);
          return true;
        });
  }

  private boolean write(String location, BooleanSupplier write) {
    if (!Locations.isInside(location, table)) {
      return write.getAsBoolean();
    }
    if (!hasLog()) {
      throw new NoDeltaTableException(table);
    }
    boolean written = write.getAsBoolean();
    // The table may have gone just after the check. Deleting a last file removes its folders too.
    if (written && !hasLog() && OutputPaths.isAllThereIs(disk.list(table, null))) {
      disk.delete(location);
      throw new NoDeltaTableException(table);
    }
    return written;
  }

  private boolean hasLog() {
    return disk.isFolder(LogFolder.of(table));
  }

  @Override
  public Optional<FileInfo> stat(String location) {
    return disk.stat(location);
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    return disk.open(location, offset, length);
  }

  @Override
  public Listing list(String folder, @Nullable String startAfter) {
    return disk.list(folder, startAfter);
  }

  @Override
  public boolean isFolder(String folder) {
    return disk.isFolder(folder);
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    disk.walk(folder, visitor);
  }

  @Override
  public void delete(String location) {
    disk.delete(location);
  }

  /** The disk's storage belongs to the warehouse. */
  @Override
  public void close() {}
}
