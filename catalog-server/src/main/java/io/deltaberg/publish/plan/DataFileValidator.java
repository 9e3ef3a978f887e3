package io.deltaberg.publish.plan;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.TableSettings;
import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.datafile.FooterReader;
import io.deltaberg.datafile.Misreading;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** Looks at the files that a run of changes adds, before anything is written. */
final class DataFileValidator {
  private final TableSource table;
  private final TranslationSettings shape;
  private final SchemaHistory history;
  private final List<LogDiff> changes;
  private final EarliestServableVersion floor;
  private final FooterReader opener;
  private final LogPaths paths;
  private final Set<String> tried = ConcurrentHashMap.newKeySet();
  private final Map<String, FooterSummary> footers = new ConcurrentHashMap<>();
  private final Map<String, UnservableException> unreadable = new ConcurrentHashMap<>();
  private final Set<List<String>> unmapped = ConcurrentHashMap.newKeySet();
  private final AtomicInteger highestStrayId = new AtomicInteger();
  private volatile boolean int96;

  DataFileValidator(
      TableSource table,
      TranslationSettings shape,
      SchemaHistory history,
      List<LogDiff> changes,
      EarliestServableVersion floor) {
    this.table = table;
    this.shape = shape;
    this.history = history;
    this.changes = changes;
    this.floor = floor;
    this.opener = new FooterReader(table, history, shape.zone());
    this.paths = new LogPaths(table.location());
  }

  /**
   * @throws UnservableException if a file of the newest version cannot be served
   */
  void run() {
    tried.addAll(new LogChecks(table, floor).run(changes));
    open(sightings());
    judge();
    history.hiddenColumns().forEach(name -> unmapped.add(List.of(name)));
    // In a fixed order, so that replicas agree.
    unmapped.stream()
        .sorted(Comparator.comparing(List::toString))
        .forEach(names -> history.ids().meet(names));
  }

  private Stream<AddedFile> sightings() {
    return changes.stream()
        .flatMap(change -> change.adds().stream().map(file -> new AddedFile(file, change)));
  }

  private void open(Stream<AddedFile> sightings) {
    Parallel.forEach(
        sightings.sequential().filter(each -> tried.add(each.file().path())).toList(),
        Parallel.CALLS,
        sighting -> {
          AddFile file = sighting.file();
          try {
            opener
                .open(file, history.layout(sighting.change().definition()))
                .ifPresent(opened -> footers.put(file.path(), note(file, opened)));
          } catch (UnservableException e) {
            unreadable.put(file.path(), e);
          }
        });
  }

  private FooterSummary note(AddFile file, FooterReader.Opened opened) {
    FileVerdict verdict = opened.verdict();
    unmapped.addAll(verdict.unmapped());
    highestStrayId.accumulateAndGet(verdict.highestStrayId(), Math::max);
    if (verdict.hasInt96()) {
      int96 = true;
    }
    boolean logIsFalse =
        verdict.contradictsLog() || (file.rows() >= 0 && file.rows() != opened.rows());
    boolean misread = !verdict.misread().isEmpty();
    boolean needsIds = shape.copy() == TableSettings.Copy.FOR_FIELD_IDS && verdict.lacksSomeId();
    if (needsIds && LogPaths.isLocation(file.path())) {
      throw new UnservableException(
          "the data file %s lacks field ids, and no file outside the table is copied"
              .formatted(file.path()),
          "Make a deep clone of the table, or set "
              + Remedies.setting(table.name(), "copy: when-needed"));
    }
    return new FooterSummary(
        opened.size(),
        opened.rows(),
        !logIsFalse,
        misread ? verdict.misread() : Map.of(),
        misread || needsIds);
  }

  /** The first version in which the file is gone or its misread columns are; -1 if it is fine. */
  private long misreadUntil(AddedFile sighting) {
    FooterSummary footer = footers.get(sighting.file().path());
    if (footer == null || footer.misread().isEmpty() || isCopied(sighting.file(), footer)) {
      return -1;
    }
    long columnsGone = FileRemovals.NEVER;
    for (int i = changes.size() - 1; i >= 0; i--) {
      Schema schema = history.layout(changes.get(i).definition()).schema();
      if (footer.misread().keySet().stream().anyMatch(id -> schema.findField(id) != null)) {
        break;
      }
      columnsGone = changes.get(i).version();
    }
    return Math.min(columnsGone, floor.fate(sighting));
  }

  private boolean isCopied(AddFile file, FooterSummary footer) {
    return footer.needsCopy()
        && shape.copy() != TableSettings.Copy.NEVER
        && !LogPaths.isLocation(file.path())
        && footer.misread().values().stream().allMatch(Misreading::isRepairable);
  }

  private void judge() {
    Map<String, FooterSummary> refused = new TreeMap<>();
    boolean misreadSome = footers.values().stream().anyMatch(FooterSummary::needsCopy);
    sightings()
        .forEach(
            sighting -> {
              AddFile file = sighting.file();
              UnservableException damaged = unreadable.get(file.path());
              if (damaged != null) {
                floor.reject(sighting, damaged);
              } else if (!footers.containsKey(file.path()) && tried.contains(file.path())) {
                judgeMissing(sighting, misreadSome);
              }
              long until = misreadUntil(sighting);
              if (until == FileRemovals.NEVER) {
                refused.put(file.path(), footers.get(file.path()));
              } else {
                floor.raise(until);
              }
            });
    if (!refused.isEmpty()) {
      throw MisreadRefusal.of(table.name(), history, refused);
    }
  }

  /**
   * A reader fails on a missing file as Delta's does, so the table is served if it can be counted.
   * Versions known to be vacuumed are not offered, though.
   */
  private void judgeMissing(AddedFile sighting, boolean misreadSome) {
    if (sighting.file().rows() < 0 || (misreadSome && floor.fate(sighting) != FileRemovals.NEVER)) {
      floor.reject(
          sighting,
          new UnservableException(
              "the data file %s is missing".formatted(paths.location(sighting.file().path())),
              "Restore the file from a backup, or remove it from the table"));
    }
  }

  /** The files to be served from copies, by path, among those of the changes that are kept. */
  Map<String, AddedFile> toCopy(List<LogDiff> kept) {
    Map<String, AddedFile> copied = new LinkedHashMap<>();
    if (shape.copy() != TableSettings.Copy.NEVER) {
      for (LogDiff change : kept) {
        for (AddFile file : change.adds()) {
          FooterSummary footer = footers.get(file.path());
          if (footer != null && isCopied(file, footer)) {
            copied.putIfAbsent(file.path(), new AddedFile(file, change));
          }
        }
      }
    }
    return copied;
  }

  Map<String, FooterSummary> footers() {
    return footers;
  }

  int highestStrayId() {
    return highestStrayId.get();
  }

  boolean sawInt96() {
    return int96;
  }
}
