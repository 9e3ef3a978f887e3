package io.deltaberg.directory.metastore;

import io.deltaberg.storage.StorageException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** An outside catalog gave no usable answer, so nothing is known. Clients get HTTP 503. */
public final class MetastoreUnavailableException extends StorageException {
  /** For a catalog that is throttling or silent, and does not say for how long. */
  public static final Duration SHORT_PAUSE = Duration.ofSeconds(1);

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

  /** Reads a {@code Retry-After} header, which holds either seconds or a date. */
  public static Duration parseRetryAfter(String header, Instant now) {
    String text = header.strip();
    try {
      Duration wait =
          text.matches("\\d{1,9}")
              ? Duration.ofSeconds(Long.parseLong(text))
              : Duration.between(
                  now, DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
      return wait.isNegative() ? Duration.ZERO : wait;
    } catch (DateTimeException malformed) {
      return SHORT_PAUSE;
    }
  }
}
