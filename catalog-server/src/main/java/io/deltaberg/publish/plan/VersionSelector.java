package io.deltaberg.publish.plan;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.log.LogListing;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.table.UnservableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Chooses the versions that get a snapshot, and reads the change that leads to each. */
public record VersionSelector(DeltaLog log, TableSettings.History limits) {
  /** Bytes of commits that a first load reads for the sake of history alone. */
  private static final long BACKFILL_BUDGET = 128 << 20;

  /** For a table that has no publication. */
  public List<LogDiff> first(LogListing listing, long floor) {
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
    long start = Math.max(base, floor);
    return fromBase(listing, version -> version >= start);
  }

  /** The snapshots of a publication again, as far as the log still has them, and then new ones. */
  public List<LogDiff> again(LogListing listing, PublishedMetadata previous, long floor) {
    long published = previous.current().version();
    NavigableSet<Long> versions = new TreeSet<>();
    previous.snapshots().forEach(snapshot -> versions.add(snapshot.version()));
    LongStream.rangeClosed(firstNew(listing, published), listing.latest()).forEach(versions::add);
    while (versions.size() > limits.keep()) {
      versions.pollFirst();
    }
    List<LogDiff> changes =
        fromBase(listing, version -> version >= floor && versions.contains(version));
    LogDiff first = changes.get(0);
    for (SnapshotRecord snapshot : previous.snapshots()) {
      if (snapshot.version() < first.version()) {
        first.follow(first.definition(), snapshot.timestampMillis());
      }
    }
    return follow(
        changes.subList(1, changes.size()), first.definition(), first.timestampMillis(), first);
  }

  /** What has happened since a publication. The first change bridges any versions skipped. */
  public List<LogDiff> since(LogListing listing, PublishedMetadata previous, long floor) {
    SnapshotRecord published = previous.current();
    long start = Math.max(firstNew(listing, published.version()), floor);
    List<LogDiff> changes = new ArrayList<>();
    if (listing.firstUnbrokenCommit() > published.version() + 1) {
      changes.addAll(fromBase(listing, version -> version >= start));
    } else {
      try {
        log.readCommits(
            listing.commits(published.version(), listing.latest()),
            collector(version -> version >= start, changes));
      } catch (UnservableException broken) {
        LogListing withCheckpoints = log.listFrom(published.version());
        if (!withCheckpoints.hasCheckpointAfter(published.version())) {
          throw broken;
        }
        changes = fromBase(withCheckpoints, version -> false);
      }
    }
    return follow(changes, previous.source().definition(), published.timestampMillis(), null);
  }

  private long firstNew(LogListing listing, long published) {
    return Math.max(published + 1, listing.latest() - (limits.merge() ? 0 : limits.keep() - 1));
  }

  /** The whole table at the first wanted version that the log can give, and then changes. */
  private List<LogDiff> fromBase(LogListing listing, LongPredicate wanted) {
    long latest = listing.latest();
    long base =
        LongStream.range(listing.earliestReadable().orElse(latest), latest)
            .filter(wanted)
            .findFirst()
            .orElse(latest);
    try {
      List<LogDiff> changes = new ArrayList<>();
      LogDiff table = log.readHistory(listing, base, collector(wanted, changes));
      return follow(changes, table.definition(), table.timestampMillis(), table);
    } catch (UnservableException broken) {
      if (base == latest) {
        throw broken;
      }
      // What is wrong may lie before the newest checkpoint, where only history needs it.
      return fromBase(listing, version -> false);
    }
  }

  /** A commit whose version is not wanted becomes part of the next change. */
  private static Consumer<LogDiff> collector(LongPredicate wanted, List<LogDiff> into) {
    return commit -> {
      LogDiff last = into.isEmpty() ? null : into.get(into.size() - 1);
      if (last != null && !wanted.test(last.version())) {
        last.absorb(commit);
      } else {
        into.add(commit);
      }
    };
  }

  private static List<LogDiff> follow(
      List<LogDiff> changes, TableDefinition before, long beforeMillis, @Nullable LogDiff first) {
    List<LogDiff> all = new ArrayList<>();
    if (first != null) {
      all.add(first);
    }
    TableDefinition definition = before;
    long millis = beforeMillis;
    for (LogDiff change : changes) {
      change.follow(definition, millis);
      definition = change.definition();
      millis = change.timestampMillis();
      all.add(change);
    }
    return all;
  }

  /** Merges all changes up to a version into one. */
  static List<LogDiff> startingAt(long version, List<LogDiff> changes) {
    List<LogDiff> kept = new ArrayList<>(changes.subList(0, 1));
    for (LogDiff change : changes.subList(1, changes.size())) {
      if (kept.get(0).version() < version) {
        kept.get(0).absorb(change);
      } else {
        kept.add(change);
      }
    }
    return kept;
  }
}
