package io.deltaberg.publish.format;

import io.deltaberg.delta.protocol.Spelling;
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

  /** In the summary, unless all of the version's paths are spelled in the usual way. */
  public static final String SPELLING = "delta-path-spelling";

  /** PyIceberg reads snapshot id 0 as "the latest". This one is exact in JavaScript too. */
  public static final long VERSION_ZERO_ID = 1_000_000_000_000_000L;

  public static long idOf(long version) {
    return version == 0 ? VERSION_ZERO_ID : version;
  }

  static long versionOf(long id) {
    return id == VERSION_ZERO_ID ? 0 : id;
  }

  public Spelling spelling() {
    return new Spelling(summary.getOrDefault(SPELLING, Spelling.USUAL.text()));
  }

  public long count(String key) {
    return Long.parseLong(summary.getOrDefault(key, "0"));
  }
}
