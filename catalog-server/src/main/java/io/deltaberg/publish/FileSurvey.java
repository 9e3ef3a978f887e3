package io.deltaberg.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.AddFile;
import io.deltaberg.delta.Change;
import io.deltaberg.delta.LogPaths;
import io.deltaberg.delta.Parallel;
import io.deltaberg.delta.UnservableException;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.translate.FileVerdict;
import io.deltaberg.translate.Misreading;
import io.deltaberg.translate.Remedies;
import io.deltaberg.translate.SchemaHistory;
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

/**
 * Looks at the files that a run of changes adds, before anything is written. It opens the footers
 * that the log gives cause to, and a sample of the rest; one surprise, and it opens them all.
 */
final class FileSurvey {

  /** Once a refusal is certain, this many more footers are opened to make its figures exact. */
  private static final int REFUSAL_SAMPLE = 2000;

  private final TableSource table;
  private final Shape shape;
  private final SchemaHistory history;
  private final List<Change> changes;
  private final HistoryFloor floor;
  private final Footers opener;
  private final LogPaths paths;
  private final Set<String> tried = ConcurrentHashMap.newKeySet();
  private final Map<String, Footer> footers = new ConcurrentHashMap<>();
  private final Map<String, UnservableException> unreadable = new ConcurrentHashMap<>();
  private final Set<List<String>> unmapped = ConcurrentHashMap.newKeySet();
  private final AtomicInteger highestStrayId = new AtomicInteger();
  private volatile boolean int96;
  private boolean openedAll;

  FileSurvey(
      TableSource table,
      Shape shape,
      SchemaHistory history,
      List<Change> changes,
      HistoryFloor floor) {
    this.table = table;
    this.shape = shape;
    this.history = history;
    this.changes = changes;
    this.floor = floor;
    this.opener = new Footers(table, history, shape);
    this.paths = new LogPaths(table.location());
  }

  /**
   * @param openAll whether to open every footer, cause or no cause
   * @throws UnservableException if a file of the newest version cannot be served
   */
  void run(boolean openAll) {
    tried.addAll(new LogChecks(table, floor).run(changes));
    open(changes.stream().flatMap(change -> Sampling.of(change).stream()));
    if (openAll && changes.get(0).isComplete()) {
      String suspect = suspect();
      open(sightings().filter(each -> each.file().path().equals(suspect)));
    }
    boolean cause =
        openAll
            || shape.copy() == TableSettings.Copy.FOR_FIELD_IDS
            || history.suggestsMisreadFiles();
    if (!isRefusalCertain()) {
      open(
          sightings()
              .filter(
                  s ->
                      s.file().rows() < 0 || s.file().ancient() || s.change().isAdopted(s.file())));
    }
    boolean surprised = footers.values().stream().anyMatch(Footer::surprising);
    if (isRefusalCertain()) {
      open(sightings().limit(REFUSAL_SAMPLE));
    } else if (cause || surprised) {
      open(sightings());
      openedAll = openAll || footers.values().stream().anyMatch(Footer::surprising);
    }
    judge();
    history.hiddenColumns().forEach(name -> unmapped.add(List.of(name)));
    // In a fixed order, so that replicas agree.
    unmapped.stream()
        .sorted(Comparator.comparing(List::toString))
        .forEach(names -> history.ids().meet(names));
  }

  /** The file behind an earlier refusal. While it is live, one footer settles the matter. */
  private String suspect() {
    try {
      return new String(
          table.storage().read(new OwnFiles(table.folder()).openAllMarker(), 0, 1 << 16), UTF_8);
    } catch (MissingFileException none) {
      return "";
    }
  }

  private Stream<Sighting> sightings() {
    return changes.stream()
        .flatMap(change -> change.adds().stream().map(file -> new Sighting(file, change)));
  }

  private void open(Stream<Sighting> sightings) {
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

  private Footer note(AddFile file, Footers.Opened opened) {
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
    return new Footer(
        opened.size(),
        opened.rows(),
        !logIsFalse,
        misread ? verdict.misread() : Map.of(),
        misread || needsIds,
        misread || logIsFalse || verdict.respelled() || opened.size() != file.size());
  }

  private boolean isRefusalCertain() {
    return shape.copy() == TableSettings.Copy.NEVER
        && footers.values().stream().anyMatch(Footer::needsCopy)
        && sightings().anyMatch(sighting -> misreadUntil(sighting) == Fates.NEVER);
  }

  /** The first version in which the file is gone or its misread columns are; -1 if it is fine. */
  private long misreadUntil(Sighting sighting) {
    Footer footer = footers.get(sighting.file().path());
    if (footer == null || footer.misread().isEmpty() || isCopied(sighting.file(), footer)) {
      return -1;
    }
    long columnsGone = Fates.NEVER;
    for (int i = changes.size() - 1; i >= 0; i--) {
      Schema schema = history.layout(changes.get(i).definition()).schema();
      if (footer.misread().keySet().stream().anyMatch(id -> schema.findField(id) != null)) {
        break;
      }
      columnsGone = changes.get(i).version();
    }
    return Math.min(columnsGone, floor.fate(sighting));
  }

  private boolean isCopied(AddFile file, Footer footer) {
    return footer.needsCopy()
        && shape.copy() != TableSettings.Copy.NEVER
        && !LogPaths.isLocation(file.path())
        && footer.misread().values().stream().allMatch(Misreading::isRepairable);
  }

  private void judge() {
    Map<String, Footer> refused = new TreeMap<>();
    boolean misreadSome = footers.values().stream().anyMatch(Footer::needsCopy);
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
              if (until == Fates.NEVER) {
                refused.put(file.path(), footers.get(file.path()));
              } else {
                floor.raise(until);
              }
            });
    if (!refused.isEmpty()) {
      long unopenedBytes =
          sightings()
              .filter(
                  each -> !tried.contains(each.file().path()) && floor.fate(each) == Fates.NEVER)
              .mapToLong(each -> each.file().size())
              .sum();
      throw MisreadRefusal.of(table.name(), history, refused, unopenedBytes);
    }
  }

  /**
   * A reader fails on a missing file as Delta's does, so the table is served if it can be counted.
   * Versions known to be vacuumed are not offered, though.
   */
  private void judgeMissing(Sighting sighting, boolean misreadSome) {
    if (sighting.file().rows() < 0 || (misreadSome && floor.fate(sighting) != Fates.NEVER)) {
      floor.reject(
          sighting,
          new UnservableException(
              "the data file %s is missing".formatted(paths.location(sighting.file().path())),
              "Restore the file from a backup, or remove it from the table"));
    }
  }

  /** The files to be served from copies, by path, among those of the changes that are kept. */
  Map<String, Sighting> toCopy(List<Change> kept) {
    Map<String, Sighting> copied = new LinkedHashMap<>();
    if (shape.copy() != TableSettings.Copy.NEVER) {
      for (Change change : kept) {
        for (AddFile file : change.adds()) {
          Footer footer = footers.get(file.path());
          if (footer != null && isCopied(file, footer)) {
            copied.putIfAbsent(file.path(), new Sighting(file, change));
          }
        }
      }
    }
    return copied;
  }

  Map<String, Footer> footers() {
    return footers;
  }

  /** Whether every footer was opened for a reason that will hold for new files too. */
  boolean openedAll() {
    return openedAll;
  }

  int highestStrayId() {
    return highestStrayId.get();
  }

  boolean sawInt96() {
    return int96;
  }
}
