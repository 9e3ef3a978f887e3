package io.deltaberg.datafile;

/** A way in which Iceberg readers would get a column of a data file wrong. */
public enum Misreading {
  MISSING_ID("no field id in a file that has others, as in column-mapped lists and maps"),
  FOREIGN_ID("a field id that is not the table's"),
  STORED_TYPE(
      "a stored type, such as a narrower one or milliseconds, that Iceberg does not convert"),
  LEGACY_CALENDAR("values in the legacy hybrid calendar"),
  WRONG_TYPE("a stored type that does not fit the schema");

  private final String description;

  Misreading(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }

  public boolean isRepairable() {
    return this != WRONG_TYPE;
  }
}
