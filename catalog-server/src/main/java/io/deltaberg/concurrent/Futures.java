package io.deltaberg.concurrent;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Gets a failure out of a future as the work itself threw it. */
public final class Futures {
  private Futures() {}

  /** A failure without the wrapper that a dependent stage puts around it. */
  public static Throwable cause(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  @CanIgnoreReturnValue
  public static <T> T join(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(cause(e));
      throw e;
    }
  }
}
