package io.deltaberg.publish.plan;

import io.deltaberg.table.UnservableException;

/** A translation must be planned again, because its changes cannot be applied as they are. */
public final class Replan extends RuntimeException {
  private final HistoryCut cut;
  private final boolean rebuilds;

  private Replan(HistoryCut cut, boolean rebuilds) {
    super(cut.reason(), null, false, false);
    this.cut = cut;
    this.rebuilds = rebuilds;
  }

  /** Every manifest must be written anew, with the history that the log still has. */
  public static Replan rebuild(String reason) {
    return rebuildFrom(-1, reason);
  }

  /** Every manifest must be written anew, and history must start at a version. */
  public static Replan rebuildFrom(long version, String reason) {
    return new Replan(new HistoryCut(version, reason), true);
  }

  /**
   * A fault in a file refuses the table only if the newest version has the file. Otherwise the
   * versions before its removal are skipped.
   */
  public static RuntimeException unlessLive(long removedAt, UnservableException refusal) {
    return removedAt == FileRemovals.NEVER
        ? refusal
        : new Replan(new HistoryCut(removedAt, refusal.reason()), false);
  }

  public HistoryCut cut() {
    return cut;
  }

  public boolean rebuilds() {
    return rebuilds;
  }
}
