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
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.StructLike;

/** Makes the repaired copies that a plan needs, and keeps them within {@code max-copy-size}. */
final class RepairedCopyWriter {
  /** A copy holds a row group in memory. */
  private static final int AT_ONCE = Math.min(Parallel.CORES, 4);

  /** A table's copies can take hours, so it lets other tables go first between batches. */
  private static final int BATCH = 2 * AT_ONCE;

  /** Heap for rewriting a file, as a multiple of its size up to that of a usual row group. */
  private static final long HEAP_PER_BYTE = 2;

  private static final long ROW_GROUP_BYTES = 64 << 20;

  private final TableSource table;
  private final Plan plan;
  private final FileRemovals fates;
  private final OutputPaths own;
  private final LogPaths paths;
  private final FooterReader footers;

  /** Finding the copies that exist is no progress, and so no reason to let others go first. */
  private volatile boolean madeOne;

  RepairedCopyWriter(TableSource table, Plan plan, FileRemovals fates) {
    this.fates = fates;
    this.table = table;
    this.plan = plan;
    this.own = new OutputPaths(table.folder());
    this.paths = new LogPaths(table.location());
    this.footers = new FooterReader(table.storage(), new FileLayouts());
  }

  /** By the log's path. Copies that an earlier attempt or another replica made are reused. */
  Map<String, FileInfo> make(HeapReservation heap) {
    Map<String, FileInfo> copies = new ConcurrentHashMap<>();
    if (!plan.toCopy().isEmpty()) {
      List<AddedFile> all = List.copyOf(plan.toCopy().values());
      long largest = all.stream().mapToLong(each -> each.file().size()).max().orElse(0);
      heap.use(Math.min(AT_ONCE, all.size()) * HEAP_PER_BYTE * Math.min(largest, ROW_GROUP_BYTES));
      for (int start = 0; start < all.size(); start += BATCH) {
        if (madeOne) {
          heap.yieldIfOverdue();
        }
        table
            .parallel()
            .forEach(
                all.subList(start, Math.min(all.size(), start + BATCH)),
                AT_ONCE,
                sighting -> copies.put(sighting.file().path(), make(sighting)));
      }
    }
    return copies;
  }

  private FileInfo make(AddedFile sighting) {
    AddFile file = sighting.file();
    String source = paths.location(file.path());
    FooterSummary footer = requireNonNull(plan.footers().get(file.path()));
    long size = footer.size(file);
    Repair repair = footer.verdict().repair();
    long fate = fates.ofPath(file.path(), sighting.change().version());
    StructLike partition;
    try {
      partition = plan.footers().partition(sighting);
    } catch (UnservableException e) {
      throw Replan.unlessLive(fate, e);
    }
    String recipe = "%d %d %s".formatted(size, file.modifiedMillis(), repair.recipe(partition));
    String location = own.copy(file.path(), recipe);
    Storage storage = table.storage();
    FileInfo copy = storage.stat(location).orElse(null);
    if (copy != null && isWhole(copy, footer.rows(file))) {
      return copy;
    }
    madeOne = true;
    // Replicas must agree on one size, so only a damaged copy is ever replaced.
    if (copy != null) {
      storage.delete(location);
    }

    try {
      repair.apply(storage, source, size, partition, content -> storage.create(location, content));
    } catch (MalformedParquetException e) {
      throw Replan.unlessLive(
          fate,
          new UnservableException(
              "the data file %s cannot be repaired (%s)".formatted(source, e.getMessage()),
              "Rewrite it with a Delta writer",
              0,
              e));
    } catch (StorageException e) {
      // Stored facts outlive a file that has been vacuumed.
      if (storage.stat(source).isEmpty()) {
        throw Replan.unlessLive(fate, UnservableException.missingDataFile(source));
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
