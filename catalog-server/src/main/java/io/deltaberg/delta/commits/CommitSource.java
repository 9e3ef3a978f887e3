package io.deltaberg.delta.commits;

import io.deltaberg.storage.FileInfo;

/**
 * The authority on which commits one table has. For most tables that is their {@link LogFolder}.
 * Every answer includes each commit that finished before the call. Thread-safe.
 */
public interface CommitSource {
  /**
   * Whether a version is still the latest, and still has the same file. Every load asks this.
   *
   * @param file as an earlier listing gave it
   */
  boolean isLatest(long version, FileInfo file);

  /** The commits and checkpoints of this version and later ones. */
  LogListing listFrom(long version);

  /** Like {@link #listFrom}, but it may leave out checkpoints if no commit is missing. */
  default LogListing commitsFrom(long version) {
    return listFrom(version);
  }
}
