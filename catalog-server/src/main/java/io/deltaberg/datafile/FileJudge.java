package io.deltaberg.datafile;

import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.parquet.FileLayout;
import io.deltaberg.parquet.FileLayouts;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.Statistics;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Judges data files against a table's schemas, from their facts. A verdict is worked out once for
 * each layout; only the comparison of statistics is made for each file. Thread-safe.
 */
public final class FileJudge {
  /**
   * @param logHolds whether the row count and statistics in the log agree with the file
   */
  public record Judgement(FileVerdict verdict, boolean logHolds) {}

  /**
   * All that a verdict depends on, besides the table's schemas.
   *
   * @param partitionColumns field ids, in the version that adds the file
   * @param legacyColumns the places of the columns that hold values of the legacy calendar
   */
  record Case(FileLayout layout, Set<Integer> partitionColumns, Set<Integer> legacyColumns) {}

  private final SchemaHistory history;
  private final Statistics statistics;
  private final ZoneId zone;
  private final Map<Case, FileVerdict> verdicts = new ConcurrentHashMap<>();

  /**
   * @param zone the writer's, for a legacy file that does not name it
   */
  public FileJudge(SchemaHistory history, ZoneId zone) {
    this.history = history;
    this.statistics = new Statistics(history);
    this.zone = zone;
  }

  public Judgement judge(
      AddFile file, Set<Integer> partitionColumns, FileFacts facts, ValueScans scans) {
    FooterStatistics values =
        new FooterStatistics(facts, statistics.translate(file, facts.rows()), scans);
    FileVerdict verdict = verdict(new Case(facts.layout(), partitionColumns, Set.of()));
    Set<Integer> legacyColumns = values.legacyColumns(verdict);
    if (!legacyColumns.isEmpty()) {
      verdict = verdict(new Case(facts.layout(), partitionColumns, legacyColumns));
    }
    boolean rowsHold = file.rows() < 0 || file.rows() == facts.rows();
    return new Judgement(verdict, rowsHold && !values.contradictsLog(verdict));
  }

  private FileVerdict verdict(Case given) {
    FileVerdict known = verdicts.get(given);
    if (known != null) {
      return known;
    }
    if (verdicts.size() >= FileLayouts.MAX_SHARED) {
      verdicts.clear();
    }
    return verdicts.computeIfAbsent(given, each -> FooterCheck.check(history, each, zone));
  }
}
