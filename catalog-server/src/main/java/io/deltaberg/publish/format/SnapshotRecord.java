package io.deltaberg.publish.format;

import java.util.SortedMap;

/**
 * The Iceberg snapshot of one Delta version.
 *
 * @param parentVersion -1 if there is no parent
 * @param summary with the operation
 * @param firstRowId with {@code addedRows}, the row ids that it assigns; format version 3 only
 */
public record SnapshotRecord(
    long version,
    long parentVersion,
    long timestampMillis,
    int schemaId,
    String manifestList,
    SortedMap<String, String> summary,
    long firstRowId,
    long addedRows) {

  public static final String OPERATION = "operation";

  /** PyIceberg reads snapshot id 0 as "the latest". This one is exact in JavaScript too. */
  public static final long VERSION_ZERO_ID = 1_000_000_000_000_000L;

  public static long idOf(long version) {
    return version == 0 ? VERSION_ZERO_ID : version;
  }

  static long versionOf(long id) {
    return id == VERSION_ZERO_ID ? 0 : id;
  }

  public long count(String key) {
    return Long.parseLong(summary.getOrDefault(key, "0"));
  }
}
