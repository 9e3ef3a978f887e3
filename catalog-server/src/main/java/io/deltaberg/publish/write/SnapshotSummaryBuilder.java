package io.deltaberg.publish.write;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.Spelling;
import io.deltaberg.publish.format.FileEntry;
import io.deltaberg.publish.format.SnapshotRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/** Counts what one snapshot changes. Thread-safe. */
public final class SnapshotSummaryBuilder {
  private static final String ADDED_SIZE = SnapshotSummary.ADDED_FILE_SIZE_PROP;
  private static final String REMOVED_SIZE = SnapshotSummary.REMOVED_FILE_SIZE_PROP;

  private final Map<String, Long> counts = new HashMap<>();

  synchronized void addAll(SnapshotSummaryBuilder part) {
    part.counts.forEach(this::count);
  }

  synchronized void added(FileEntry file) {
    count(ADDED_SIZE, size(file));
    if (file.content() == FileContent.DATA) {
      count(SnapshotSummary.ADDED_FILES_PROP, 1);
      count(SnapshotSummary.ADDED_RECORDS_PROP, file.rows());
    } else {
      count(SnapshotSummary.ADDED_DELETE_FILES_PROP, 1);
      count(
          file.format() == FileFormat.PUFFIN
              ? SnapshotSummary.ADDED_DVS_PROP
              : SnapshotSummary.ADD_POS_DELETE_FILES_PROP,
          1);
      count(SnapshotSummary.ADDED_POS_DELETES_PROP, file.rows());
    }
  }

  synchronized void removed(FileEntry file) {
    count(REMOVED_SIZE, size(file));
    if (file.content() == FileContent.DATA) {
      count(SnapshotSummary.DELETED_FILES_PROP, 1);
      count(SnapshotSummary.DELETED_RECORDS_PROP, file.rows());
    } else {
      count(SnapshotSummary.REMOVED_DELETE_FILES_PROP, 1);
      count(
          file.format() == FileFormat.PUFFIN
              ? SnapshotSummary.REMOVED_DVS_PROP
              : SnapshotSummary.REMOVED_POS_DELETE_FILES_PROP,
          1);
      count(SnapshotSummary.REMOVED_POS_DELETES_PROP, file.rows());
    }
  }

  private static long size(FileEntry file) {
    FileEntry.Blob vector = file.vector();
    return vector == null ? file.size() : vector.size();
  }

  private void count(String key, long amount) {
    counts.merge(key, amount, Long::sum);
  }

  private long get(String key) {
    return counts.getOrDefault(key, 0L);
  }

  /**
   * @param before the snapshot whose manifests were changed; null if there were none
   * @param hasParent whether the snapshot follows another, with or without its manifests
   */
  synchronized SortedMap<String, String> finish(
      LogDiff change, @Nullable SnapshotRecord before, boolean hasParent) {
    SortedMap<String, String> summary = new TreeMap<>();
    counts.forEach((key, count) -> summary.put(key, count.toString()));
    summary.put(
        SnapshotRecord.OPERATION,
        before == null && hasParent ? DataOperations.OVERWRITE : operation(change));
    summary.put("delta-version", Long.toString(change.version()));
    summary.put("delta-operation", change.operation());
    if (!change.spelling().equals(Spelling.USUAL)) {
      summary.put(SnapshotRecord.SPELLING, change.spelling().text());
    }
    summary.put(SnapshotSummary.TOTAL_EQ_DELETES_PROP, "0");
    for (List<String> keys :
        List.of(
            List.of(SnapshotSummary.TOTAL_FILE_SIZE_PROP, ADDED_SIZE, REMOVED_SIZE),
            List.of(
                SnapshotSummary.TOTAL_DATA_FILES_PROP,
                SnapshotSummary.ADDED_FILES_PROP,
                SnapshotSummary.DELETED_FILES_PROP),
            List.of(
                SnapshotSummary.TOTAL_RECORDS_PROP,
                SnapshotSummary.ADDED_RECORDS_PROP,
                SnapshotSummary.DELETED_RECORDS_PROP),
            List.of(
                SnapshotSummary.TOTAL_DELETE_FILES_PROP,
                SnapshotSummary.ADDED_DELETE_FILES_PROP,
                SnapshotSummary.REMOVED_DELETE_FILES_PROP),
            List.of(
                SnapshotSummary.TOTAL_POS_DELETES_PROP,
                SnapshotSummary.ADDED_POS_DELETES_PROP,
                SnapshotSummary.REMOVED_POS_DELETES_PROP))) {
      long total = before == null ? 0 : before.count(keys.get(0));
      summary.put(keys.get(0), Long.toString(total + get(keys.get(1)) - get(keys.get(2))));
    }
    return summary;
  }

  /** Incremental readers take every row of an append, ignoring deletes, and skip a replace. */
  private String operation(LogDiff change) {
    if (!counts.isEmpty() && !change.isDataChange()) {
      return DataOperations.REPLACE;
    }
    boolean removesVectors = get(SnapshotSummary.REMOVED_DELETE_FILES_PROP) > 0;
    if (get(SnapshotSummary.DELETED_FILES_PROP) == 0
        && get(SnapshotSummary.ADDED_DELETE_FILES_PROP) == 0
        && !removesVectors) {
      return DataOperations.APPEND;
    }
    boolean rowsMayReturn =
        removesVectors && (change.commits() > 1 || !change.operation().equals("DELETE"));
    return get(SnapshotSummary.ADDED_FILES_PROP) > 0 || rowsMayReturn
        ? DataOperations.OVERWRITE
        : DataOperations.DELETE;
  }
}
