package io.deltaberg.delta.log;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.CommitSource;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.Features;
import io.deltaberg.delta.protocol.LogJson;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.Spelling;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.Digests;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one table's log. The changes that it returns are usable until it is closed.
 *
 * <p>The log is replayed here and not by Kernel, because translation needs each commit's changes
 * together with their statistics, in bounded memory and over our own storage. Kernel's public
 * interface offers none of that. Tests compare the two replays.
 */
public final class DeltaLog implements AutoCloseable {
  private static final int FINGERPRINT_BYTES = 16 << 10;

  /** Writers put commitInfo first or last, and its place in a huge commit is not worth finding. */
  private static final int COMMIT_INFO_SEARCH = 100;

  /** Versions listed before the wanted one, in the hope of meeting a checkpoint. */
  private static final int CHECKPOINT_REACH = 200;

  private static final int COMMIT_BATCH = 256;

  private static final Logger LOG = LoggerFactory.getLogger(DeltaLog.class);

  private final Storage storage;
  private final Parallel parallel;
  private final String folder;
  private final LogPaths paths;
  private final CommitSource commits;
  private final Optional<String> catalogTableId;
  private final StatsSpool spool;
  private final LogReads reads;
  private final ActionReader actions;
  private final ReadAhead ahead;
  private final Supplier<Long> checkpointHint = Suppliers.memoize(this::readCheckpointHint);

  /** The log in a table's folder, with no limit on the heap. */
  public DeltaLog(Storage storage, Parallel parallel, String table) {
    this(
        storage,
        parallel,
        table,
        new LogFolder(storage, parallel, table, InstantSource.system()),
        HeapReservation.UNLIMITED);
  }

  public DeltaLog(TableSource table, HeapReservation heap) {
    this(table.storage(), table.parallel(), table.location(), table.commits(), heap);
  }

  private DeltaLog(
      Storage storage,
      Parallel parallel,
      String table,
      CommitSource commits,
      HeapReservation heap) {
    this.parallel = parallel;
    this.storage = storage;
    this.folder = LogFolder.of(table);
    this.paths = new LogPaths(table);
    this.commits = commits;
    this.catalogTableId = commits.catalogTableId();
    this.spool = new StatsSpool(heap);
    this.reads = new LogReads(storage, parallel, heap);
    this.actions = new ActionReader(paths, spool);
    this.ahead = new ReadAhead(storage, parallel, table);
  }

  /** Whether all that was read is still there as it was, and so belongs to one state of the log. */
  public boolean isUnchanged() {
    // Once a catalog has taken over the table, what its folder said before does not count.
    return catalogTableId.equals(commits.catalogTableId()) && reads.areUnchanged(commits);
  }

  /** Fetches a commit that has been seen, while the caller finds out whether it is needed. */
  public void readAhead(long version, FileInfo commit) {
    ahead.fetch(version, commit);
  }

  public boolean exists() {
    return storage.isFolder(folder);
  }

  /** The files of this version and later ones. */
  public LogListing listFrom(long version) {
    return commits.listFrom(version);
  }

  /** Enough of the log to reconstruct a version and all later ones, if the log has that. */
  public LogListing listReaching(long version) {
    if (version > CHECKPOINT_REACH) {
      LogListing recent = listFrom(version - CHECKPOINT_REACH);
      if (!recent.isEmpty() && recent.earliestReadable().orElse(Long.MAX_VALUE) <= version) {
        return recent;
      }
    }
    return listFrom(0);
  }

  /** A recent version, or 0. It only spares listing a long log, so any fault in it is harmless. */
  @CanIgnoreReturnValue
  public long lastCheckpointHint() {
    return checkpointHint.get();
  }

  private long readCheckpointHint() {
    try {
      byte[] hint = storage.read(folder + "/" + LogFolder.LAST_CHECKPOINT, 0, 1 << 20);
      return LogJson.MAPPER.readTree(hint).path("version").asLong();
    } catch (MissingFileException | IOException unusable) {
      return 0;
    }
  }

  /** How a file compares with the one that a fingerprint was taken of. */
  public enum Likeness {
    SAME,
    /** It begins with the other, which was read while its writer was still filling it. */
    EXTENDED,
    DIFFERENT
  }

  public Likeness compare(FileInfo file, String fingerprint) {
    byte[] head = head(file);
    if (fingerprint(file.size(), head).equals(fingerprint)) {
      return Likeness.SAME;
    }
    Long size = Longs.tryParse(fingerprint.split("-", 2)[0]);
    return size != null
            && size < file.size()
            && fingerprint(size, Arrays.copyOf(head, (int) Math.min(size, head.length)))
                .equals(fingerprint)
        ? Likeness.EXTENDED
        : Likeness.DIFFERENT;
  }

  /** Makes {@link #isUnchanged} cover a file that a translation builds on without reading it. */
  public void relyOn(FileInfo file) {
    reads.note(file);
  }

