package io.deltaberg.publish.write;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.publish.plan.FooterSummary;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.table.TableSource;
import io.deltaberg.translate.values.PartitionValues;
import io.deltaberg.translate.values.Statistics;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.StructLike;

/** Makes the manifest entries of data files, from the log and what their footers showed. */
public final class FileEntries {
  private final Plan plan;
  private final LogPaths paths;
  private final Map<String, FileInfo> copies;
  private final Map<TableDefinition, PartitionValues> partitions = new HashMap<>();
  private final Statistics statistics;

  /**
   * @param copies by the log's path
   */
  public FileEntries(TableSource table, Plan plan, Map<String, FileInfo> copies) {
    this.plan = plan;
    this.paths = new LogPaths(table.location());
    this.copies = copies;
    this.statistics = new Statistics(plan.history());
  }

  public PartitionValues partitions(LogDiff change) {
    return partitions.computeIfAbsent(
        change.definition(),
        definition -> new PartitionValues(plan.history().layout(definition), plan.shape().zone()));
  }

  String location(AddFile file) {
    FileInfo copy = copies.get(file.path());
    return copy == null ? paths.location(file.path()) : copy.location();
  }

  /**
   * @param builder reused between files, because making one converts the partition type to Avro
   */
  DataFile entry(DataFiles.Builder builder, AddFile file, StructLike partition) {
    return builder
        .withPath(location(file))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(size(file))
        .withPartition(partition)
        .withMetrics(metrics(file))
        .build();
  }

  /** Whether an entry describes this file, and not another that had its name. */
  boolean matches(DataFile entry, AddFile file) {
    return entry.recordCount() == rows(file) && entry.fileSizeInBytes() == size(file);
  }

  long rows(AddFile file) {
    FooterSummary footer = plan.footers().get(file.path());
    return footer == null ? file.rows() : footer.rows();
  }

  private long size(AddFile file) {
    FileInfo copy = copies.get(file.path());
    FooterSummary footer = plan.footers().get(file.path());
    return copy != null ? copy.size() : footer != null ? footer.size() : file.size();
  }

  Metrics metrics(AddFile file) {
    FooterSummary footer = plan.footers().get(file.path());
    long rows = rows(file);
    return footer != null && !footer.trustStatistics()
        ? Statistics.none(rows)
        : statistics.translate(file, rows);
  }
}
