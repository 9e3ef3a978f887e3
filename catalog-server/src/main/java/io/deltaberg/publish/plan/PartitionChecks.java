package io.deltaberg.publish.plan;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.PartitionValues;
import io.deltaberg.translate.values.Statistics;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Checks that each added file's partition values have one clear meaning. */
final class PartitionChecks {
  private final TableSource table;
  private final SchemaHistory history;
  private final Statistics statistics;
  private final FooterSurvey footers;
  private final Map<TableDefinition, PartitionValues> partitions = new HashMap<>();

  PartitionChecks(TableSource table, SchemaHistory history, FooterSurvey footers) {
    this.table = table;
    this.history = history;
    this.statistics = new Statistics(history);
    this.footers = footers;
  }

  void run(List<LogDiff> changes, EarliestServableVersion earliest) {
    for (LogDiff change : changes) {
      if (change.definition().metadata().partitionColumns().isEmpty()) {
        continue;
      }
      PartitionValues values = partitions.computeIfAbsent(change.definition(), this::valuesUnder);
      Supplier<WriterZones> zones =
          Suppliers.memoize(() -> WriterZones.of(change.adds(), statistics, history));
      for (AddFile file : change.adds()) {
        try {
          check(file, values, zones);
        } catch (UnservableException unclear) {
          earliest.reject(new AddedFile(file, change), unclear);
        }
      }
    }
  }

  private PartitionValues valuesUnder(TableDefinition definition) {
    return new PartitionValues(
        history,
        definition,
        requireNonNullElse(table.settings().partitionTimeZone(), ZoneOffset.UTC));
  }

  private void check(AddFile file, PartitionValues values, Supplier<WriterZones> zones) {
    String column = values.zonelessColumn(file.partitionValues()).orElse(null);
    if (column != null
        && table.settings().partitionTimeZone() == null
        && !isFromUtcWriter(file)
        && !(statistics.showUtc(file)
            && values.timestamps(file.partitionValues()).allMatch(zones.get()::agreeWithUtc))) {
      throw new UnservableException(
          ("the values of its timestamp partition column %s name no time zone, and nothing shows"
                  + " which one the writer of %s used")
              .formatted(column, file.path()),
          "Name the writer's zone, such as UTC or Europe/Paris, with --partition-time-zone ZONE or "
              + Remedies.setting(table.name(), "partition-time-zone: ZONE"));
    }
  }

  /** A checkpoint forgets who made a commit, but the footers of delta-rs name its Rust library. */
  private boolean isFromUtcWriter(AddFile file) {
    FooterSummary footer = footers.get(file.path());
    String writer = footer == null ? "" : footer.verdict().layout().writer();
    return file.loggedInUtc() || writer.startsWith("delta-rs") || writer.startsWith("parquet-rs");
  }
}