  private byte[] head(FileInfo file) {
    reads.note(file);
    return storage.read(file.location(), 0, FINGERPRINT_BYTES);
  }

  private static String fingerprint(long size, byte[] head) {
    return size + "-" + Digests.of(head);
  }

  /** The whole table at a version. */
  public LogDiff readTable(LogListing listing, long version) {
    return read(listing, version, () -> FileIdentity.resolve(List.of(replay(listing, version))))
        .get(0);
  }

  /**
   * The whole table at a version, and then the changes that lead to each wanted version and to the
   * latest.
   *
   * @param afterMillis a time that the first version's file time is made to follow
   */
  public List<LogDiff> readHistory(
      LogListing listing, long base, LongPredicate wanted, long afterMillis) {
    return read(
        listing,
        listing.latest(),
        () -> {
          SortedMap<Long, FileInfo> later = listing.commits(base, listing.latest());
          List<LogDiff> changes = new ArrayList<>();
          LogDiff table =
              parallel.alongside(
                  () -> replay(listing, base),
                  () -> readCommits(later, collector(wanted, changes)));
          changes.add(0, table);
          follow(changes, table.definition(), afterMillis);
          return FileIdentity.resolve(changes);
        });
  }

  /** What is known of a version that was read earlier. */
  public record Base(long version, TableDefinition definition, long millis, Spelling spelling) {}

  /**
   * The changes that lead from a base to each wanted version and to the latest. Empty if paths are
   * spelled in several ways: only the whole table then shows which file an action means.
   */
  public List<LogDiff> readChanges(LogListing listing, Base base, LongPredicate wanted) {
    return read(
        listing,
        listing.latest(),
        () -> {
          List<LogDiff> changes = new ArrayList<>();
          readCommits(
              listing.commits(base.version(), listing.latest()), collector(wanted, changes));
          follow(changes, base.definition(), base.millis());
          Spelling shared = FileIdentity.spelling(changes, base.spelling());
          return shared.isMixed() ? List.of() : FileIdentity.rekey(changes, shared);
        });
  }

  /** Runs a read that ends at a version, and fetches that version's checksum meanwhile. */
  private List<LogDiff> read(LogListing listing, long version, Supplier<List<LogDiff>> reading) {
    reads.restart();
    AtomicReference<VersionChecksum> checksum = new AtomicReference<>();
    List<LogDiff> changes;
    try {
      changes = parallel.alongside(reading, () -> ahead.checksum(version).ifPresent(checksum::set));
    } catch (UnservableException broken) {
      // A feature that we do not know can make a healthy log look broken.
      newestProtocol(listing).ifPresent(Features::checkKnown);
      throw broken;
    }
    VersionChecksum found = checksum.get();
    if (found != null && !changes.isEmpty()) {
      LogDiff last = changes.get(changes.size() - 1);
      last.checksum = found.mayDescribe(last.info) ? found : null;
    }
    return changes;
  }

  private Optional<DeltaProtocol> newestProtocol(LogListing listing) {
    return Lists.partition(listing.newestFirst(), Parallel.CALLS).stream()
        .flatMap(files -> parallel.map(files, Parallel.MIXED, this::protocolIn).stream())
        .flatMap(Optional::stream)
        .findFirst();
  }

