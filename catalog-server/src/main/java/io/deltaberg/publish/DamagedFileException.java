package io.deltaberg.publish;

import org.jspecify.annotations.Nullable;

/** One of our own files is missing or unreadable. The cure is to rebuild from the log. */
final class DamagedFileException extends RuntimeException {
  DamagedFileException(String location, @Nullable Throwable cause) {
    super("Missing or damaged: " + location, cause);
  }
}
