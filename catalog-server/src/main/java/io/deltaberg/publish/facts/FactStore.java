package io.deltaberg.publish.facts;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.parquet.FileLayouts;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The segments of facts in one table's folder, as one translation reads and adds to them. Segments
 * are never changed, no publication names them, and any replica may add or delete one at any time:
 * the worst that can follow is that some footers are read again. Thread-safe.
 */
public final class FactStore {
  private static final Logger LOG = LoggerFactory.getLogger(FactStore.class);

  /** A segment is full when it reaches either of these. */
  static final int FULL_FILES = 8192;

  static final int FULL_BYTES = 2 << 20;

  /** The first segments of a check are small, so that a crash loses an eighth of it at most. */
  private static final int FIRST_FILES = 256;

  /** Far more than is ever written. */
  private static final long MAX_BYTES = 256 << 20;

  private static final int SEGMENTS_AT_ONCE = 16;

  /** A check goes on while this many segments are being stored. */
  private static final int SEGMENTS_IN_FLIGHT = 4;

  /** What a translation may do with stored facts. */
  public enum Access {
    READ_WRITE,
    READ_ONLY,
    NONE
  }

  private final Storage storage;
  private final Parallel parallel;
  private final OutputPaths own;
  private final Access access;
  private final FileLayouts layouts = new FileLayouts();
  private final AtomicBoolean failed = new AtomicBoolean();
  private final Semaphore inFlight = new Semaphore(SEGMENTS_IN_FLIGHT);
  private final Queue<CompletableFuture<Void>> storing = new ConcurrentLinkedQueue<>();
  private FactSegment pending = new FactSegment();
  private long added;

  public FactStore(TableSource table, Access access) {
    this.storage = table.storage();
    this.parallel = table.parallel();
    this.own = new OutputPaths(table.folder());
    this.access = access;
  }

  /** Shared by the facts that are read from here, and to be shared by those of new footers. */
  public FileLayouts layouts() {
    return layouts;
  }

  /**
   * Visits stored facts on several threads, beginning with the newest.
   *
   * @param maxBytes segments that would exceed this in all are left out
   * @param done is asked before each segment
   */
  public void search(long maxBytes, BooleanSupplier done, Consumer<StoredFacts> visitor) {
    Set<String> tried = new HashSet<>();
    AtomicBoolean again = new AtomicBoolean(access != Access.NONE);
    long left = maxBytes;
    // A segment that vanishes has been merged into one that the listing did not have yet.
    for (int listings = 0; listings < 2 && again.getAndSet(false); listings++) {
      List<FileInfo> chosen = new ArrayList<>();
      for (FileInfo segment : list()) {
        if (segment.size() <= left && tried.add(segment.location())) {
          chosen.add(segment);
          left -= segment.size();
        }
      }
      parallel.forEach(
          chosen,
          SEGMENTS_AT_ONCE,
          segment -> {
            if (!done.getAsBoolean()) {
              byte[] bytes = fetch(segment);
              again.compareAndSet(false, bytes.length == 0);
              FactSegment.read(bytes, layouts, visitor);
            }
          });
    }
  }

  /** Newest first. */
  List<FileInfo> list() {
    return storage.list(own.factsFolder(), null).files().stream()
        .sorted(Comparator.comparingLong(FileInfo::modifiedMillis).reversed())
        .toList();
  }

  /** Empty if the segment is gone. */
  byte[] fetch(FileInfo segment) {
    try {
      return storage.read(segment.location(), 0, MAX_BYTES);
    } catch (MissingFileException gone) {
      return new byte[0];
    }
  }

  /** Stores a segment whenever one is full. The rest waits for {@link #flush}. */
  public void add(StoredFacts facts) {
    if (access != Access.READ_WRITE) {
      return;
    }
    FactSegment full;
    synchronized (this) {
      pending.add(facts);
      long enough = Math.min(FULL_FILES, Math.max(FIRST_FILES, ++added / 8));
      if (pending.files() < enough && pending.size() < FULL_BYTES) {
        return;
      }
      full = takePending();
    }
    inFlight.acquireUninterruptibly();
    storing.add(
        parallel
            .start(() -> writeIfPossible(full))
            .whenComplete((done, failure) -> inFlight.release()));
  }

  /** Stores the rest, and waits for the segments that are on their way. */
  public void flush() {
    try {
      writeIfPossible(takePending());
    } finally {
      Parallel.await(storing);
    }
  }

  private synchronized FactSegment takePending() {
    FactSegment taken = pending;
    pending = new FactSegment();
    return taken;
  }

  /** Facts only save work, so a failure to store them must not hide a refusal or fail a load. */
  private void writeIfPossible(FactSegment segment) {
    try {
      write(segment);
    } catch (StorageException e) {
      if (!failed.getAndSet(true)) {
        LOG.warn("Cannot store facts in {}: {}", own.factsFolder(), e.getMessage());
      }
    }
  }

  void write(FactSegment segment) {
    if (segment.files() > 0) {
      storage.put(own.newFactSegment(segment.files()), Content.of(segment.finish()));
    }
  }

  /** For when the facts have proved to be stale. */
  public void deleteAll() {
    delete(list());
  }

  void delete(List<FileInfo> segments) {
    parallel.forEach(segments, Parallel.CALLS, segment -> storage.delete(segment.location()));
  }
}