  /** Looks only as far as the file can be read. */
  private Optional<DeltaProtocol> protocolIn(FileInfo file) {
    AtomicReference<DeltaProtocol> found = new AtomicReference<>();
    try {
      LogFiles.forEachAction(
          storage,
          parallel,
          file,
          reads::use,
          action -> ActionReader.protocol(action).ifPresent(found::set));
    } catch (UnservableException damaged) {
      LOG.debug("Looking for the protocol of {}", paths.table(), damaged);
    }
    return Optional.ofNullable(found.get());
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

  private static void follow(List<LogDiff> changes, TableDefinition before, long beforeMillis) {
    TableDefinition definition = before;
    long millis = beforeMillis;
    for (LogDiff change : changes) {
      change.follow(definition, millis);
      definition = change.definition();
      millis = change.timestampMillis();
    }
  }

  /** Reads commits side by side, a batch at a time, and visits them in order. */
  private void readCommits(SortedMap<Long, FileInfo> files, Consumer<LogDiff> visitor) {
    reads.expect(files.values());
    Lists.partition(List.copyOf(files.entrySet()), COMMIT_BATCH).stream()
        .map(
            batch ->
                parallel.map(
                    batch,
                    Parallel.CALLS,
                    commit -> readCommit(commit.getKey(), commit.getValue())))
        .forEach(batch -> batch.forEach(visitor));
  }

  private LogDiff readCommit(long version, FileInfo file) {
    LogDiff change = LogDiff.commit(version);
    scanCommit(
        file,
        change,
        action -> {
          reads.count(action);
          actions.read(action, change);
          return true;
        });
    if (change.info.logsInUtc()) {
      change.markLoggedInUtc();
    }
    return change;
  }

  private void scanCommit(FileInfo file, LogDiff change, Predicate<JsonNode> visitor) {
    reads.note(file);
    change.fileMillis = file.modifiedMillis();
    try (InputStream in = new BufferedInputStream(ahead.open(file), 1 << 16)) {
      in.mark(FINGERPRINT_BYTES);
      change.fingerprint = fingerprint(file.size(), in.readNBytes(FINGERPRINT_BYTES));
      in.reset();
      JsonActions.read(in, reads::use, visitor);
    } catch (IOException e) {
      throw LogFiles.unreadable(file, e);
    }
  }

  /** A damaged checkpoint gives way to an older starting point. */
  private LogDiff replay(LogListing listing, long version) {
    UnservableException failure = null;
    for (LogListing.Checkpoint checkpoint : listing.checkpointsFor(version)) {
      LogDiff table;
      try {
        table = readCheckpoint(checkpoint);
      } catch (UnservableException e) {
        LOG.warn(
            "Passing over the checkpoint of version {} of {}: {}",
            checkpoint.version(),
            paths.table(),
            e.reason().replaceAll("\\p{Cntrl}", "?"));
        failure = requireNonNullElse(failure, e);
        continue;
      }
      describe(table, listing);
      return replay(table, listing, version);
    }
    if (listing.firstUnbrokenCommit() > 0) {
      throw requireNonNullElse(
          failure,
          UnservableException.brokenLog(
              "commit %d is missing, and no checkpoint replaces it"
                  .formatted(listing.firstUnbrokenCommit() - 1)));
    }
    return replay(LogDiff.wholeTable(-1), listing, version);
  }

  private LogDiff replay(LogDiff table, LogListing listing, long version) {
    readCommits(
        listing.commits(table.version(), version),
        commit -> {
          int apart = table.files().size() + commit.files().size();
          table.absorb(commit);
          reads.discount(apart - table.files().size());
        });
    table.requireDefinition();
    return table;
  }

  /** A checkpoint says nothing about its own commit. */
  private void describe(LogDiff table, LogListing listing) {
    FileInfo file = listing.fileOf(table.version()).orElseThrow();
    if (!listing.hasCommit(table.version())) {
      // The checkpoint may have been written after later commits, whose times must stay.
      table.fileMillis =
          listing
              .fileOf(table.version() + 1)
              .map(next -> Math.min(file.modifiedMillis(), next.modifiedMillis() - 1))
              .orElse(file.modifiedMillis());
      table.fingerprint = fingerprint(file.size(), head(file));
      return;
    }
    AtomicInteger seen = new AtomicInteger();
    scanCommit(
        file,
        table,
        action -> {
          if (action.hasNonNull("commitInfo")) {
            table.info = CommitInfo.parse(action.get("commitInfo"));
            return false;
          }
          return seen.incrementAndGet() < COMMIT_INFO_SEARCH;
        });
  }

  private LogDiff readCheckpoint(LogListing.Checkpoint checkpoint) {
    Queue<String> sidecars = new ConcurrentLinkedQueue<>();
    List<LogDiff> parts = readParts(checkpoint, checkpoint.parts(), sidecars::add);
    parts.addAll(
        readParts(
            checkpoint,
            parallel.map(sidecars.stream().sorted().toList(), Parallel.CALLS, this::sidecar),
            nested -> {}));
    LogDiff table = parts.get(0);
    parts.subList(1, parts.size()).forEach(table::absorb);
    table.requireDefinition();
    return table;
  }

  private List<LogDiff> readParts(
      LogListing.Checkpoint checkpoint, List<FileInfo> files, Consumer<String> sidecars) {
    reads.expect(files);
    return parallel.map(files, Parallel.CORES, file -> readPart(checkpoint, file, sidecars));
  }

  private FileInfo sidecar(String encoded) {
    LogPaths sidecars = new LogPaths(folder + "/_sidecars");
    String location = sidecars.location(sidecars.decode(encoded));
    if (!Locations.isInside(location, folder)) {
      throw UnservableException.brokenLog("the sidecar %s lies outside it".formatted(encoded));
    }
    return storage
        .stat(location)
        .orElseThrow(
            () -> UnservableException.brokenLog("the sidecar %s is missing".formatted(encoded)));
  }

  private LogDiff readPart(
      LogListing.Checkpoint checkpoint, FileInfo file, Consumer<String> sidecars) {
    LogDiff part = LogDiff.wholeTable(checkpoint.version());
    LogFiles.forEachAction(
        storage,
        parallel,
        file,
        reads::use,
        action -> {
          if (action.path("sidecar").hasNonNull("path")) {
            sidecars.accept(action.get("sidecar").get("path").asText());
          } else if (action.hasNonNull("add") || !action.hasNonNull("remove")) {
            reads.count(action);
            actions.read(action, part);
          }
        });
    return part;
  }

  @Override
  public void close() {

    spool.close();
  }
}
