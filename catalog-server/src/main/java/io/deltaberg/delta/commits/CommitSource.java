package io.deltaberg.delta.commits;

import io.deltaberg.storage.FileInfo;
import java.util.Optional;

/**
 * The authority on which commits one table has. For most tables that is their {@link LogFolder}.
 * Every answer includes each commit that finished before the call. Thread-safe.
 */
public interface CommitSource {
  /**
   * Whether a version is still the latest, and still has the same file. Every load asks this.
   *
   * @param file as an earlier listing gave it
   * @param keptForADay whether the table's own clean-up leaves a commit alone for that long
   */
  boolean isLatest(long version, FileInfo file, boolean keptForADay);

  /**
   * The commit after a version, if {@link #isLatest} came across it where calls are slow. It may
   * have changed since. Makes no call.
   */
  Optional<FileInfo> seenAfter(long version);

  /** The commits and checkpoints of this version and later ones. */
  LogListing listFrom(long version);

  /**
   * Like {@link #listFrom}, but it may leave out checkpoints if no commit is missing. If it shows
   * later commits, they are known to be all only once this version's file has been seen again.
   */
  default LogListing commitsFrom(long version) {
    return listFrom(version);
  }

  /** Whether the commit of a version that once existed can still be read. */
  boolean hasCommit(long version);

  /** The table's id in the catalog that manages its commits, if one is known to. Makes no call. */
  default Optional<String> catalogTableId() {
    return Optional.empty();
  }

  /** Asks the catalog that manages the table, if one is known to. */
  default Optional<RatifiedCommits> ratified() {
    return Optional.empty();
  }

  /**
   * Asks whether a catalog has taken over the table since it was last asked. If so, later answers
   * are the catalog's.
   */
  default boolean hasBecomeManaged() {
    return false;
  }
}
