package io.deltaberg.directory.metastore;

import io.deltaberg.storage.StorageException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An outside catalog gave no usable answer, so nothing is known. Clients get HTTP 503. */
public final class MetastoreUnavailableException extends StorageException {
  private final Duration retryAfter;

  public MetastoreUnavailableException(String message, @Nullable Throwable cause) {
    this(message, Duration.ZERO, cause);
  }

  /**
   * @param retryAfter how long the catalog is to be left alone
   */
  public MetastoreUnavailableException(
      String message, Duration retryAfter, @Nullable Throwable cause) {
    super(message, cause);
    this.retryAfter = retryAfter;
  }

  public Duration retryAfter() {
    return retryAfter;
  }
}
