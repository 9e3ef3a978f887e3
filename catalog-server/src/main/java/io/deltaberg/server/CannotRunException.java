package io.deltaberg.server;

import org.jspecify.annotations.Nullable;

/** Ends a command with one line that says what is wrong and what to do. */
public final class CannotRunException extends RuntimeException {
  public CannotRunException(String message) {
    this(message, null);
  }

  CannotRunException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
