package io.deltaberg.table;

/** The store answered, and there is no Delta log at the table's location. */
public final class NoDeltaTableException extends RuntimeException {
  public NoDeltaTableException(String location) {
    super("No Delta table at " + location);
  }
}
