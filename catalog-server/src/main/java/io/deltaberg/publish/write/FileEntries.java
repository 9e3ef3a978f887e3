package io.deltaberg.publish.write;

import com.google.common.collect.MapMaker;
import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.publish.format.FileEntry;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.StoredEntry;
import io.deltaberg.publish.plan.FooterSummary;
import io.deltaberg.publish.plan.FooterSurvey;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.table.TableSource;
import io.deltaberg.translate.values.FileMetrics;
import io.deltaberg.translate.values.MetricsCodec;
import io.deltaberg.translate.values.PartitionValues;
import io.deltaberg.translate.values.Statistics;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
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

  FileEntry entry(AddFile file, PartitionSpec spec, StructLike partition) {
    FooterSurvey.Checked checked = plan.footers().checked(file);
    FooterSummary footer = checked.summary();
    long rows = rows(file, footer);
    ByteBuffer logged = checked.metrics();
    if (logged == null) {
      logged =
          MetricsCodec.encode(
              rows,
              footer != null && !footer.trustStatistics()
                  ? FileMetrics.NONE
                  : statistics.translate(file, rows));
    }
    return FileEntry.ofData(
        location(file, footer),
        partition,
        rows,
        size(file, footer),
        MetricsCodec.withNullCounts(logged, rows, knownNulls(footer, rows, spec, partition)));
  }

  /** Whether an entry describes this file, and not another that had its name. */
  boolean matches(ContentFile<?> entry, AddFile file) {
    FooterSummary footer = footer(file);
    return entry.recordCount() == rows(file, footer)
        && entry.fileSizeInBytes() == size(file, footer);
  }

  long rows(AddFile file) {
    return rows(file, footer(file));
  }

  /** Whether an entry's metrics can stay when its file is added again. */
  boolean hasCurrentMetrics(StoredEntry entry, AddFile file, PartitionSpec spec) {
    FileMetrics stored = MetricsCodec.decode(entry.metrics());
    FooterSummary footer = footer(file);
    Set<Integer> counted = knownNulls(footer, 0, spec, entry.file().partition()).keySet();
    return (footer == null || footer.trustStatistics())
        && stored.nulls().toMap().keySet().containsAll(counted)
        && statistics.agree(stored, entry.file().recordCount(), file, counted);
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
