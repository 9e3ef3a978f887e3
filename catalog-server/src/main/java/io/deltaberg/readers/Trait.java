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
  NARROW_DECIMAL("a decimal stored with fewer digits than its column, as after type widening"),
  DOUBLE_STORED_AS_FLOAT("a double column that data files store as float, as after type widening"),
  NO_FIELD_IDS("data files without field ids"),
  OTHER_NAME_WITHOUT_ID("data files without field ids that have another name for a column"),
  UNKNOWN_FIELD_ID("data files with the field id of a column that is not served"),
  ABSENT_PARTITION_COLUMN("a partition column that data files lack"),
  ABSENT_ZERO_PARTITION(
      "a partition value of 0, false or 1970-01-01 whose column the data files lack"),
  INEXACT_DOUBLE_PARTITION("a double partition value that no float equals"),
  NULL_COLLECTION_OF_STRUCTS("a list or map of structs that is, or may be, NULL"),
  RENAMED_IN_NESTED_COLLECTION(
      "a field that files name otherwise, in a map's key or in a list or map inside another"),
  NULL_NESTED("a list, map or struct that is, or may be, NULL"),
  FAR_DATE("dates before 1900 or after 2299"),
  UNCOUNTED_NULLS("data files that have bounds, but no null count for some column"),
  WIDE_DECIMAL_BOUNDS("bounds or partition values of a decimal with more than 18 digits"),
  URL_CHARACTER_IN_PATH("a # or ? in a data file's path"),
  DECIMAL("a decimal column"),
  VARIANT("a variant column"),
  NESTED_VARIANT("a variant inside a list, map or struct"),
  RESERVED_NAME("a column whose name Iceberg reserves, such as _file or _pos"),
  REUSED_NAME("a column whose name an older snapshot gives to another column"),
  DOTTED_NAME("a column whose name has a dot"),
  /** This one belongs to the warehouse's settings, so it is never stored. */
  METADATA_ROOT("its Iceberg metadata under a metadata root"),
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
