package io.deltaberg.delta.log;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.concurrent.AsyncBatchConsumer;
import io.deltaberg.concurrent.HeapTurn;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.protocol.LogJson;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.Digests;
import io.deltaberg.table.UnservableException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * Reads one table's log. The changes that it returns are usable until it is closed.
 *
 * <p>The log is replayed here and not by Kernel, whose replay rejects blank lines and {@code void}
 * columns that Delta's own reader accepts, and drops typed statistics.
 */
public final class DeltaLog implements AutoCloseable {
  public static final String FOLDER_NAME = "_delta_log";

  private static final int FINGERPRINT_BYTES = 16 << 10;

  /** Writers put commitInfo first or last, and its place in a huge commit is not worth finding. */
  private static final int COMMIT_INFO_SEARCH = 100;

  /** Versions listed before the wanted one, in the hope of meeting a checkpoint. */
  private static final int CHECKPOINT_REACH = 200;

  private static final int COMMIT_BATCH = 256;

  private static final Set<String> ADOPTING = Set.of("RESTORE", "CLONE", "CONVERT");

  private final Storage storage;
  private final String folder;
  private final LogPaths paths;
  private final StatsSpool spool = new StatsSpool();
  private final HeapTurn turn;
  private final ActionReader actions;

  public DeltaLog(Storage storage, String table) {
    this(storage, table, HeapTurn.ofFirstLoad());
  }

  /**
   * @param turn ends when this is closed
   */
  public DeltaLog(Storage storage, String table, HeapTurn turn) {
    this.turn = turn;
    this.storage = storage;
    this.folder = folderOf(table);
    this.paths = new LogPaths(table);
    this.actions = new ActionReader(paths, spool);
  }

  public static String folderOf(String table) {
    return table + "/" + FOLDER_NAME;
  }

  /** Whether a location lies in some table's log. */
  public static boolean holds(String location) {
    return location.contains("/" + FOLDER_NAME + "/");
  }

  public static String commitLocation(String table, long version) {
    return folderOf(table) + "/" + padded(version) + ".json";
  }

  private static String padded(long version) {
    String digits = Long.toString(version);
    return "0".repeat(20 - digits.length()) + digits;
  }

  public boolean exists() {
    return storage.isFolder(folder);
  }

