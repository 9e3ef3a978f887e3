package io.deltaberg.storage;

import org.jspecify.annotations.Nullable;

/** The store failed, so nothing is known about the file. Its message holds no credential. */
public class StorageException extends RuntimeException {
  public StorageException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
