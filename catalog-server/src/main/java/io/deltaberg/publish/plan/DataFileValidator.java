package io.deltaberg.publish.plan;

import io.deltaberg.config.TableSettings;
import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/**
 * Decides what follows from the state of each file that a run of changes adds: the file is served
 * as it is or from a copy, or history starts after it, or the table is refused.
 */
final class DataFileValidator {
  /** Every load looks for each of these, so there are few. */
  private static final int MAX_WATCHED = 16;

  private final TableSource table;
  private final TranslationSettings settings;
  private final SchemaHistory history;
  private final List<LogDiff> changes;
  private final EarliestServableVersion earliest;
  private final FooterSurvey footers;

  DataFileValidator(
      TableSource table,
      TranslationSettings settings,
      SchemaHistory history,
      List<LogDiff> changes,
      EarliestServableVersion earliest,
      FooterSurvey footers) {
    this.table = table;
    this.settings = settings;
    this.history = history;
    this.changes = changes;
    this.earliest = earliest;
    this.footers = footers;
  }

  /**
   * @param publishedFiles how many files the table has before these changes
   * @throws UnservableException if a file of the newest version cannot be served
   */
  void run(long publishedFiles) {
    footers.run(new LogChecks(table, earliest).run(changes), publishedFiles, this::reject);
    footers.withoutSummary().flatMap(List::stream).forEach(this::judgeMissing);
    // First, because a partition value in an unknown zone may also seem to differ from the file's.
    new PartitionChecks(table, history, footers).run(changes, earliest);
    judgeMisread();
    Stream.concat(
            footers.verdicts().stream().map(FileVerdict::unmapped).flatMap(List::stream),
            history.hiddenColumns().stream().map(List::of))
        .distinct()
        // In a fixed order, so that replicas agree.
        .sorted(Comparator.comparing(List::toString))
        .forEach(names -> history.ids().meet(names));
  }

  private synchronized void reject(AddedFile addition, UnservableException why) {
    earliest.reject(addition, why);
  }

  /**
   * A reader fails on a missing file as Delta's does, so the table is served if it can be counted.
   */
  private void judgeMissing(AddedFile addition) {
    if (addition.file().rows() < 0) {
      String location = new LogPaths(table.location()).location(addition.file().path());
      reject(addition, UnservableException.missingDataFile(location));
    }
  }

  private void judgeMisread() {
    Map<String, FooterSummary> refused = new TreeMap<>();
    Map<String, Long> sizes = new HashMap<>();
    Map<String, Map<String, String>> copiedPartitions = new HashMap<>();
    footers.forEachNeedingCopy(
        (addition, footer) -> {
          AddFile file = addition.file();
          if (footer.isCopied(file, settings.copy())) {
            // The copy has the partition values of the newest addition, which comes first here.
            if (!footer.verdict().repair().partitionColumns().isEmpty()
                && !copiedPartitions
                    .computeIfAbsent(file.path(), path -> file.partitionValues())
                    .equals(file.partitionValues())) {
              earliest.raise(
                  earliest.removedAt(addition), "a copied data file moved to another partition");
            }
            return;
          }
          if (LogPaths.isRepeat(file.path())) {
            reject(addition, listedTwice(file));
            return;
          }
          if (footer.misread().isEmpty()) {
            if (settings.copy().givesAllIds() && footer.verdict().lacksSomeId()) {
              reject(addition, lacksIds(file));
            }
            return;
          }
          if (!isEverRead(addition, footer)) {
            return;
          }
          long until = Math.min(columnsGone(footer), earliest.removedAt(addition));
          if (until == FileRemovals.NEVER) {
            refused.put(file.path(), footer);
            sizes.put(file.path(), footer.size(file));
          } else if (until >= 0) {
            earliest.raise(until, "Iceberg readers would misread the data file " + file.path());
          }
        });
    if (!refused.isEmpty()) {
      long bytes = sizes.values().stream().mapToLong(Long::longValue).sum();
      throw MisreadRefusal.of(table.name(), history, refused, bytes);
    }
  }

  private UnservableException listedTwice(AddFile file) {
    String rewrite = "RESTORE the table to a version before the second add";
    return new UnservableException(
        "the file %s is in the table twice, under two spellings of its path"
            .formatted(LogPaths.original(file.path())),
        LogPaths.isLocation(file.path())
            ? rewrite
            : "%s, or serve its rows twice, as Delta does, with %s"
                .formatted(rewrite, Remedies.setting(table.name(), "copy: when-needed")));
  }

  private UnservableException lacksIds(AddFile file) {
    return new UnservableException(
        "the data file %s lacks field ids, and no file outside the table is copied"
            .formatted(file.path()),
        "Make a deep clone of the table, or set "
            + Remedies.setting(table.name(), "copy: when-needed"));
  }

  /** The version from which the table has none of a file's misread columns. */
  private long columnsGone(FooterSummary footer) {
    long version = FileRemovals.NEVER;
    for (int i = changes.size() - 1; i >= 0; i--) {
      if (hasMisreadColumn(changes.get(i), footer)) {
        break;
      }
      version = changes.get(i).version();
    }
    return version;
  }

  /** A file can be gone before the table gains the column that would be misread in it. */
  private boolean isEverRead(AddedFile addition, FooterSummary footer) {
    long gone = earliest.removedAt(addition);
    return gone == FileRemovals.NEVER
        || changes.stream().anyMatch(c -> c.version() < gone && hasMisreadColumn(c, footer));
  }

  private boolean hasMisreadColumn(LogDiff change, FooterSummary footer) {
    Schema schema = history.translated(change.definition()).schema();
    return footer.misread().keySet().stream()
        .anyMatch(id -> id == FileVerdict.WHOLE_FILE || schema.findField(id) != null);
  }

  /** The files to be served from copies, by path, among those of the changes that are kept. */
  Map<String, AddedFile> toCopy(List<LogDiff> kept) {
    Map<String, AddedFile> copied = new LinkedHashMap<>();
    if (settings.copy() != TableSettings.Copy.NEVER) {
      for (LogDiff change : kept) {
        for (AddFile file : change.adds()) {
          FooterSummary footer = footers.get(file.path());
          if (footer != null && footer.isCopied(file, settings.copy())) {
            // The last addition describes the file that is there now.
            copied.put(file.path(), new AddedFile(file, change));
          }
        }
      }
    }
    return copied;
  }

  /**
   * The missing files that are published under their own names, and that loads must therefore look
   * for: the first few of the newest version.
   *
   * @param carried those that are watched already
   */
  List<String> missingToWatch(List<String> carried) {
    Stream<String> live =
        footers
            .withoutSummary()
            .map(additions -> additions.get(0))
            .filter(last -> earliest.removedAt(last) == FileRemovals.NEVER)
            .map(last -> last.file().path());
    return Stream.concat(carried.stream(), live).limit(MAX_WATCHED).toList();
  }
}
