package io.deltaberg.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.CommitSource;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Storage;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The log files that one translation reads. It reserves heap for their actions, and can tell
 * afterwards whether they all belonged to one state of the log. Thread-safe.
 */
final class LogReads {
  /** Heap for one file action through a whole translation, apart from its path and statistics. */
  private static final int ACTION_BYTES = 280;

  private static final int USUAL_PATH_LENGTH = 90;

  /** Up to this size, a file's actions are guessed from its size and not counted. */
  private static final int SMALL_FILE = 256 << 10;

  private static final int SHORTEST_LINE = 300;

  /** More files than this are checked with a listing. */
  private static final int MAX_STATS = 8;

  private final Storage storage;
  private final Parallel parallel;
  private final HeapReservation heap;
  private final Set<FileInfo> files = ConcurrentHashMap.newKeySet();
  private final AtomicLong expected = new AtomicLong();
  private final AtomicLong used = new AtomicLong();

  LogReads(Storage storage, Parallel parallel, HeapReservation heap) {
    this.storage = storage;
    this.parallel = parallel;
    this.heap = heap;
  }

  /** Begins a read whose result takes the place of the last one's. */
  void restart() {
    expected.set(0);
    heap.use(-used.getAndSet(0));
  }

  /** Notes a file of which little is read. */
  void note(FileInfo file) {
    files.add(file);
  }

  /** Notes files that are about to be read whole, and reserves heap for their actions. */
  void expect(Collection<FileInfo> next) {
    files.addAll(next);
    List<FileInfo> large = next.stream().filter(file -> file.size() > SMALL_FILE).toList();
    List<LogFiles.Estimate> estimates =
        parallel.map(large, Parallel.MIXED, file -> LogFiles.estimate(storage, file));
    long actions =
        next.stream().filter(file -> file.size() <= SMALL_FILE).mapToLong(FileInfo::size).sum()
                / SHORTEST_LINE
            + estimates.stream().mapToLong(LogFiles.Estimate::actions).sum();
    long buffers =
        estimates.stream()
            .map(LogFiles.Estimate::bufferBytes)
            .sorted(Comparator.reverseOrder())
            .limit(Parallel.CORES)
            .reduce(0L, Long::sum);
    heap.expect(expected.addAndGet(actions * (ACTION_BYTES + USUAL_PATH_LENGTH)) + buffers);
  }

  /** Counts the heap that an action will take, if it is about a file. */
  void count(JsonNode action) {
    JsonNode path = action.path(action.hasNonNull("add") ? "add" : "remove").path("path");
    if (path.isTextual()) {
      use(ACTION_BYTES + path.asText().length());
    }
  }

  /** Takes back the heap of actions that later ones have cancelled. */
  void discount(int actions) {
    use(-(long) actions * (ACTION_BYTES + USUAL_PATH_LENGTH));
  }

  void use(long bytes) {
    used.addAndGet(bytes);
    heap.use(bytes);
  }

  /**
   * Whether every file is still as it was listed. If one is not, the log was replaced, restored or
   * cleaned while it was read, and the result may be a mixture that never existed.
   */
  boolean areUnchanged(CommitSource commits) {
    Set<FileInfo> doubtful = new HashSet<>(files);
    if (doubtful.size() > MAX_STATS) {
      long first =
          doubtful.stream()
              .flatMapToLong(file -> LogListing.versionOf(file).stream())
              .min()
              .orElse(0);
      commits.listFrom(first).commits(-1, Long.MAX_VALUE).values().forEach(doubtful::remove);
    }
    return !parallel
        .map(
            List.copyOf(doubtful),
            Parallel.CALLS,
            file -> storage.stat(file.location()).filter(file::isSameFile).isPresent())
        .contains(false);
  }
}
