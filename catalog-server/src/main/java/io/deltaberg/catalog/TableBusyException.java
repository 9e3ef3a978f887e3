package io.deltaberg.catalog;

import java.time.Duration;

/** A load gave up waiting for a translation, which goes on. Clients get HTTP 503. */
public final class TableBusyException extends RuntimeException {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

  TableBusyException(String table) {
    super("Table %s is still being translated. Try again shortly.".formatted(table));
  }

  public Duration retryAfter() {
    return RETRY_AFTER;
  }
}
