package io.deltaberg.publish.plan;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeletionVector;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks where added files and their deletion vectors lie, and that the vectors exist. */
final class LogChecks {
  private final TableSource table;
  private final EarliestServableVersion earliest;
  private final LogPaths paths;
  private final Set<String> outside = new HashSet<>();

  LogChecks(TableSource table, EarliestServableVersion earliest) {
    this.table = table;
    this.earliest = earliest;
    this.paths = new LogPaths(table.location());
  }

  /** Returns the paths that must not be opened. */
  Set<String> run(List<LogDiff> changes) {
    changes.forEach(
        change -> change.adds().forEach(file -> checkLocations(new AddedFile(file, change))));
    changes.forEach(this::checkDuplicates);
    checkVectors(changes);
    return outside;
  }

  private void checkLocations(AddedFile addition) {
    AddFile file = addition.file();
    DeletionVector vector = file.deletionVector();
    boolean vectorOutside = vector != null && !vector.inline() && !isAllowed(vector.source());
    if (vectorOutside || !isAllowed(paths.location(file.path()))) {
      outside.add(file.path());
      earliest.reject(
          addition,
          new UnservableException(
              "its log names %s, which lies outside the table's data and its warehouse"
                  .formatted(
                      vectorOutside
                          ? requireNonNull(vector).source()
                          : paths.location(file.path())),
              "Serve a warehouse that holds both, or make a deep clone of the table"));
    }
  }

  private boolean isAllowed(String location) {
    return (Locations.isInside(location, table.location())
            || Locations.isInside(location, table.warehouseLocation()))
        && !Locations.isInside(location, table.folder());
  }

  private void checkVectors(List<LogDiff> changes) {
    Map<String, List<AddedFile>> byFile = new LinkedHashMap<>();
    for (LogDiff change : changes) {
      for (AddFile file : change.adds()) {
        DeletionVector vector = file.deletionVector();
        if (vector == null) {
          continue;
        }
        AddedFile addition = new AddedFile(file, change);
        if (!vector.inline() && isAllowed(vector.source())) {
          byFile.computeIfAbsent(vector.source(), key -> new ArrayList<>()).add(addition);
        }
      }
    }
    List<String> locations = List.copyOf(byFile.keySet());
    List<Boolean> present =
        table
            .parallel()
            .map(locations, Parallel.CALLS, file -> table.storage().stat(file).isPresent());
    for (int i = 0; i < locations.size(); i++) {
      for (AddedFile addition :
          present.get(i) ? List.<AddedFile>of() : requireNonNull(byFile.get(locations.get(i)))) {
        earliest.reject(
            addition,
            requireNonNull(addition.file().deletionVector())
                .unreadable("its file is missing", null));
      }
    }
  }

  /**
   * Delta reads a file twice if it is live with two deletion vectors, which the protocol forbids.
   */
  private void checkDuplicates(LogDiff change) {
    Map<String, AddFile> seen = new HashMap<>();
    change
        .files()
        .forEach(
            (key, action) -> {
              // Of two entries for one path, at least one has a key that is not the plain path.
              if (action instanceof AddFile file && !key.equals(file.path())) {
                FileAction other = seen.put(file.path(), file);
                if ((other != null ? other : change.files().get(file.path()))
                    instanceof AddFile twin) {
                  rejectPair(new AddedFile(file, change), new AddedFile(twin, change));
                }
              }
            });
  }

  private void rejectPair(AddedFile one, AddedFile other) {
    earliest.reject(
        earliest.removedAt(one) < earliest.removedAt(other) ? one : other,
        new UnservableException(
            "the file %s is in the table twice, with two deletion vectors"
                .formatted(one.file().path()),
            "RESTORE the table to a version before the second add, or rewrite it with a Delta writer"));
  }
}
