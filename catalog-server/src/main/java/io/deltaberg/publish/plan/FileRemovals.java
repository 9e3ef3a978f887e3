package io.deltaberg.publish.plan;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.publish.format.PathIndex;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** When each file leaves the table, among the versions that one translation covers. */
public final class FileRemovals {
  public static final long NEVER = Long.MAX_VALUE;

  private static final int SOON = 100;

  private final Map<String, NavigableSet<Long>> byKey = new HashMap<>();
  private final Map<String, NavigableSet<Long>> byPath = new HashMap<>();

  private final NavigableMap<Long, long[]> hashesByVersion = new TreeMap<>();

  public FileRemovals(List<LogDiff> changes) {
    for (LogDiff change : changes) {
      if (change.isComplete()) {
        continue;
      }
      long[] hashes =
          PathIndex.hashes(
              change.files().values().stream()
                  .filter(RemoveFile.class::isInstance)
                  .map(FileAction::path));
      if (hashes.length > 0) {
        hashesByVersion.put(change.version(), hashes);
      }
      Set<String> added = change.adds().stream().map(AddFile::path).collect(Collectors.toSet());
      change
          .files()
          .forEach(
              (key, action) -> {
                if (action instanceof RemoveFile) {
                  byKey.computeIfAbsent(key, k -> new TreeSet<>()).add(change.version());
                  if (!added.contains(action.path())) {
                    byPath
                        .computeIfAbsent(action.path(), p -> new TreeSet<>())
                        .add(change.version());
                  }
                }
              });
    }
  }

  /** The first version after this one that lacks a file with a certain deletion vector. */
  public long ofKey(String key, long version) {
    return next(byKey.get(key), version);
  }

  /** The first version after this one that lacks a data file altogether. */
  public long ofPath(String path, long version) {
    return next(byPath.get(path), version);
  }

  /** The {@link PathIndex} hashes of the files that the next few removing versions name. */
  public long[] hashesLeavingSoonAfter(long version) {
    return hashesByVersion.tailMap(version, false).values().stream()
        .limit(SOON)
        .flatMapToLong(Arrays::stream)
        .sorted()
        .toArray();
  }

  private static long next(@Nullable NavigableSet<Long> versions, long after) {
    return versions == null ? NEVER : requireNonNullElse(versions.higher(after), NEVER);
  }
}
