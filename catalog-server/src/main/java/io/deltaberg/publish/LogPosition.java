package io.deltaberg.publish;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogListing;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationState;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.table.TableSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's log stands in relation to a publication.
 *
 * @param listing the log from the publication's version on; null if nothing has followed it
 * @param sameTable false for a copied folder, a recreated table or a restored log
 */
record LogPosition(@Nullable LogListing listing, boolean sameTable) {
  private static final LogPosition OTHER_TABLE = new LogPosition(null, false);

  /** New commits that are looked for by name, which beats listing a long log on a disk. */
  private static final int PROBES = 3;

  /**
   * @param thorough whether to list in any case, which also finds commits beyond a gap
   */
  static LogPosition find(
      TableSource table, DeltaLog log, Publication publication, boolean thorough) {
    if (!publication.table().location().equals(table.location())) {
      return OTHER_TABLE;
    }
    long version = publication.deltaVersion();
    LogListing listing = thorough ? null : probe(table, version);
    if (listing == null) {
      listing = log.listFrom(version);
    }
    if (listing.latest() < version) {
      return OTHER_TABLE;
    }
    FileInfo file = listing.fileOf(version).orElse(null);
    PublicationState source = publication.table().source();
    boolean isCommit =
        file != null && file.location().equals(DeltaLog.commitLocation(table.location(), version));
    if (file != null
        && (isUnchanged(file, publication.anchor)
            || log.fingerprint(file).equals(source.fingerprint()))) {
      publication.anchor = file;
    } else if (isCommit || !hasId(log, listing, source.definition().metadata().id())) {
      return OTHER_TABLE;
    } else {
      publication.anchor = file;
    }
    return new LogPosition(listing.latest() == version ? null : listing, true);
  }

  static boolean isUnchanged(FileInfo file, @Nullable FileInfo known) {
    return known != null
        && file.location().equals(known.location())
        && file.tag().equals(known.tag());
  }

  private static @Nullable LogListing probe(TableSource table, long version) {
    Function<Long, Optional<FileInfo>> commit =
        each -> table.storage().stat(DeltaLog.commitLocation(table.location(), each));
    List<Long> next = LongStream.rangeClosed(version + 1, version + PROBES).boxed().toList();
    List<Optional<FileInfo>> later = Parallel.map(next, Parallel.CALLS, commit);
    long unbroken = later.stream().takeWhile(Optional::isPresent).count();
    if (later.stream().skip(Math.min(unbroken, PROBES - 1)).anyMatch(Optional::isPresent)) {
      // There may be more commits, or there is a gap.
      return null;
    }
    // Last, so that a log clean-up among these calls cannot hide a commit.
    return commit
        .apply(version)
        .map(
            published ->
                Stream.concat(Stream.of(published), later.stream().flatMap(Optional::stream))
                    .toList())
        .map(LogListing::new)
        .orElse(null);
  }

  /** Once the published commit is gone, only Delta's table id can tell. */
  private static boolean hasId(DeltaLog log, LogListing listing, String id) {
    long version = listing.earliestReadable().orElse(listing.latest());
    return log.readTable(listing, version).definition().metadata().id().equals(id);
  }
}
