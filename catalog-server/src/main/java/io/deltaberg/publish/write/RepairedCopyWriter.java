package io.deltaberg.publish.write;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.datafile.Repair;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.parquet.FileLayouts;
import io.deltaberg.parquet.FooterReader;
import io.deltaberg.parquet.MalformedParquetException;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.plan.AddedFile;
import io.deltaberg.publish.plan.FileRemovals;
import io.deltaberg.publish.plan.FooterSummary;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.publish.plan.Replan;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.apache.iceberg.StructLike;

/** Makes the repaired copies that a plan needs, if the warehouse's budget has room for them. */
final class RepairedCopyWriter {
  /** A copy holds a row group in memory. */
  private static final int AT_ONCE = Math.min(Parallel.CORES, 4);

  /** The copy of a file up to this size mostly waits on storage, so more of them overlap. */
  private static final long SMALL_BYTES = 1 << 20;

  private static final int SMALL_AT_ONCE = 16;

  /** Parquet's buffers for pages and dictionaries outweigh a small file itself. */
  private static final long HEAP_PER_SMALL_COPY = 4 * SMALL_BYTES;

  /** Heap for rewriting a file, as a multiple of its size up to that of a usual row group. */
  private static final long HEAP_PER_BYTE = 2;

  private static final long ROW_GROUP_BYTES = 64 << 20;

  /** More copies than this, or more bytes, take seconds to make. */
  private static final int LONG_RUN_COPIES = 64;

  private static final long LONG_RUN_BYTES = 16 << 20;

  private final TableSource table;
  private final Plan plan;
  private final FileRemovals removals;
  private final OutputPaths own;
  private final LogPaths paths;
  private final FooterReader footers;

  /**
   * A copy that the plan needs.
   *
   * @param removedAt the version that removes the data file, or {@link FileRemovals#NEVER}
   */
  private record Copy(
      AddFile file, FooterSummary footer, StructLike partition, long removedAt, String location) {
    long sourceSize() {
      return footer.size(file);
    }
  }

  RepairedCopyWriter(TableSource table, Plan plan, FileRemovals removals) {
    this.removals = removals;
    this.table = table;
    this.plan = plan;
    this.own = new OutputPaths(table.folder());
    this.paths = new LogPaths(table.location());
    this.footers = new FooterReader(table.storage(), new FileLayouts());
  }

  /** By the log's path. Copies that an earlier attempt or another replica made are reused. */
  Map<String, FileInfo> make(HeapReservation heap) {
    Map<String, FileInfo> copies = new ConcurrentHashMap<>();
    List<Copy> all = plan.toCopy().values().stream().map(this::locate).toList();
    table
        .parallel()
        .forEach(
            all,
            Parallel.CALLS,
            copy -> findWhole(copy).ifPresent(found -> copies.put(copy.file().path(), found)));
    List<Copy> missing =
        all.stream().filter(copy -> !copies.containsKey(copy.file().path())).toList();
    if (!missing.isEmpty()) {
      writeAll(missing, heap, copies);
    }
    return copies;
  }

  private Copy locate(AddedFile addition) {
    AddFile file = addition.file();
    FooterSummary footer = requireNonNull(plan.footers().get(file.path()));
    long removedAt = removals.ofPath(file.path(), addition.change().version());
    StructLike partition;
    try {
      partition = plan.footers().partition(addition);
    } catch (UnservableException e) {
      throw Replan.unlessLive(removedAt, e);
    }
    String repair = footer.verdict().repair().recipe(partition);
    String recipe = "%d %d %s".formatted(footer.size(file), file.modifiedMillis(), repair);
    return new Copy(file, footer, partition, removedAt, own.copy(file.path(), recipe));
  }

  /** Deletes a damaged copy. Replicas must agree on one size, so no other is ever replaced. */
  private Optional<FileInfo> findWhole(Copy copy) {
    Optional<FileInfo> found = table.storage().stat(copy.location());
    if (found.isPresent() && !isWhole(found.get(), copy.footer().rows(copy.file()))) {
      table.storage().delete(copy.location());
      return Optional.empty();
    }
    return found;
  }

  private void writeAll(List<Copy> missing, HeapReservation heap, Map<String, FileInfo> written) {
    long bytes = missing.stream().mapToLong(Copy::sourceSize).sum();
    if (missing.size() > LONG_RUN_COPIES || bytes > LONG_RUN_BYTES) {
      heap.expectLongRun();
    }
    int atOnce = reserveHeap(missing, heap);
    // A table's copies can take hours, so it lets other tables go first between batches.
    int batch = 2 * atOnce;
    reserve(missing, bytes);
    LongAdder used = new LongAdder();
    try {
      for (int start = 0; start < missing.size(); start += batch) {
        if (start > 0) {
          heap.yieldIfOverdue();
        }
        table
            .parallel()
            .forEach(
                missing.subList(start, Math.min(missing.size(), start + batch)),
                atOnce,
                copy -> {
                  FileInfo file = write(copy);
                  used.add(file.size());
                  written.put(copy.file().path(), file);
                });
      }
    } finally {
      table.copyBudget().add(table.folder(), used.sum() - bytes);
    }
  }

  /** Returns how many copies may be made at a time. */
  private static int reserveHeap(List<Copy> missing, HeapReservation heap) {
    long largest = missing.stream().mapToLong(Copy::sourceSize).max().orElseThrow();
    heap.use(
        Math.min(AT_ONCE, missing.size()) * HEAP_PER_BYTE * Math.min(largest, ROW_GROUP_BYTES));
    return largest <= SMALL_BYTES
            && missing.size() > AT_ONCE
            && heap.tryUseSpare(Math.min(SMALL_AT_ONCE, missing.size()) * HEAP_PER_SMALL_COPY)
        ? SMALL_AT_ONCE
        : AT_ONCE;
  }

  /** If there is no room, the older versions are given up before the table is. */
  private void reserve(List<Copy> missing, long bytes) {
    try {
      table.copyBudget().reserve(table.folder(), bytes);
    } catch (UnservableException noRoom) {
      LongStream versions =
          missing.stream().mapToLong(Copy::removedAt).filter(at -> at != FileRemovals.NEVER);
      throw Replan.unlessLive(versions.max().orElse(FileRemovals.NEVER), noRoom);
    }
  }

  private FileInfo write(Copy copy) {
    Storage storage = table.storage();
    String source = paths.location(copy.file().path());
    String location = copy.location();
    Repair repair = copy.footer().verdict().repair();
    try {
      repair.apply(
          storage,
          source,
          copy.sourceSize(),
          copy.partition(),
          content -> storage.create(location, content));
    } catch (MalformedParquetException e) {
      throw Replan.unlessLive(
          copy.removedAt(),
          new UnservableException(
              "the data file %s cannot be repaired (%s)".formatted(source, e.getMessage()),
              "Rewrite it with a Delta writer",
              0,
              e));
    } catch (StorageException e) {
      // Stored facts outlive a file that has been vacuumed.
      if (storage.stat(source).isEmpty()) {
        throw Replan.unlessLive(copy.removedAt(), UnservableException.missingDataFile(source));
      }
      throw e;
    }
    return storage.stat(location).orElseThrow(() -> new MissingFileException(location));
  }

  private boolean isWhole(FileInfo copy, long rows) {
    try {
      return footers.read(copy.location(), copy.size(), List.of()).rows() == rows;
    } catch (MalformedParquetException damaged) {
      return false;
    }
  }
}
