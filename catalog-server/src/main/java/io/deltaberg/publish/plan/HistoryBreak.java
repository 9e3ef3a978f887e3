package io.deltaberg.publish.plan;

import io.deltaberg.table.UnservableException;

/**
 * A translation must start again, because a version turns out not to follow from the one before.
 */
public final class HistoryBreak extends RuntimeException {
  public enum Recovery {
    /** Merge the versions up to this one. */
    SKIP,
    /** Also write every manifest anew. */
    REBUILD
  }

  /** History must start no earlier than this; -1 if it may start anywhere. */
  public final long version;

  public final Recovery recovery;

  public HistoryBreak(long version, Recovery recovery) {
    super("History must start at version " + version, null, false, false);
    this.version = version;
    this.recovery = recovery;
  }

  /** A fault in a file refuses the table only if the newest version has the file. */
  public static RuntimeException unlessLive(long fate, UnservableException refusal) {
    return fate == FileRemovals.NEVER ? refusal : new HistoryBreak(fate, Recovery.SKIP);
  }
}
