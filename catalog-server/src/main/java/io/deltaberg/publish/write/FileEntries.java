package io.deltaberg.publish.write;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.publish.format.OutputPaths;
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
import org.jspecify.annotations.Nullable;

/** Makes the manifest entries of data files, from the log and what their footers showed. */
public final class FileEntries {
  private final Plan plan;
  private final LogPaths paths;
  private final OutputPaths own;
  private final Map<String, FileInfo> copies;
  private final Map<TableDefinition, PartitionValues> partitions = new HashMap<>();
  private final Statistics statistics;

  /**
   * @param copies by the log's path
   */
  public FileEntries(TableSource table, Plan plan, Map<String, FileInfo> copies) {
    this.plan = plan;
    this.paths = new LogPaths(table.location());
    this.own = new OutputPaths(table.folder());
    this.copies = copies;
    this.statistics = new Statistics(plan.history());
  }

  public PartitionValues partitions(LogDiff change) {
    return partitions.computeIfAbsent(
        change.definition(),
        definition -> new PartitionValues(plan.history(), definition, plan.shape().zone()));
  }

  String location(AddFile file) {
    return location(file, footer(file));
  }

  /**
   * @param builder reused between files, because making one converts the partition type to Avro
   */
  DataFile entry(DataFiles.Builder builder, AddFile file, StructLike partition) {
    FooterSummary footer = footer(file);
    return builder
        .withPath(location(file, footer))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(size(file, footer))
        .withPartition(partition)
        .withMetrics(metrics(file, footer))
        .build();
  }

  /** Whether an entry describes this file, and not another that had its name. */
  boolean matches(DataFile entry, AddFile file) {
    FooterSummary footer = footer(file);
    return entry.recordCount() == rows(file, footer)
        && entry.fileSizeInBytes() == size(file, footer);
  }

  long rows(AddFile file) {
    return rows(file, footer(file));
  }

  /** Whether an entry's metrics can stay when its file is added again. */
  boolean hasCurrentMetrics(DataFile entry, AddFile file) {
    FooterSummary footer = footer(file);
    return (footer == null || footer.trustStatistics()) && statistics.agree(entry, file);
  }

  Metrics metrics(AddFile file) {
    return metrics(file, footer(file));
  }

  /** Null for a file that is missing. */
  private @Nullable FooterSummary footer(AddFile file) {
    return plan.footers().get(file.path());
  }

  private String location(AddFile file, @Nullable FooterSummary footer) {
    if (footer == null && !plan.missingFiles().contains(file.path())) {
      return own.missing(file.path());
    }
    FileInfo copy = copies.get(file.path());
    return copy == null ? paths.location(file.path()) : copy.location();
  }

  private static long rows(AddFile file, @Nullable FooterSummary footer) {
    return footer == null ? file.rows() : footer.rows(file);
  }

  private long size(AddFile file, @Nullable FooterSummary footer) {
    FileInfo copy = copies.get(file.path());
    return copy != null ? copy.size() : footer != null ? footer.size(file) : file.size();
  }

  private Metrics metrics(AddFile file, @Nullable FooterSummary footer) {
    long rows = rows(file, footer);
    return footer != null && !footer.trustStatistics()
        ? Statistics.none(rows)
        : statistics.translate(file, rows);
  }
}
