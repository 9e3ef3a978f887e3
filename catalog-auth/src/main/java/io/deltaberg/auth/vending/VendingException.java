package io.deltaberg.auth.vending;

import org.jspecify.annotations.Nullable;

/** The cloud did not issue a credential. The message holds no secret and may go to a client. */
public final class VendingException extends RuntimeException {
  public VendingException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
