package io.deltaberg.cli;

import org.jspecify.annotations.Nullable;

/** Ends a command with one line that says what is wrong and what to do. */
final class CannotRunException extends RuntimeException {
  CannotRunException(String message) {
    this(message, null);
  }

  CannotRunException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
