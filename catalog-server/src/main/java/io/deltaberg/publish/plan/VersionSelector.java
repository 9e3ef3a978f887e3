package io.deltaberg.publish.plan;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.table.UnservableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** Chooses the versions that get a snapshot, and reads the change that leads to each. */
public final class VersionSelector {
  /** Bytes of commits that a first load reads for the sake of history alone. */
  private static final long BACKFILL_BUDGET = 128 << 20;

  private final DeltaLog log;
  private final TableSettings.History limits;
  private HistoryCut cut = HistoryCut.NONE;

  public VersionSelector(DeltaLog log, TableSettings.History limits) {
    this.log = log;
    this.limits = limits;
  }

  /** Why versions that were wanted have been left out, if the log is broken before them. */
  public HistoryCut cut() {
    return cut;
  }

  /** For a table that has no publication. */
  public List<LogDiff> first(LogListing listing, long earliest) {
    long latest = listing.latest();
    long base = latest - (limits.merge() ? 0 : Math.min(limits.backfill(), limits.keep() - 1));
    long bytes = 0;
    for (Map.Entry<Long, FileInfo> commit :
        listing.commits(base, latest).descendingMap().entrySet()) {
      bytes += commit.getValue().size();
      if (bytes > BACKFILL_BUDGET) {
        base = commit.getKey();
        break;
      }
    }
    long start = Math.max(base, earliest);
    return fromBase(listing, version -> version >= start, List.of());
  }

  /** The snapshots of a publication again, as far as the log still has them, and then new ones. */
  public List<LogDiff> again(LogListing listing, PublishedMetadata previous, long earliest) {
    long published = previous.current().version();
    NavigableSet<Long> versions = new TreeSet<>();
    previous.snapshots().forEach(snapshot -> versions.add(snapshot.version()));
    LongStream.rangeClosed(firstNew(listing, published), listing.latest()).forEach(versions::add);
    while (versions.size() > limits.keep()) {
      versions.pollFirst();
    }
    return fromBase(
        listing,
        version -> version >= earliest && versions.contains(version),
        previous.snapshots());
  }

  /** What has happened since a publication. The first change bridges any versions skipped. */
  public List<LogDiff> since(LogListing listing, PublishedMetadata previous, long earliest) {
    SnapshotRecord published = previous.current();
    long from = published.version();
    long start = Math.max(firstNew(listing, from), earliest);
    LongPredicate wanted = version -> version >= start;
    if (listing.firstUnbrokenCommit() > from + 1) {
      return fromBase(listing, wanted, previous.snapshots());
    }
    List<LogDiff> changes;
    try {
      DeltaLog.Base base =
          new DeltaLog.Base(
              from,
              previous.source().definition(),
              published.timestampMillis(),
              published.spelling());
      changes = log.readChanges(listing, base, wanted);
    } catch (UnservableException broken) {
      LogListing withCheckpoints = log.listFrom(from);
      if (!withCheckpoints.hasCheckpointAfter(from)) {
        throw broken;
      }
      cut = new HistoryCut(withCheckpoints.latest(), broken.reason());
      return fromBase(withCheckpoints, version -> false, previous.snapshots());
    }
    if (!changes.isEmpty()) {
      return changes;
    }
    // Paths are spelled in several ways, and the manifests do not say how each live file is.
    changes =
        fromBase(
            log.listReaching(from), wanted.or(version -> version == from), previous.snapshots());
    return changes.get(0).version() == from ? changes.subList(1, changes.size()) : changes;
  }

  private long firstNew(LogListing listing, long published) {
    return Math.max(published + 1, listing.latest() - (limits.merge() ? 0 : limits.keep() - 1));
  }

  /**
   * The whole table at the first wanted version that the log can give, and then changes.
   *
   * @param published the snapshots whose times those of later versions must follow
   */
  private List<LogDiff> fromBase(
      LogListing listing, LongPredicate wanted, List<SnapshotRecord> published) {
    long latest = listing.latest();
    long base =
        LongStream.range(listing.earliestReadable().orElse(latest), latest)
            .filter(wanted)
            .findFirst()
            .orElse(latest);
    long afterMillis =
        published.stream()
            .filter(snapshot -> snapshot.version() < base)
            .mapToLong(SnapshotRecord::timestampMillis)
            .reduce(-1, (earlier, later) -> later);
    try {
      return log.readHistory(listing, base, wanted, afterMillis);
    } catch (UnservableException broken) {
      if (base == latest) {
        throw broken;
      }
      // What is wrong may lie before the newest checkpoint, where only history needs it.
      cut = new HistoryCut(latest, broken.reason());
      return fromBase(listing, version -> false, published);
    }
  }

  /** The same changes, with all up to a version merged into one. */
  static List<LogDiff> startingAt(long version, List<LogDiff> changes) {
    int merged = 1;
    while (merged < changes.size() && changes.get(merged - 1).version() < version) {
      merged++;
    }
    List<LogDiff> kept = new ArrayList<>(changes.subList(merged, changes.size()));
    kept.add(0, LogDiff.merge(changes.subList(0, merged)));
    return kept;
  }
}
