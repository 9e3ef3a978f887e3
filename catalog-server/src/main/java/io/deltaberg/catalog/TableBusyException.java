package io.deltaberg.catalog;

import io.deltaberg.table.TableSource;
import java.time.Duration;

/** A load gave up waiting for a translation, which goes on. Clients get HTTP 503. */
public final class TableBusyException extends RuntimeException {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

  TableBusyException(TableSource table) {
    super(
        "Table %s is still being translated%s. Try again shortly."
            .formatted(
                table.name(), table.progress().describe().map(far -> " (" + far + ")").orElse("")));
  }

  public Duration retryAfter() {
    return RETRY_AFTER;
  }
}
