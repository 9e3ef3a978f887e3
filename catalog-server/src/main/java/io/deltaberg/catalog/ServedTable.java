package io.deltaberg.catalog;

import io.deltaberg.catalog.RefusalMemo.LogTail;
import io.deltaberg.catalog.TableStatus.State;
import io.deltaberg.catalog.WarehouseMeters.Work;
import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.Publisher;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * One table's translations, which run one at a time, and what they last found. It outlives the
 * table's entry in the cache.
 *
 * <p>A caller only ever joins a translation that has not begun. One that has may have read the log
 * before a commit that the caller is owed.
 */
final class ServedTable {
  private static final Logger LOG = LoggerFactory.getLogger(ServedTable.class);

  private final TableSource source;
  private final Workshop workshop;
  private final WarehouseMeters meters;
  private final MaintenanceSchedule upkeep;

  // Guarded by this.
  private boolean busy;
  private boolean translating;
  private @Nullable CompletableFuture<LoadedTable> next;
  private boolean nextIsThorough;
  private @Nullable Map<String, String> nextLogContext;
  private boolean published;
  private @Nullable Long deltaVersion;
  private @Nullable Instant behindSince;
  private @Nullable TableRefusedException refusal;
  private @Nullable String fault;

  private volatile @Nullable RefusalMemo memo;
  private volatile long checkedAt;

  /**
   * @param published whether the store already holds a publication to resume from
   */
  ServedTable(TableSource source, boolean published, Workshop workshop, WarehouseMeters meters) {
    this.source = source;
    this.published = published;
    this.workshop = workshop;
    this.meters = meters;
    this.upkeep =
        new MaintenanceSchedule(source.settings().gracePeriod(), workshop.clock().millis());
  }

  MaintenanceSchedule upkeep() {
    return upkeep;
  }

  TableSource source() {
    return source;
  }

  /** The cached publication, without a look at the log or a mark of use. */
  @Nullable LoadedTable cached() {
    return workshop.cache().policy().getIfPresentQuietly(this);
  }

  /**
   * The cached publication if no commit has followed it, on the caller's thread and with no lock.
   *
   * @param maxStaleness how long ago that may have been checked
   * @throws TableRefusedException if a remembered refusal still holds
   */
  @Nullable LoadedTable current(Duration maxStaleness) {
    long now = workshop.clock().millis();
    LoadedTable loaded = workshop.cache().getIfPresent(this);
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
    if (!workshop.publisher().isCurrent(source, loaded.publication())) {
      return null;
    }
    loaded.wasCurrentAt(now);
    checkedAt = now;
    return loaded;
  }

  /** A translation that begins after this call. */
  synchronized CompletableFuture<LoadedTable> translate() {
    if (next != null) {
      return next;
    }
    CompletableFuture<LoadedTable> result = new CompletableFuture<>();
    next = result;
    nextLogContext = MDC.getCopyOfContextMap();
    noteBehind();
    if (!busy) {
      startNext();
    }
    return result;
  }

  /** Like translate, but it also adopts other replicas' work and checks our files for damage. */
  synchronized CompletableFuture<LoadedTable> translateThoroughly() {
    nextIsThorough = true;
    return translate();
  }

  /** Notes it if a commit has followed the cached publication. */
  void check() {
    LoadedTable loaded = cached();
    if (loaded != null && current(Duration.ZERO) == null) {
      synchronized (this) {
        // A translation that ended meanwhile has left a newer answer.
        if (loaded.equals(cached())) {
          noteBehind();
        }
      }
    }
  }

  /** A recheck guards what is cached, and a clean-up what is stored. */
  synchronized boolean wantsUpkeep(Work work) {
    return work == Work.CLEAN_UP ? published : cached() != null;
  }

  /** Runs a recheck or clean-up on this thread, unless other work has the table. */
  boolean tryUpkeep(Work work) {
    synchronized (this) {
      if (busy) {
        return false;
      }
      busy = true;
    }
    try {
      LoadedTable loaded = cached();
      if (work != Work.RECHECK
          || loaded == null
          || !workshop.publisher().looksUndisturbed(source, loaded.publication())) {
        run(work);
      }
    } finally {
      release();
    }
    return true;
  }

