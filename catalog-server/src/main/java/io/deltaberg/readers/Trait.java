package io.deltaberg.readers;

/** Something about a table that some reader gets wrong. The names are stored with a publication. */
public enum Trait {
  INT96("timestamps stored as INT96, Spark's default"),
  FAR_INT96("INT96 timestamps that lie, or may lie, before 1677 or after 2262"),
  RLE_BOOLEANS("booleans in the RLE encoding"),
  BINARY_DECIMALS("decimals stored with variable length"),
  FIXED_LENGTH_BINARY("binary values stored with fixed length"),
  NEWER_ENCODINGS("values in a DELTA encoding or in BYTE_STREAM_SPLIT"),
  RARE_CODEC("values compressed with Brotli or LZO"),
  UNUSUAL_TYPE("an ENUM, fixed-length binary, or a decimal stored wider than its column"),
  NO_FIELD_IDS("data files without field ids"),
  ABSENT_PARTITION_COLUMN("a partition column that data files lack"),
  ABSENT_ZERO_PARTITION(
      "a partition value of 0, false or 1970-01-01 whose column the data files lack"),
  INEXACT_DOUBLE_PARTITION("a double partition value that no float equals"),
  NULL_COLLECTION_OF_STRUCTS("a list or map of structs that is, or may be, NULL"),
  RENAMED_IN_NESTED_COLLECTION(
      "a field that files name otherwise, in a map's key or in a list or map inside another"),
  UNCOUNTED_NULLS("data files that have bounds, but no null count for some column"),
  WIDE_DECIMAL_BOUNDS("bounds or partition values of a decimal with more than 18 digits"),
  URL_CHARACTER_IN_PATH("a # or ? in a data file's path"),
  VARIANT("a variant column"),
  RESERVED_NAME("a column whose name Iceberg reserves, such as _file or _pos"),
  DOTTED_NAME("a column whose name has a dot"),
  /** This one belongs to a load and not to a table, so it is never stored. */
  RENEWABLE_CREDENTIAL("a vended credential with a refresh endpoint");

  private final String description;

  Trait(String description) {
    this.description = description;
  }

  /** Completes the sentence "the table has ...". */
  public String description() {
    return description;
  }
}
