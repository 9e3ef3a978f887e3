package io.deltaberg.catalog;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.catalog.RefusalMemo.LogTail;
import io.deltaberg.catalog.TableStatus.State;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.JobDeferredException;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.directory.ResolvedTable;
import io.deltaberg.publish.Publisher;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table that has been asked for: the check of its cached publication, the jobs that renew it,
 * and what they last found. It outlives the table's entry in the cache. The scheduler runs one of
 * its jobs at a time.
 */
final class ServedTable {
  private static final Logger LOG = LoggerFactory.getLogger(ServedTable.class);

  private final ResolvedTable resolved;
  private final TableSource source;
  private final TableCache cache;
  private final WarehouseMeters meters;
  private volatile Set<String> leftOut = Set.of();
  private final Clock clock;
  private final MaintenanceSchedule maintenance;
  private final Object cacheKey;

  private volatile boolean published;
  private volatile @Nullable RefusalMemo memo;
  private volatile long checkedAt;

  // What the status shows. Guarded by this.
  private int waitingLoads;
  private @Nullable Long deltaVersion;
  private @Nullable Instant behindSince;
  private @Nullable TableRefusedException refusal;
  private @Nullable String fault;

  /**
   * @param published whether the store already holds a publication to resume from
   */
  ServedTable(
      ResolvedTable resolved,
      TableSource source,
      boolean published,
      TableCache cache,
      WarehouseMeters meters,
      Clock clock) {
    this.resolved = resolved;
    this.source = source;
    this.published = published;
    this.cache = cache;
    this.meters = meters;
    this.clock = clock;
    this.maintenance = new MaintenanceSchedule(source.settings().gracePeriod(), clock.millis());
    this.cacheKey = new Object();
  }

  /**
   * The same table after a reload that does not change how it is translated. It shares the earlier
   * one's entry in the cache.
   */
  ServedTable(
      ServedTable earlier, ResolvedTable resolved, TableSource source, WarehouseMeters meters) {
    this.resolved = resolved;
    this.source = source;
    this.published = earlier.published;
    this.cache = earlier.cache;
    this.meters = meters;
    this.clock = earlier.clock;
    Duration gracePeriod = source.settings().gracePeriod();
    // Were the schedule to start anew, frequent reloads would put clean-up off for ever.
    this.maintenance =
        gracePeriod.equals(earlier.source.settings().gracePeriod())
            ? earlier.maintenance
            : new MaintenanceSchedule(gracePeriod, clock.millis());
    this.cacheKey = earlier.cacheKey;
    this.checkedAt = earlier.checkedAt;
    this.leftOut = earlier.leftOut;
    this.deltaVersion = earlier.status().deltaVersion();
  }

  /** Each opening of a warehouse has meters of its own, so this tells which one made the table. */
  boolean reportsTo(WarehouseMeters owner) {
    return meters.equals(owner);
  }

  Object cacheKey() {
    return cacheKey;
  }

  MaintenanceSchedule maintenance() {
    return maintenance;
  }

  ResolvedTable resolved() {
    return resolved;
  }

  TableSource source() {
    return source;
  }

  boolean isPublished() {
    return published;
  }

  /** The cached publication, without a look at the log or a mark of use. */
  @Nullable LoadedTable cached() {
    return cache.peek(this);
  }

  /**
   * The cached publication if no commit has followed it, on the caller's thread and with no lock.
   *
   * @param maxStaleness how long ago that may have been checked
   * @throws TableRefusedException if a remembered refusal still holds
   */
  @Nullable LoadedTable current(Duration maxStaleness) {
    try {
      return checkCached(maxStaleness);
    } catch (NoDeltaTableException droppedFromItsCatalog) {
      // The job that follows will find the same, and retire the table.
      return null;
    }
  }

  private @Nullable LoadedTable checkCached(Duration maxStaleness) {
    long now = clock.millis();
    LoadedTable loaded = cache.use(this);
    if (loaded == null) {
      RefusalMemo remembered = memo;
      if (remembered != null && remembered.holds(source, now)) {
        checkedAt = now;
        throw remembered.refusal();
      }
      return null;
    }
    long age = now - loaded.currentAt();
    if (age >= 0 && age < maxStaleness.toMillis()) {
      return loaded;
    }
    if (maintenance.hasMissedRechecks(now)) {
      if (!Publisher.isCurrentAndLatest(source, loaded.publication())) {
        return null;
      }
      maintenance.noteLatest(now);
    } else if (!Publisher.isCurrent(source, loaded.publication())) {
      return null;
    }
    loaded.wasCurrentAt(now);
    checkedAt = now;
    return loaded;
  }

  /** A job that begins after this call. The table shows as behind until one has succeeded. */
  CompletableFuture<LoadedTable> translate(Scheduler.Queue queue, TableJob job) {
    synchronized (this) {
      waitingLoads++;
      behindSince = requireNonNullElse(behindSince, clock.instant());
    }
    return queue
        .submit(List.of(this, job), source.folder(), heap -> run(job, heap))
        .whenComplete((loaded, failure) -> noteEnded(failure));
  }

  private synchronized void noteEnded(@Nullable Throwable failure) {
    waitingLoads--;
    boolean settled = failure == null || Futures.cause(failure) instanceof TableRefusedException;
    if (settled) {
      behindSince = waitingLoads == 0 ? null : clock.instant();
    }
  }