  /** Runs a task in a lane, in a way that suits how long this table's work can take. */
  void execute(Lane lane, Runnable task) {
    if (source.settings().copy() == TableSettings.Copy.NEVER) {
      lane.execute(task);
    } else {
      lane.executeLong(task);
    }
  }

  private synchronized void noteBehind() {
    if (behindSince == null) {
      behindSince = workshop.clock().instant();
    }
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
        translating || next != null,
        refusal,
        fault);
  }

  private synchronized void startNext() {
    busy = true;
    Work work = published ? Work.CATCH_UP : Work.FIRST_LOAD;
    try {
      execute(published ? workshop.catchUps() : workshop.firstLoads(), () -> runNext(work));
    } catch (RejectedExecutionException closing) {
      Objects.requireNonNull(next).completeExceptionally(new TableBusyException(source.name()));
    }
  }

  private void runNext(Work planned) {
    CompletableFuture<LoadedTable> result;
    Work work;
    synchronized (this) {
      result = Objects.requireNonNull(next);
      work = nextIsThorough && published ? Work.RECHECK : planned;
      next = null;
      nextIsThorough = false;
      translating = true;
      // The translation's log lines carry the id of the request that asked for it first.
      MDC.setContextMap(nextLogContext);
    }
    try {
      LoadedTable loaded;
      try {
        loaded = run(work);
      } finally {
        MDC.clear();
        release();
      }
      result.complete(loaded);
    } catch (RuntimeException | Error e) {
      result.completeExceptionally(e);
    }
  }

  private synchronized void release() {
    busy = false;
    translating = false;
    if (next != null) {
      startNext();
    }
  }

  private LoadedTable run(Work work) {
    long startedAt = workshop.clock().millis();
    LoadedTable before = cached();
    LogTail log = null;
    try {
      // Reading the log's tail for every table would tax the healthy ones, so the memo starts with
      // the second refusal.
      log = status().refusal() == null ? null : LogTail.read(source);
      Publication publication = meters.timer(work).record(step(work, before));
      return succeeded(Objects.requireNonNull(publication), before, startedAt);
    } catch (TableRefusedException e) {
      refused(e, log, startedAt);
      throw e;
    } catch (NoDeltaTableException e) {
      workshop.cache().invalidate(this);
      throw e;
    } catch (RuntimeException | Error e) {
      failed(work, e);
      throw e;
    }
  }

  private Supplier<Publication> step(Work work, @Nullable LoadedTable before) {
    Publisher publisher = workshop.publisher();
    Publication cached = before == null ? null : before.publication();
    return switch (work) {
      case FIRST_LOAD, CATCH_UP -> () -> publisher.publish(source, cached);
      case RECHECK ->
          () ->
              cached == null ? publisher.publish(source, null) : publisher.recheck(source, cached);
      case CLEAN_UP -> () -> publisher.cleanUp(source, cached);
    };
  }

  private LoadedTable succeeded(
      Publication publication, @Nullable LoadedTable before, long startedAt) {
    // An unchanged publication keeps the replies that were built for it.
    LoadedTable loaded =
        before != null && isSame(before.publication(), publication)
            ? before.with(publication)
            : new LoadedTable(source, publication);
    loaded.wasCurrentAt(startedAt);
    memo = null;
    workshop.cache().put(this, loaded);
    synchronized (this) {
      published = true;
      deltaVersion = publication.deltaVersion();
      settle(null, startedAt);
    }
    return loaded;
  }

  private static boolean isSame(Publication one, Publication other) {
    return one.metadataLocation().equals(other.metadataLocation())
        && Arrays.equals(one.metadataJson(), other.metadataJson());
  }

  private void refused(TableRefusedException e, @Nullable LogTail log, long startedAt) {
    // A recheck can refuse a table whose log has not moved, so the warm check would still pass.
    workshop.cache().invalidate(this);
    memo = log == null ? null : RefusalMemo.after(memo, e, log, workshop.clock().millis());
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
    behindSince = next == null ? null : workshop.clock().instant();
    checkedAt = startedAt;
  }

  private synchronized void failed(Work work, Throwable e) {
    boolean expected = e instanceof StorageException;
    String message = expected ? e.getMessage() : "An internal error; the server's log has details";
    if (!Objects.equals(fault, message)) {
      LOG.atWarn()
          .setCause(expected ? null : e)
          .log("The {} of {} failed: {}", work.description(), source.name(), e.getMessage());
    }
    fault = message;
  }
}
