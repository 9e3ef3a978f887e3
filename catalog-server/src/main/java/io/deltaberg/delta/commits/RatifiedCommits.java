package io.deltaberg.delta.commits;

import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What a catalog says about the commits of a table that it manages.
 *
 * @param staged by version, an unbroken run that ends at {@code latest}, or none. These commits may
 *     not have been published in {@code _delta_log} yet
 */
public record RatifiedCommits(long latest, NavigableMap<Long, StagedCommit> staged) {
  private static final Pattern STAGED_NAME = Pattern.compile("\\d{20}\\.[\\w-]+\\.json");

  /** A file in {@code _delta_log/_staged_commits}. */
  public record StagedCommit(String fileName, long size) {}

  /**
   * @throws IllegalArgumentException if no catalog that keeps to the protocol would say this
   */
  public RatifiedCommits {
    staged = Collections.unmodifiableNavigableMap(new TreeMap<>(staged));
    if (latest < 0) {
      throw new IllegalArgumentException("its latest version is negative");
    }
    if (!staged.isEmpty()
        && (staged.lastKey() != latest || staged.firstKey() != latest - staged.size() + 1)) {
      throw new IllegalArgumentException("its commits do not lead up to version " + latest);
    }
    staged.forEach(
        (version, commit) -> {
          if (!STAGED_NAME.matcher(commit.fileName()).matches()
              || !commit.fileName().startsWith(LogFolder.padded(version))) {
            throw new IllegalArgumentException(
                "commit %d has no staged file's name".formatted(version));
          }
        });
  }

  /** The versions up to this one are all published. */
  long lastPublished() {
    return latest - staged.size();
  }
}