  /** Runs a recheck or a clean-up, from a job that has this table. */
  void maintain(TableJob job, HeapReservation heap) {
    LoadedTable loaded = cached();
    if (job == TableJob.CLEAN_UP && published) {
      run(job, heap);
    } else if (job == TableJob.RECHECK && loaded != null) {
      record(
          job,
          loaded,
          () -> new Publisher(clock, heap).recheckCheaply(source, loaded.publication()));
    }
  }

  /** The status after a look at the log, if the table is cached. It translates nothing. */
  TableStatus checkedStatus() {
    LoadedTable loaded = cached();
    long now = clock.millis();
    if (loaded != null && !Publisher.isCurrent(source, loaded.publication())) {
      // It is not recorded as lag, because nobody has asked for the new commit yet.
      return status().behindSince(Instant.ofEpochMilli(now));
    }
    checkedAt = loaded == null ? checkedAt : now;
    return status();
  }

  synchronized TableStatus status() {
    State state;
    if (refusal != null) {
      state = State.REFUSED;
    } else if (behindSince != null) {
      state = State.BEHIND;
    } else {
      state = deltaVersion == null ? State.NOT_LOADED : State.CURRENT;
    }
    return new TableStatus(
        state,
        deltaVersion,
        checkedAt == 0 ? null : Instant.ofEpochMilli(checkedAt),
        state == State.BEHIND ? behindSince : null,
        waitingLoads > 0,
        refusal,
        fault);
  }

  @CanIgnoreReturnValue
  private LoadedTable run(TableJob job, HeapReservation heap) {
    Publisher publisher = new Publisher(clock, heap);
    LoadedTable before = cached();
    Publication cached = before == null ? null : before.publication();
    return record(
        job,
        before,
        () ->
            switch (job) {
              case FIRST_LOAD, CATCH_UP -> publisher.publish(source, cached);
              case RECHECK -> publisher.recheck(source, cached);
              case CLEAN_UP -> publisher.cleanUp(source, cached);
            });
  }

  /** Does the work, and puts its outcome in the cache, the status and the meters. */
  @CanIgnoreReturnValue
  private LoadedTable record(
      TableJob job, @Nullable LoadedTable before, Supplier<Publication> work) {
    long startedAt = clock.millis();
    LogTail log = null;
    try {
      // Reading the log's tail for every table would tax the healthy ones, so the memo starts with
      // the second refusal.
      log = status().refusal() == null ? null : LogTail.read(source);
      Publication publication = meters.time(job, work);
      maintenance.noteSuccess(job, source, publication, startedAt);
      return succeeded(publication, before, startedAt);
    } catch (JobDeferredException deferred) {
      throw deferred;
    } catch (TableRefusedException e) {
      maintenance.noteTrouble();
      refused(e, log, startedAt);
      throw e;
    } catch (NoDeltaTableException e) {
      cache.remove(this);
      throw e;
    } catch (RuntimeException | Error e) {
      maintenance.noteTrouble();
      failed(job, e);
      throw e;
    }
  }

  private LoadedTable succeeded(
      Publication publication, @Nullable LoadedTable before, long startedAt) {
    LoadedTable loaded;
    if (before != null && before.publication().isSameFile(publication)) {
      // A cheap recheck does not look at the log, so it says nothing about how current this is.
      loaded = before.with(publication);
    } else {
      loaded = new LoadedTable(source.location(), source.folder(), publication, resolved.comment());
      loaded.wasCurrentAt(startedAt);
    }
    memo = null;
    published = true;
    noteLeftOut(publication.table().source().leftOut());
    cache.put(this, loaded);
    synchronized (this) {
      deltaVersion = publication.deltaVersion();
      settle(null, startedAt);
    }
    return loaded;
  }

  /** Warns once of each column that {@code unservable-columns} excludes. */
  private void noteLeftOut(Map<String, String> causes) {
    causes.forEach(
        (column, cause) -> {
          if (!leftOut.contains(column)) {
            LOG.warn("{} is served without the column {}, which {}", source.name(), column, cause);
          }
        });
    leftOut = Set.copyOf(causes.keySet());
  }

  int leftOutColumns() {
    return leftOut.size();
  }

  private void refused(TableRefusedException e, @Nullable LogTail log, long startedAt) {
    // A recheck can refuse a table whose log has not moved, so the warm check would still pass.
    cache.remove(this);
    // A permission can come back at any moment, and the log would not show it.
    memo =
        log == null || e.getCause() instanceof StorageDeniedException
            ? null
            : RefusalMemo.after(memo, e, log, clock.millis());
    meters.countRefusal();
    synchronized (this) {
      if (refusal == null || !refusal.reason().equals(e.reason())) {
        LOG.warn("{}", e.getMessage());
      }
      settle(e, startedAt);
    }
  }

  private synchronized void settle(@Nullable TableRefusedException outcome, long startedAt) {
    refusal = outcome;
    fault = null;
    behindSince = waitingLoads == 0 ? null : behindSince;
    checkedAt = startedAt;
  }

  private synchronized void failed(TableJob job, Throwable e) {
    boolean expected = e instanceof StorageException;
    String message = expected ? e.getMessage() : "An internal error; the server's log has details";
    if (!Objects.equals(fault, message)) {
      LOG.atWarn()
          .setCause(expected ? null : e)
          .log("The {} of {} failed: {}", job.description(), source.name(), e.getMessage());
    }
    fault = message;
  }
}
