package io.deltaberg.publish;

import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationState;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's log stands in relation to a publication.
 *
 * @param listing the log from the published version on
 */
record LogPosition(Relation relation, LogListing listing) {
  enum Relation {
    /** The log holds what was published, and perhaps later commits. */
    CONTINUES,
    /** The published commit was read before its writer had finished it. */
    COMMIT_COMPLETED,
    OTHER_LOCATION,
    ENDS_EARLIER,
    OTHER_COMMIT,
    OTHER_TABLE_ID
  }

  /**
   * @param early the commits from the publication's version on, if they have been looked up already
   */
  static LogPosition find(
      TableSource table, DeltaLog log, Publication publication, @Nullable LogListing early) {
    long version = publication.deltaVersion();
    if (!publication.table().location().equals(table.location())) {
      return new LogPosition(Relation.OTHER_LOCATION, new LogListing(List.of()));
    }
    LogListing listing = early != null ? early : table.commits().commitsFrom(version);
    if (listing.latest() < version) {
      // Another replica may have seen a commit that our listing lacked, as on a network disk,
      // whose client forgets a cached listing once it is asked for a file by name.
      table.storage().stat(LogFolder.commit(table.location(), version));
      listing = table.commits().listFrom(version);
    }
    if (listing.latest() < version && isOfSameManagedTable(table, publication)) {
      // A catalog never takes a ratified commit back, but one of its own replicas may lag.
      throw new StorageException(
          ("The catalog's latest version of %s is below %d, which it had ratified. If the catalog"
                  + " was restored from a backup, purge the table's Iceberg metadata")
              .formatted(table.name(), version),
          null);
    }
    return new LogPosition(
        listing.latest() < version ? Relation.ENDS_EARLIER : relate(log, listing, publication),
        listing);
  }

  private static boolean isOfSameManagedTable(TableSource table, Publication publication) {
    Optional<String> id = table.commits().catalogTableId();
    return id.isPresent()
        && id.equals(publication.table().source().definition().metadata().catalogTableId());
  }

  private static Relation relate(DeltaLog log, LogListing listing, Publication publication) {
    long version = publication.deltaVersion();
    PublicationState source = publication.table().source();
    FileInfo file = listing.fileOf(version).orElse(null);
    if (file != null) {
      log.relyOn(file);
      FileInfo known = publication.seen().commit();
      DeltaLog.Likeness likeness =
          known != null && file.isSameFile(known)
              ? DeltaLog.Likeness.SAME
              : log.compare(file, source.fingerprint());
      if (likeness == DeltaLog.Likeness.SAME) {
        return Relation.CONTINUES;
      }
      if (listing.hasCommit(version)) {
        return likeness == DeltaLog.Likeness.EXTENDED
            ? Relation.COMMIT_COMPLETED
            : Relation.OTHER_COMMIT;
      }
    }
    // Once the published commit is gone, only Delta's table id can tell.
    LogDiff earliest = log.readTable(listing, listing.earliestReadable().orElse(listing.latest()));
    return earliest.definition().metadata().id().equals(source.definition().metadata().id())
        ? Relation.CONTINUES
        : Relation.OTHER_TABLE_ID;
  }
}
