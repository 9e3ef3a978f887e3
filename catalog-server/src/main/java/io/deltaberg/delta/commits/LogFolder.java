package io.deltaberg.delta.commits;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The commits in a table's {@code _delta_log} folder.
 *
 * <p>Asking for the next commits by name is cheaper than a listing, but misses those beyond a hole,
 * such as a lifecycle rule can leave. Nothing deletes a commit that is seconds old and spares an
 * older one, so names are enough only while the end of the log was seen a moment ago. A tool that
 * copies a log can still leave a hole at any time, so a busy table is listed now and then too.
 *
 * <p>An object store charges a dozen times as much for a listing. What lies beyond a hole cannot be
 * read without a checkpoint, whose writer also replaces {@code _last_checkpoint}. So for a table
 * that has had no commit for an hour, a look at that file stands in for all listings but one a day.
 */
public final class LogFolder implements CommitSource {
  public static final String NAME = "_delta_log";
  public static final String LAST_CHECKPOINT = "_last_checkpoint";

  /** It also holds commits that lost their race or were never finished, so it is never listed. */
  private static final String STAGED = "/_staged_commits/";

  private static final long TRUST_MILLIS = Duration.ofMinutes(1).toMillis();

  private static final long LISTING_MILLIS = Duration.ofMinutes(10).toMillis();
  private static final long QUIET_MILLIS = Duration.ofHours(1).toMillis();
  private static final long QUIET_LISTING_MILLIS = Duration.ofDays(1).toMillis();

  /** New commits that are looked for by name before the folder is listed. */
  private static final int PROBES = 3;

  /**
   * At this time, the log had no version above this one.
   *
   * @param listed why no commit was thought to lie beyond a hole
   */
  private record End(long version, long millis, String nextCommit, Listed listed) {}

  /**
   * @param checkpointTag of {@code _last_checkpoint} in the listing
   * @param confirmedMillis when that tag was last seen
   */
  private record Listed(long millis, Optional<String> checkpointTag, long confirmedMillis) {}

  private final Storage storage;
  private final Parallel parallel;
  private final String table;
  private final InstantSource clock;
  private final boolean remote;
  private final AtomicReference<End> end =
      new AtomicReference<>(new End(Long.MAX_VALUE, 0, "", new Listed(0, Optional.empty(), 0)));
  private volatile Optional<FileInfo> following = Optional.empty();

  public LogFolder(Storage storage, Parallel parallel, String table, InstantSource clock) {
    this.storage = storage;
    this.parallel = parallel;
    this.table = table;
    this.clock = clock;
    this.remote = !Locations.isLocal(table);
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

  /** Makes two storage calls, or now and then three or a listing. */
  @Override
  public boolean isLatest(long version, FileInfo file, boolean keptForADay) {
    long now = clock.millis();
    End seen = requireNonNull(end.get());
    // Only a clean-up of the next commit could hide it between two calls, and that commit is
    // younger than our last sight of the log's end. On a disk, another thread would cost more
    // than a call.
    boolean anyOrder = remote && keptForADay;
    boolean quiet = anyOrder && now - file.modifiedMillis() > QUIET_MILLIS;
    if (seen.version() != version
        || !(quiet
            ? isWithin(QUIET_LISTING_MILLIS, seen.listed().millis(), now)
            : isRecent(seen, now))) {
      LogListing listing = listFrom(version);
      noteFollowing(listing.fileOf(version + 1));
      return listing.latest() == version
          && listing.fileOf(version).filter(file::isSameFile).isPresent();
    }
    List<BooleanSupplier> checks = new ArrayList<>(3);
    checks.add(() -> isAbsent(seen.nextCommit()));
    checks.add(() -> storage.stat(file.location()).filter(file::isSameFile).isPresent());
    Listed listed = seen.listed();
    boolean confirming = quiet && !isWithin(LISTING_MILLIS, listed.confirmedMillis(), now);
    if (confirming) {
      checks.add(() -> hasSameCheckpoint(listed) || listFrom(version).latest() == version);
    }
    if (!parallel.allHold(checks, anyOrder ? Parallel.CALLS : 1)) {
      return false;
    }
    if (confirming || now > seen.millis() + 1000) {
      // Most loads only read the field, so that cores do not contend for it.
      Listed confirmed =
          confirming ? new Listed(listed.millis(), listed.checkpointTag(), now) : listed;
      end.compareAndSet(seen, new End(version, now, seen.nextCommit(), confirmed));
    }
    return true;
  }

  private boolean isAbsent(String nextCommit) {
    Optional<FileInfo> next = storage.stat(nextCommit);
    noteFollowing(next);
    return next.isEmpty();
  }

  private void noteFollowing(Optional<FileInfo> next) {
    if (remote && next.isPresent()) {
      following = next;
    }
  }

  private boolean hasSameCheckpoint(Listed listed) {
    return storage
        .stat(of(table) + "/" + LAST_CHECKPOINT)
        .map(FileInfo::tag)
        .equals(listed.checkpointTag());
  }

  @Override
  public Optional<FileInfo> seenAfter(long version) {
    return following.filter(file -> file.location().equals(commit(table, version + 1)));
  }

  @Override
  public boolean hasCommit(long version) {
    return storage.stat(commit(table, version)).isPresent();
  }

  @Override
  public LogListing listFrom(long version) {
    long now = clock.millis();
    List<FileInfo> files = storage.list(of(table), version <= 0 ? null : padded(version)).files();
    Optional<String> checkpointTag =
        files.stream()
            .filter(file -> file.name().equals(LAST_CHECKPOINT))
            .map(FileInfo::tag)
            .findAny();
    LogListing listing = new LogListing(files);
    if (!listing.isEmpty()) {
      end.set(endOf(listing, now, new Listed(now, checkpointTag, now)));
    }
    return listing;
  }

  @Override
  public LogListing commitsFrom(long version) {
    long now = clock.millis();
    End seen = requireNonNull(end.get());
    if (seen.version() > version || !isRecent(seen, now)) {
      return listFrom(version);
    }
    List<Optional<FileInfo>> found =
        parallel.map(
            LongStream.rangeClosed(version, version + PROBES).boxed().toList(),
            Parallel.forLooks(!remote),
            each -> storage.stat(commit(table, each)));
    List<Optional<FileInfo>> later = found.subList(1, found.size());
    long unbroken = later.stream().takeWhile(Optional::isPresent).count();
    if (later.stream().skip(Math.min(unbroken, PROBES - 1)).anyMatch(Optional::isPresent)) {
      // There may be more commits, or there is a gap.
      return listFrom(version);
    }
    // A log clean-up among these calls could hide a commit, but would have taken this one first.
    Optional<FileInfo> first = unbroken > 0 ? found.get(0) : storage.stat(commit(table, version));
    LogListing listing =
        new LogListing(
            Stream.concat(Stream.of(first), later.stream()).flatMap(Optional::stream).toList());
    if (first.isEmpty()) {
      return listFrom(version);
    }
    end.compareAndSet(seen, endOf(listing, now, seen.listed()));
    return listing;
  }

  private boolean isRecent(End seen, long now) {
    return isWithin(TRUST_MILLIS, seen.millis(), now)
        && isWithin(LISTING_MILLIS, seen.listed().millis(), now);
  }

  /** A clock that has been set back counts as time that has passed. */
  private static boolean isWithin(long millis, long then, long now) {
    return Math.abs(now - then) < millis;
  }

  private End endOf(LogListing listing, long millis, Listed listed) {
    return new End(listing.latest(), millis, commit(table, listing.latest() + 1), listed);
  }
}
