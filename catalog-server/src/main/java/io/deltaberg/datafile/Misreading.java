package io.deltaberg.datafile;

/** A way in which Iceberg readers would get a column of a data file wrong, or fail on the file. */
public enum Misreading {
  MISSING_ID("no field id in a file that has others, as in column-mapped lists and maps", true),
  FOREIGN_ID("a field id that is not the table's", true),
  STORED_TYPE(
      "a stored type, such as a narrower one or milliseconds, that Iceberg does not convert", true),
  LEGACY_LAYOUT("one of Parquet's older layouts for lists and maps", true),
  LEGACY_CALENDAR("values in the legacy hybrid calendar", true),
  BLOOM_FILTER("a bloom filter of decimals whose width is not the one Iceberg looks for", true),
  ABSENT_DEFAULT("a default, which Delta reads where a file lacks the column", true),
  PARTITION_VALUE("stored values that are not the partition value in the log", true),
  SECOND_SPELLING("a twin whose name differs only in case", true),
  UNSUPPORTED_TYPE("a type on which Iceberg's Java reader rejects the whole file", true),
  AMBIGUOUS_NAME("several stored columns that answer to its name", false),
  UNKNOWN_DEFAULT(
      "a default that files lack and deltaberg cannot work out, such as a timestamp with no zone"
          + " while `partition-time-zone` is not set",
      false),
  WRONG_TYPE("a stored type that does not fit the schema", false);

  private final String description;
  private final boolean repairable;

  Misreading(String description, boolean repairable) {
    this.description = description;
    this.repairable = repairable;
  }

  /** Completes the sentence "the column has ...". */
  public String description() {
    return description;
  }

  public boolean isRepairable() {
    return repairable;
  }
}
