package io.deltaberg.directory.folder;

import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A disk that is not mounted looks like a lake whose tables were all dropped, and clients would
 * drop them too. It leaves either no folder, or an empty one that is not the folder that was there.
 */
final class MountGuard {
  private final String location;
  private final Storage storage;

  /** Null in an object store, where an empty lake has no folder. */
  private final @Nullable Path folder;

  private volatile @Nullable Object identity;

  MountGuard(String location, Storage storage) {
    this.location = location;
    this.storage = storage;
    this.folder = WarehouseLocations.localPath(location).orElse(null);
    this.identity = folder == null ? null : identityOf(folder);
  }

  /** Throws unless a name that the store lacks may be called missing. */
  void require() {
    if (folder == null) {
      return;
    }
    if (!storage.isFolder(location)) {
      throw new StorageException("No such folder: " + location, null);
    }
    Object now = identityOf(folder);
    if (identity != null && !Objects.equals(now, identity) && isEmpty()) {
      throw new StorageException(
          location + " has been replaced by an empty folder. Mount its disk, or restart the server",
          null);
    }
    identity = now;
  }

  private boolean isEmpty() {
    Storage.Listing listing = storage.list(location, null);
    return listing.files().isEmpty() && listing.folders().isEmpty();
  }

  /** The device and inode. */
  private static @Nullable Object identityOf(Path folder) {
    try {
      return Files.readAttributes(folder, BasicFileAttributes.class).fileKey();
    } catch (IOException absent) {
      return null;
    }
  }
}
