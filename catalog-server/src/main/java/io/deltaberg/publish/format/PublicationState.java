package io.deltaberg.publish.format;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.TableDefinition;
import java.util.Map;
import java.util.SortedMap;

/**
 * What a publication records about its origin, so that any replica can carry on from it.
 *
 * @param fingerprint of the log's file for the last version
 * @param partitionFieldIds by the source column's physical name
 * @param int96 whether some file holds INT96 timestamps
 * @param highestStrayId the highest field id that a file gives to a column that the table lacks
 */
public record PublicationState(
    String fingerprint,
    TableDefinition definition,
    TranslationSettings shape,
    TableSettings.History history,
    long maxCopySize,
    long graceSeconds,
    SortedMap<String, Integer> partitionFieldIds,
    boolean int96,
    int highestStrayId) {
  private static final int BEFORE_FIRST_PARTITION_ID = 999;

  public static int lastPartitionId(Map<String, Integer> partitionFieldIds) {
    return partitionFieldIds.values().stream().reduce(BEFORE_FIRST_PARTITION_ID, Math::max);
  }
}
