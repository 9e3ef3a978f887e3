package io.deltaberg.publish;

import static java.util.Objects.requireNonNull;

import io.deltaberg.delta.AddFile;
import io.deltaberg.delta.Change;
import io.deltaberg.delta.DeletionVector;
import io.deltaberg.delta.LogPaths;
import io.deltaberg.delta.Parallel;
import io.deltaberg.delta.UnservableException;
import io.deltaberg.storage.Locations;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks where added files and their deletion vectors lie, and that the vectors exist. */
final class LogChecks {
  private final TableSource table;
  private final HistoryFloor floor;
  private final LogPaths paths;
  private final Set<String> outside = new HashSet<>();

  LogChecks(TableSource table, HistoryFloor floor) {
    this.table = table;
    this.floor = floor;
    this.paths = new LogPaths(table.location());
  }

  /** Returns the paths that must not be opened. */
  Set<String> run(List<Change> changes) {
    changes.forEach(
        change -> change.adds().forEach(file -> checkLocations(new Sighting(file, change))));
    checkVectors(changes);
    return outside;
  }

  private void checkLocations(Sighting sighting) {
    AddFile file = sighting.file();
    DeletionVector vector = file.deletionVector();
    boolean vectorOutside = vector != null && !vector.inline() && !isAllowed(vector.source());
    if (vectorOutside || !isAllowed(paths.location(file.path()))) {
      outside.add(file.path());
      floor.reject(
          sighting,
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

  private void checkVectors(List<Change> changes) {
    Map<String, List<Sighting>> byFile = new LinkedHashMap<>();
    for (Change change : changes) {
      Set<String> withVector = new HashSet<>();
      for (AddFile file : change.adds()) {
        DeletionVector vector = file.deletionVector();
        if (vector == null) {
          continue;
        }
        Sighting sighting = new Sighting(file, change);
        if (!withVector.add(file.path()) || change.files().get(file.path()) instanceof AddFile) {
          long until = floor.fates().ofKey(file.path(), change.version());
          if (until == Fates.NEVER) {
            floor.reject(sighting, twice(file.path()));
          } else {
            floor.raise(Math.min(until, floor.fate(sighting)));
          }
        }
        if (!vector.inline() && isAllowed(vector.source())) {
          byFile.computeIfAbsent(vector.source(), key -> new ArrayList<>()).add(sighting);
        }
      }
    }
    List<String> locations = List.copyOf(byFile.keySet());
    List<Boolean> present =
        Parallel.map(locations, Parallel.CALLS, file -> table.storage().stat(file).isPresent());
    for (int i = 0; i < locations.size(); i++) {
      for (Sighting sighting :
          present.get(i) ? List.<Sighting>of() : requireNonNull(byFile.get(locations.get(i)))) {
        floor.reject(
            sighting,
            requireNonNull(sighting.file().deletionVector())
                .unreadable("its file is missing", null));
      }
    }
  }

  private static UnservableException twice(String path) {
    return UnservableException.brokenLog("the file %s is in the table twice".formatted(path));
  }
}
