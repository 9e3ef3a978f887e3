package io.deltaberg.publish;

import java.util.SortedMap;

/**
 * The Iceberg snapshot of one Delta version.
 *
 * @param parentVersion -1 if there is no parent
 * @param summary with the operation
 * @param firstRowId with {@code addedRows}, the row ids that it assigns; format version 3 only
 */
record SnapshotRecord(
    long version,
    long parentVersion,
    long timestampMillis,
    int schemaId,
    String manifestList,
    SortedMap<String, String> summary,
    long firstRowId,
    long addedRows) {

  /** PyIceberg reads snapshot id 0 as "the latest". This one is exact in JavaScript too. */
  static final long VERSION_ZERO_ID = 1_000_000_000_000_000L;

  static long idOf(long version) {
    return version == 0 ? VERSION_ZERO_ID : version;
  }

  static long versionOf(long id) {
    return id == VERSION_ZERO_ID ? 0 : id;
  }

  long count(String key) {
    return Long.parseLong(summary.getOrDefault(key, "0"));
  }
}
