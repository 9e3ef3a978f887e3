package io.deltaberg.publish.write;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.MapMaker;
import io.deltaberg.datafile.FileVerdict;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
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

  /** The columns that the files of each verdict lack. Keys go by identity. */
  private final Map<FileVerdict, List<Integer>> absentColumns = new MapMaker().weakKeys().makeMap();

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
        definition -> new PartitionValues(plan.history(), definition, plan.settings().zone()));
  }

  String location(AddFile file) {
    return location(file, footer(file));
  }

  /**
   * @param builder reused between files, because making one converts the partition type to Avro
   */
  DataFile entry(
      DataFiles.Builder builder, AddFile file, PartitionSpec spec, StructLike partition) {
    FooterSummary footer = footer(file);
    return builder
        .withPath(location(file, footer))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(size(file, footer))
        .withPartition(partition)
        .withMetrics(metrics(file, footer, spec, partition))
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
  boolean hasCurrentMetrics(DataFile entry, AddFile file, PartitionSpec spec) {
    FooterSummary footer = footer(file);
    Set<Integer> counted = knownNulls(footer, 0, spec, entry.partition()).keySet();
    return (footer == null || footer.trustStatistics())
        && requireNonNullElse(entry.nullValueCounts(), Map.of()).keySet().containsAll(counted)
        && statistics.agree(entry, file, counted);
  }

  Metrics metrics(AddFile file, PartitionSpec spec, StructLike partition) {
    return metrics(file, footer(file), spec, partition);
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

  private Metrics metrics(
      AddFile file, @Nullable FooterSummary footer, PartitionSpec spec, StructLike partition) {
    long rows = rows(file, footer);
    Metrics logged =
        footer != null && !footer.trustStatistics()
            ? Statistics.none(rows)
            : plan.footers().checkedMetrics(file).orElseGet(() -> statistics.translate(file, rows));
    return Statistics.withNullCounts(logged, knownNulls(footer, rows, spec, partition));
  }

  /**
   * The null counts that Delta does not log, since all rows of a file agree: those of partition
   * columns, and of columns that the file lacks. DuckDB before 1.5.2 loses rows without them.
   */
  private Map<Integer, Long> knownNulls(
      @Nullable FooterSummary footer, long rows, PartitionSpec spec, StructLike partition) {
    Map<Integer, Long> nulls = new HashMap<>();
    if (footer != null) {
      absentColumns
          .computeIfAbsent(
              footer.verdict(), verdict -> plan.history().absentColumns(verdict.found()))
          .forEach(id -> nulls.put(id, rows));
    }
    List<PartitionField> fields = spec.fields();
    for (int i = 0; i < fields.size(); i++) {
      nulls.put(fields.get(i).sourceId(), partition.get(i, Object.class) == null ? rows : 0);
    }
    return nulls;
  }
}
