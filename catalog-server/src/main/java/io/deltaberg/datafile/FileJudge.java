package io.deltaberg.datafile;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.parquet.FileLayout;
import io.deltaberg.parquet.FileLayouts;
import io.deltaberg.parquet.MalformedParquetException;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.FileMetrics;
import io.deltaberg.translate.values.PartitionValues;
import io.deltaberg.translate.values.Statistics;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Judges data files against a table's schemas, from their facts. A verdict is worked out once for
 * each layout; only the comparison of statistics is made for each file. Thread-safe.
 */
public final class FileJudge {
  /**
   * @param logHolds whether the row count and statistics in the log agree with the file
   * @param logged the log's null counts, and its bounds of whole numbers, dates and times
   */
  public record Judgement(FileVerdict verdict, boolean logHolds, FileMetrics logged) {}

  /**
   * How one version of the table is partitioned.
   *
   * @param columns field ids, in the order of the values
   */
  public record Partitioning(List<Integer> columns, PartitionValues values) {}

  /**
   * All that a verdict depends on, besides the table's schemas.
   *
   * @param partitionColumns field ids, in the version that adds the file
   * @param legacyColumns the places of the columns that hold values of the legacy calendar
   * @param disagreeing the ids of the partition columns that hold other values than the log's
   */
  record Case(
      FileLayout layout,
      List<Integer> partitionColumns,
      Set<Integer> legacyColumns,
      Set<Integer> disagreeing) {}

  private final SchemaHistory history;
  private final Statistics statistics;
  private final @Nullable ZoneId zone;
  private final TableSettings.Copy copy;
  private final Map<Case, FileVerdict> verdicts = new ConcurrentHashMap<>();
  private final Map<TableDefinition, Partitioning> partitionings = new ConcurrentHashMap<>();

  /**
   * @param zone the writer's, if the settings name it
   */
  public FileJudge(SchemaHistory history, @Nullable ZoneId zone, TableSettings.Copy copy) {
    this.copy = copy;
    this.history = history;
    this.statistics = new Statistics(history);
    this.zone = zone;
  }

  public Partitioning partitioning(TableDefinition definition) {
    return partitionings.computeIfAbsent(
        definition,
        key ->
            new Partitioning(
                List.copyOf(history.translated(key).partitionKeys().keySet()),
                new PartitionValues(
                    history, key, Objects.requireNonNullElse(zone, ZoneOffset.UTC))));
  }

  /**
   * @throws MalformedParquetException if no Iceberg reader could get at the file's data
   */
  public Judgement judge(
      AddFile file, Partitioning partitioning, FileFacts facts, ValueScans scans) {
    FileLayout layout = facts.layout();
    if (layout.has(FileLayout.Flag.ENCRYPTED)) {
      throw MalformedParquetException.unsupported("it is encrypted");
    }
    if (layout.has(FileLayout.Flag.EXTERNAL_CHUNK)) {
      throw MalformedParquetException.unsupported("some of its columns lie in other files");
    }
    FooterStatistics values =
        new FooterStatistics(facts, statistics.translate(file, facts.rows()), scans);
    FileVerdict verdict = verdict(new Case(layout, partitioning.columns(), Set.of(), Set.of()));
    Set<Integer> legacyColumns = values.legacyColumns(verdict);
    Set<Integer> disagreeing = disagreeing(file, partitioning, verdict, values);
    if (!legacyColumns.isEmpty() || !disagreeing.isEmpty()) {
      verdict = verdict(new Case(layout, partitioning.columns(), legacyColumns, disagreeing));
    }
    boolean rowsHold = file.rows() < 0 || file.rows() == facts.rows();
    return new Judgement(verdict, rowsHold && !values.contradictsLog(verdict), values.logged());
  }

  private Set<Integer> disagreeing(
      AddFile file, Partitioning partitioning, FileVerdict verdict, FooterStatistics values) {
    if (verdict.partitionLeaves().isEmpty()) {
      return Set.of();
    }
    StructLike partition;
    try {
      partition = partitioning.values().of(file.partitionValues());
    } catch (UnservableException noValue) {
      // Writing the file's manifest entry meets the same fault, and knows which versions it costs.
      return Set.of();
    }
    Set<Integer> ids = new HashSet<>();
    verdict
        .partitionLeaves()
        .forEach(
            (id, leaf) -> {
              Object logged = partition.get(partitioning.columns().indexOf(id), Object.class);
              if (!values.holdsOnly(leaf, LayoutCheck.deltaType(history, id), logged)) {
                ids.add(id);
              }
            });
    return ids;
  }

  private FileVerdict verdict(Case given) {
    FileVerdict known = verdicts.get(given);
    if (known != null) {
      return known;
    }
    if (verdicts.size() >= FileLayouts.MAX_SHARED) {
      verdicts.clear();
    }
    return verdicts.computeIfAbsent(given, each -> LayoutCheck.check(history, each, zone, copy));
  }
}
