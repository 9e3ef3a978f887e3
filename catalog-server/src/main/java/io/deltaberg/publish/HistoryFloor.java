package io.deltaberg.publish;

import io.deltaberg.delta.Change;
import io.deltaberg.delta.UnservableException;
import java.util.List;

/** The first version from which every later one can be served. Each faulty file raises it. */
final class HistoryFloor {
  private final Fates fates;
  private long version = -1;

  HistoryFloor(List<Change> changes) {
    fates = new Fates(changes);
  }

  Fates fates() {
    return fates;
  }

  long fate(Sighting sighting) {
    return fates.ofKey(sighting.file().key(), sighting.change().version());
  }

  /** A version with the file cannot be served: refuses the table, or starts history after it. */
  void reject(Sighting sighting, UnservableException why) {
    if (fate(sighting) == Fates.NEVER) {
      throw why;
    }
    raise(fate(sighting));
  }

  void raise(long atLeast) {
    version = Math.max(version, atLeast);
  }

  /** -1 if no file has raised it. */
  long version() {
    return version;
  }
}
