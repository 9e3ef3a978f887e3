package io.deltaberg.publish.write;

import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.table.TableSource;
import org.apache.iceberg.SnapshotSummary;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares a snapshot with the totals that Delta's writer recorded. The snapshot's totals are
 * counted from its manifests, so this checks the replay and every catch-up since.
 */
public final class ChecksumComparison {
  private static final Logger LOG = LoggerFactory.getLogger(ChecksumComparison.class);

  private ChecksumComparison() {}

  public static void warnOfDifference(TableSource table, Plan plan, SnapshotRecord snapshot) {
    // Iceberg's total size includes delete files, and copies in place of their sources.
    boolean sizeCompares =
        snapshot.count(SnapshotSummary.TOTAL_DELETE_FILES_PROP) == 0
            && table.settings().copy() == TableSettings.Copy.NEVER;
    plan.last()
        .checksum()
        .flatMap(
            checksum ->
                checksum.difference(
                    snapshot.count(SnapshotSummary.TOTAL_DATA_FILES_PROP),
                    sizeCompares ? snapshot.count(SnapshotSummary.TOTAL_FILE_SIZE_PROP) : -1,
                    snapshot.count(SnapshotSummary.TOTAL_POS_DELETES_PROP)))
        .ifPresent(
            difference ->
                LOG.warn(
                    "Version {} of {} does not match its .crc file: {}. It is served as its log has"
                        + " it; check whether the log was edited or has lost a part",
                    snapshot.version(),
                    table.location(),
                    difference));
  }
}
