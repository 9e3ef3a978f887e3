package io.deltaberg.delta.commits;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Storage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The commits in a table's {@code _delta_log} folder.
 *
 * <p>Asking for the next commits by name is cheaper than a listing, but misses those beyond a hole,
 * such as a lifecycle rule can leave. Nothing deletes a commit that is seconds old and spares an
 * older one, so names are enough only while the end of the log was seen a moment ago. A tool that
 * copies a log can still leave a hole at any time, so a busy table is listed now and then too.
 */
public final class LogFolder implements CommitSource {
  public static final String NAME = "_delta_log";

  /** It also holds commits that lost their race or were never finished, so it is never listed. */
  private static final String STAGED = "/_staged_commits/";

  private static final long TRUST_MILLIS = Duration.ofMinutes(1).toMillis();

  private static final long LISTING_MILLIS = Duration.ofMinutes(10).toMillis();

  /** New commits that are looked for by name before the folder is listed. */
  private static final int PROBES = 3;

  /** At this time, the log had no version above this one. */
  private record End(long version, long millis, String nextCommit) {}

  private final Storage storage;
  private final Parallel parallel;
  private final String table;
  private final InstantSource clock;
  private volatile End end = new End(Long.MAX_VALUE, 0, "");
  private volatile long listedAt;

  public LogFolder(Storage storage, Parallel parallel, String table, InstantSource clock) {
    this.storage = storage;
    this.parallel = parallel;
    this.table = table;
    this.clock = clock;
  }

  public static String of(String table) {
    return table + "/" + NAME;
  }

  /** Whether a location lies in some table's log. */
  public static boolean holds(String location) {
    return location.contains("/" + NAME + "/");
  }

  public static String commit(String table, long version) {
    return of(table) + "/" + padded(version) + ".json";
  }

  public static String checksum(String table, long version) {
    return of(table) + "/" + padded(version) + ".crc";
  }

  String stagedCommit(String fileName) {
    return of(table) + STAGED + fileName;
  }

  static boolean isStaged(FileInfo file) {
    return file.location().endsWith(STAGED + file.name());
  }

  String table() {
    return table;
  }

  Storage storage() {
    return storage;
  }

  Parallel parallel() {
    return parallel;
  }

  static String padded(long version) {
    String digits = Long.toString(version);
    return "0".repeat(20 - digits.length()) + digits;
  }

  /** Makes at most two storage calls. */
  @Override
  public boolean isLatest(long version, FileInfo file) {
    long now = clock.millis();
    End seen = end;
    if (seen.version() != version || !isRecent(seen, now)) {
      LogListing listing = listFrom(version);
      return listing.latest() == version
          && listing.fileOf(version).filter(file::isSameFile).isPresent();
    }
    // In this order, a log clean-up between the two calls cannot hide a commit.
    if (storage.stat(seen.nextCommit()).isPresent()
        || storage.stat(file.location()).filter(file::isSameFile).isEmpty()) {
      return false;
    }
    if (now > seen.millis() + 1000) {
      // Most loads only read the field, so that cores do not contend for it.
      end = new End(version, now, seen.nextCommit());
    }
    return true;
  }

  @Override
  public boolean hasCommit(long version) {
    return storage.stat(commit(table, version)).isPresent();
  }

  @Override
  public LogListing listFrom(long version) {
    long now = clock.millis();
    List<FileInfo> files = storage.list(of(table), version <= 0 ? null : padded(version)).files();
    listedAt = now;
    return noteEnd(new LogListing(files), now);
  }

  @Override
  public LogListing commitsFrom(long version) {
    long now = clock.millis();
    End seen = end;
    if (seen.version() > version || !isRecent(seen, now)) {
      return listFrom(version);
    }
    List<Optional<FileInfo>> later =
        parallel.map(
            LongStream.rangeClosed(version + 1, version + PROBES).boxed().toList(),
            Parallel.CALLS,
            each -> storage.stat(commit(table, each)));
    long unbroken = later.stream().takeWhile(Optional::isPresent).count();
    if (later.stream().skip(Math.min(unbroken, PROBES - 1)).anyMatch(Optional::isPresent)) {
      // There may be more commits, or there is a gap.
      return listFrom(version);
    }
    // Last, so that a log clean-up among these calls cannot hide a commit.
    Optional<FileInfo> first = storage.stat(commit(table, version));
    return first.isEmpty()
        ? listFrom(version)
        : noteEnd(
            new LogListing(
                Stream.concat(Stream.of(first), later.stream()).flatMap(Optional::stream).toList()),
            now);
  }

  private boolean isRecent(End seen, long now) {
    return Math.abs(now - seen.millis()) < TRUST_MILLIS
        && Math.abs(now - listedAt) < LISTING_MILLIS;
  }

  private LogListing noteEnd(LogListing listing, long millis) {
    if (!listing.isEmpty()) {
      end = new End(listing.latest(), millis, commit(table, listing.latest() + 1));
    }
    return listing;
  }
}
