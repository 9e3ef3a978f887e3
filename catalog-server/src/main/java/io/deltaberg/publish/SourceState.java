package io.deltaberg.publish;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.TableDefinition;
import java.util.SortedMap;

/**
 * What a publication records about its origin, so that any replica can carry on from it.
 *
 * @param fingerprint of the log's file for the last version
 * @param partitionFieldIds by the source column's physical name
 * @param openAll whether the footer of every file was opened, and that of each new one must be
 * @param int96 whether some file holds INT96 timestamps
 * @param highestStrayId the highest field id that a file gives to a column that the table lacks
 */
record SourceState(
    String fingerprint,
    TableDefinition definition,
    Shape shape,
    TableSettings.History history,
    long maxCopySize,
    long graceSeconds,
    SortedMap<String, Integer> partitionFieldIds,
    boolean openAll,
    boolean int96,
    int highestStrayId) {}
