package io.deltaberg.table;

import org.jspecify.annotations.Nullable;

/** A table that cannot be served exactly. Clients get HTTP 400 with this message. */
public final class TableRefusedException extends RuntimeException {
  private final String reason;
  private final String remedy;
  private final long copyBytes;

  public TableRefusedException(
      String table, String reason, String remedy, long copyBytes, @Nullable Throwable cause) {
    super("Cannot serve %s as Iceberg: %s. %s.".formatted(table, reason, remedy), cause);
    this.reason = reason;
    this.remedy = remedy;
    this.copyBytes = copyBytes;
  }

  public String reason() {
    return reason;
  }

  public String remedy() {
    return remedy;
  }

  /** The bytes that repaired copies would take; 0 if copies are no remedy. */
  public long copyBytes() {
    return copyBytes;
  }
}
