package io.deltaberg.publish.plan;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.table.UnservableException;
import java.util.List;

/** The first version from which every later one can be served. Each faulty file raises it. */
final class EarliestServableVersion {
  private final FileRemovals removals;
  private HistoryCut cut = HistoryCut.NONE;

  EarliestServableVersion(List<LogDiff> changes) {
    removals = new FileRemovals(changes);
  }

  FileRemovals removals() {
    return removals;
  }

  long removedAt(AddedFile addition) {
    return removals.ofKey(addition.file().key(), addition.change().version());
  }

  /** A version with the file cannot be served: refuses the table, or starts history after it. */
  void reject(AddedFile addition, UnservableException why) {
    if (removedAt(addition) == FileRemovals.NEVER) {
      throw why;
    }
    raise(removedAt(addition), why.reason());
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
