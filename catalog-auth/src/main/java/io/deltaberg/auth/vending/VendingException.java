package io.deltaberg.auth.vending;

import org.jspecify.annotations.Nullable;

/** The cloud did not issue a credential. The message holds no secret and may go to a client. */
public final class VendingException extends RuntimeException {
  public VendingException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  static VendingException of(String tableLocation, String reason, @Nullable Throwable cause) {
    return new VendingException(
        "Cannot vend a credential for %s: %s".formatted(tableLocation, reason), cause);
  }
}
