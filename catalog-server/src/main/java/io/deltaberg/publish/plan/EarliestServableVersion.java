package io.deltaberg.publish.plan;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.table.UnservableException;
import java.util.List;

/** The first version from which every later one can be served. Each faulty file raises it. */
final class EarliestServableVersion {
  private final FileRemovals fates;
  private HistoryCut cut = HistoryCut.NONE;

  EarliestServableVersion(List<LogDiff> changes) {
    fates = new FileRemovals(changes);
  }

  FileRemovals fates() {
    return fates;
  }

  long fate(AddedFile sighting) {
    return fates.ofKey(sighting.file().key(), sighting.change().version());
  }

  /** A version with the file cannot be served: refuses the table, or starts history after it. */
  void reject(AddedFile sighting, UnservableException why) {
    if (fate(sighting) == FileRemovals.NEVER) {
      throw why;
    }
    raise(fate(sighting), why.reason());
  }

  void raise(long atLeast, String reason) {
    if (atLeast > cut.version()) {
      cut = new HistoryCut(atLeast, reason);
    }
  }

  HistoryCut cut() {
    return cut;
  }
}
