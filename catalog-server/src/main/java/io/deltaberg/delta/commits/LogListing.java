package io.deltaberg.delta.commits;

import io.deltaberg.storage.FileInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The commits and complete checkpoints in a log. Compaction files are optional, and ignored. */
public final class LogListing {
  private static final Pattern COMMIT = Pattern.compile("(0\\d{19})\\.json");
  private static final Pattern CHECKPOINT =
      Pattern.compile(
          "(0\\d{19})\\.checkpoint(?:\\.\\d{10}\\.(\\d{10})|\\.[^.]+)?\\.(?:parquet|json)");

  /** The files of one checkpoint, without its sidecars. */
  public record Checkpoint(long version, List<FileInfo> parts) {}

  private final NavigableMap<Long, FileInfo> commits = new TreeMap<>();

  /** Oldest first. */
  private final List<Checkpoint> checkpoints = new ArrayList<>();

  /** Takes the files in name order. */
  public LogListing(List<FileInfo> files) {
    Map<String, List<FileInfo>> multipart = new HashMap<>();
    for (FileInfo file : files) {
      Matcher commit = COMMIT.matcher(file.name());
      Matcher checkpoint = CHECKPOINT.matcher(file.name());
      if (commit.matches() && isVersion(commit.group(1))) {
        commits.put(Long.parseLong(commit.group(1)), file);
      } else if (checkpoint.matches() && isVersion(checkpoint.group(1)) && file.size() > 0) {
        long version = Long.parseLong(checkpoint.group(1));
        String count = checkpoint.group(2);
        List<FileInfo> parts =
            count == null
                ? new ArrayList<>()
                : multipart.computeIfAbsent(version + "/" + count, key -> new ArrayList<>());
        parts.add(file);
        if (count == null || parts.size() == Long.parseLong(count)) {
          checkpoints.add(new Checkpoint(version, parts));
        }
      }
    }
    // On a mounted disk, a writer may create its commit's file and fill it afterwards.
    if (!commits.isEmpty() && commits.lastEntry().getValue().size() == 0) {
      commits.pollLastEntry();
    }
  }

  /** Without any file above a version, and with a catalog's commits in place of published ones. */
  LogListing upTo(long latest, Map<Long, FileInfo> staged) {
    LogListing merged = new LogListing(List.of());
    merged.commits.putAll(commits.headMap(latest, true));
    merged.commits.putAll(staged);
    checkpoints.stream().filter(each -> each.version() <= latest).forEach(merged.checkpoints::add);
    return merged;
  }

  private static boolean isVersion(String digits) {
    return digits.startsWith("00");
  }

  /** The version that a commit's or checkpoint's name begins with. */
  public static OptionalLong versionOf(FileInfo file) {
    return file.name().matches("00\\d{18}\\..*")
        ? OptionalLong.of(Long.parseLong(file.name().substring(0, 20)))
        : OptionalLong.empty();
  }

  public boolean isEmpty() {
    return commits.isEmpty() && checkpoints.isEmpty();
  }

  public long latest() {
    return Math.max(
        commits.isEmpty() ? -1 : commits.lastKey(),
        checkpoints.isEmpty() ? -1 : checkpoints.get(checkpoints.size() - 1).version());
  }

  /** The lowest version from which every commit up to the latest is present. */
  public long firstUnbrokenCommit() {
    long version = latest();
    while (commits.containsKey(version)) {
      version--;
    }
    return version + 1;
  }

  /** The lowest version from which every later one can be reconstructed; empty if none. */
  public OptionalLong earliestReadable() {
    long first = firstUnbrokenCommit();
    return first == 0
        ? OptionalLong.of(0)
        : checkpoints.stream().mapToLong(Checkpoint::version).filter(v -> v >= first - 1).min();
  }

  /** The file that stands for a version: its commit, or else a checkpoint of it. */
  public Optional<FileInfo> fileOf(long version) {
    return Optional.ofNullable(commits.get(version))
        .or(
            () ->
                checkpoints.stream()
                    .filter(checkpoint -> checkpoint.version() == version)
                    .map(checkpoint -> checkpoint.parts().get(0))
                    .findFirst());
  }

  public boolean hasCommit(long version) {
    return commits.containsKey(version);
  }

  public boolean hasCheckpointAfter(long version) {
    return checkpoints.stream().anyMatch(checkpoint -> checkpoint.version() > version);
  }

  /** The commits after one version, up to another. */
  public NavigableMap<Long, FileInfo> commits(long after, long upTo) {
    return commits.subMap(after, false, upTo, true);
  }

  /** The newest checkpoint's files and the commits after it, which hold the table's protocol. */
  public List<FileInfo> newestFirst() {
    Checkpoint newest =
        checkpoints.isEmpty()
            ? new Checkpoint(-1, List.of())
            : checkpoints.get(checkpoints.size() - 1);
    List<FileInfo> files = new ArrayList<>(newest.parts());
    files.addAll(commits.tailMap(newest.version(), true).values());
    Collections.reverse(files);
    return files;
  }

  /** The checkpoints from which a version can be reconstructed, newest first. */
  public List<Checkpoint> checkpointsFor(long version) {
    long first = firstUnbrokenCommit();
    List<Checkpoint> usable = new ArrayList<>(checkpoints);
    usable.removeIf(each -> each.version() > version || each.version() < first - 1);
    Collections.reverse(usable);
    return usable;
  }
}
