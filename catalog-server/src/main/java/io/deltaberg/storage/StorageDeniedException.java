package io.deltaberg.storage;

import org.jspecify.annotations.Nullable;

/** The store refused the server: a missing permission, or a read-only file system. */
public final class StorageDeniedException extends StorageException {
  public StorageDeniedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