  /** The files of this version and later ones. */
  public LogListing listFrom(long version) {
    return new LogListing(storage.list(folder, version <= 0 ? null : padded(version)).files());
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
  public long lastCheckpointHint() {
    try {
      byte[] hint = storage.read(folder + "/_last_checkpoint", 0, 1 << 20);
      return LogJson.MAPPER.readTree(hint).path("version").asLong();
    } catch (MissingFileException | IOException unusable) {
      return 0;
    }
  }

  public String fingerprint(FileInfo file) {
    return fingerprint(file, storage.read(file.location(), 0, FINGERPRINT_BYTES));
  }

  private static String fingerprint(FileInfo file, byte[] head) {
    return file.size() + "-" + Digests.of(head);
  }

  /** Reads commits side by side, a batch at a time, and visits them in order. */
  public void readCommits(SortedMap<Long, FileInfo> commits, Consumer<LogDiff> visitor) {
    List<Map.Entry<Long, FileInfo>> all = List.copyOf(commits.entrySet());
    for (int start = 0; start < all.size(); start += COMMIT_BATCH) {
      Parallel.map(
              all.subList(start, Math.min(all.size(), start + COMMIT_BATCH)),
              Parallel.CALLS,
              commit -> readCommit(commit.getKey(), commit.getValue()))
          .forEach(visitor);
    }
  }

  private LogDiff readCommit(long version, FileInfo file) {
    LogDiff change = LogDiff.commit(version);
    scanCommit(
        file,
        change,
        action -> {
          actions.read(action, change);
          return true;
        });
    if (ADOPTING.contains(change.operation)) {
      change.markAdopted();
    }
    return change;
  }

  private void scanCommit(FileInfo file, LogDiff change, Predicate<JsonNode> visitor) {
    change.timestampMillis = file.modifiedMillis();
    try (InputStream in =
        new BufferedInputStream(storage.open(file.location(), 0, Storage.TO_END), 1 << 16)) {
      in.mark(FINGERPRINT_BYTES);
      change.fingerprint = fingerprint(file, in.readNBytes(FINGERPRINT_BYTES));
      in.reset();
      JsonActions.read(in, visitor);
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  /** The whole table at a version, while the commits after it are read and visited in order. */
  public LogDiff readHistory(LogListing listing, long version, Consumer<LogDiff> later) {
    SortedMap<Long, FileInfo> commits = listing.commits(version, listing.latest());
    turn.admit(commits.values());
    return Parallel.alongside(() -> readTable(listing, version), () -> readCommits(commits, later));
  }

  /**
   * The whole table at a version. A damaged checkpoint gives way to an older starting point. A
   * large table waits until few others are in memory.
   */
  public LogDiff readTable(LogListing listing, long version) {
    UnservableException failure = null;
    for (LogListing.Checkpoint checkpoint : listing.checkpointsFor(version)) {
      LogDiff table;
      try {
        table = readCheckpoint(checkpoint);
      } catch (UnservableException e) {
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
    SortedMap<Long, FileInfo> commits = listing.commits(table.version(), version);
    turn.admit(commits.values());
    readCommits(
        commits,
        commit -> {
          commit.timestampMillis = Math.max(commit.timestampMillis, table.timestampMillis + 1);
          table.absorb(commit);
        });
    return table;
  }

  /** A checkpoint says nothing about its own commit. */
  private void describe(LogDiff table, LogListing listing) {
    FileInfo file = listing.fileOf(table.version()).orElseThrow();
    if (!file.location().equals(commitLocation(paths.table(), table.version()))) {
      // The checkpoint may have been written after later commits, whose times must stay.
      table.timestampMillis =
          listing
              .fileOf(table.version() + 1)
              .map(next -> Math.min(file.modifiedMillis(), next.modifiedMillis() - 1))
              .orElse(file.modifiedMillis());
      table.fingerprint = fingerprint(file);
      return;
    }
    AtomicInteger seen = new AtomicInteger();
    scanCommit(
        file,
        table,
        action -> {
          if (action.has("commitInfo")) {
            actions.read(action, table);
            return false;
          }
          return seen.incrementAndGet() < COMMIT_INFO_SEARCH;
        });
    if (table.operation.equals("CONVERT")) {
      table.markAdopted();
    }
  }

  private LogDiff readCheckpoint(LogListing.Checkpoint checkpoint) {
    Queue<String> sidecars = new ConcurrentLinkedQueue<>();
    List<LogDiff> parts = readParts(checkpoint, checkpoint.parts(), sidecars::add);
    parts.addAll(
        readParts(
            checkpoint,
            Parallel.map(sidecars.stream().sorted().toList(), Parallel.CALLS, this::sidecar),
            nested -> {}));
    LogDiff table = parts.get(0);
    parts.subList(1, parts.size()).forEach(table::absorb);
    // A checkpoint that lacks the metadata or the protocol is damaged.
    TableDefinition unused = table.definition();
    return table;
  }

  private List<LogDiff> readParts(
      LogListing.Checkpoint checkpoint, List<FileInfo> files, Consumer<String> sidecars) {
    turn.admit(files);
    return Parallel.map(files, Parallel.CORES, file -> readPart(checkpoint, file, sidecars));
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
    Consumer<JsonNode> visitor =
        action -> {
          if (action.hasNonNull("sidecar")) {
            sidecars.accept(action.get("sidecar").path("path").asText());
          } else if (!action.hasNonNull("remove")) {
            actions.read(action, part);
          }
        };
    try {
      if (file.name().endsWith(".json")) {
        try (InputStream in = storage.open(file.location(), 0, Storage.TO_END)) {
          JsonActions.read(
              in,
              action -> {
                visitor.accept(action);
                return true;
              });
        }
      } else {
        try (ParquetFileReader reader = ParquetFiles.open(storage, file.location(), file.size());
            AsyncBatchConsumer<JsonNode> rows =
                new AsyncBatchConsumer<>(visitor, CheckpointRows::weight)) {
          CheckpointRows.read(reader, rows);
        }
      }
      return part;
    } catch (UnservableException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw unreadable(file, e);
    }
  }

  private static UnservableException unreadable(FileInfo file, Exception cause) {
    ParquetFiles.rethrowStorageFault(cause);
    String why =
        cause instanceof JsonProcessingException json && json.getLocation() != null
            ? "line %d is not valid JSON".formatted(json.getLocation().getLineNr())
            : String.valueOf(cause.getMessage()).lines().findFirst().orElse("it is damaged");
    return UnservableException.brokenLog(
        "%s cannot be read (%s)".formatted(file.name(), why), cause);
  }

  public HeapTurn turn() {
    return turn;
  }

  @Override
  public void close() {
    turn.close();
    spool.close();
  }
}
