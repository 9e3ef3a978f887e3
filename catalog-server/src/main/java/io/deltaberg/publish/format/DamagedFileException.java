package io.deltaberg.publish.format;

import org.jspecify.annotations.Nullable;

/** One of our own files is missing or unreadable. The cure is to rebuild from the log. */
public final class DamagedFileException extends RuntimeException {
  public DamagedFileException(String location, @Nullable Throwable cause) {
    super("Missing or damaged: " + location, cause);
  }
}
