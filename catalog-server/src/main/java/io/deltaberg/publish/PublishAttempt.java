package io.deltaberg.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.log.StatsSpool;
import io.deltaberg.delta.protocol.Features;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.publish.Decision.Course;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationEvent;
import io.deltaberg.publish.format.PublicationStore;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.publish.plan.HistoryCut;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.publish.plan.Planner;
import io.deltaberg.publish.plan.Replan;
import io.deltaberg.publish.plan.VersionSelector;
import io.deltaberg.publish.write.TableWriter;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One try at bringing the stored metadata up to the log: decide, plan, write, and publish. */
final class PublishAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(PublishAttempt.class);

  /** The footers of more files than this take seconds to read from an object store. */
  private static final int LONG_RUN_FILES = 10_000;

  private final TableSource table;
  private final DeltaLog log;
  private final PublicationStore.Stored stored;
  private final HeapReservation heap;
  private final Clock clock;
  private long target = Long.MAX_VALUE;

  /**
   * @param table under the settings in force, whether given or reused
   */
  PublishAttempt(
      TableSource table,
      DeltaLog log,
      PublicationStore.Stored stored,
      HeapReservation heap,
      Clock clock) {
    this.table = table;
    this.log = log;
    this.stored = stored;
    this.heap = heap;
    this.clock = clock;
  }

  /**
   * Empty if another replica published first, if the log was replaced while it was read, or if a
   * catalog has taken over the table.
   *
   * @param owed the newest version that an earlier attempt saw. It is enough to adopt that, and
   *     chasing a busy writer could lose every race
   * @param early see {@link LogPosition#find}
   */
  Optional<Publication> run(long owed, @Nullable LogListing early) {
    try {
      Publication latest = stored.latest();
      LogPosition position = latest == null ? null : LogPosition.find(table, log, latest, early);
      Decision decision =
          Decision.of(
              stored,
              position,
              TranslationSettings.of(table.settings()),
              latest == null ? null : appearedFile(table, latest).orElse(null),
              owed);
      if (latest == null || position == null || decision.course() == Course.NEW_TABLE) {
        return translate(decision, null, listHistory(table, log, null));
      }
      if (decision.course() == Course.UP_TO_DATE) {
        // Another warehouse, which reaches the table's catalog, may share our folder.
        Features.checkCatalog(
            latest.table().source().definition(), table.commits().catalogTableId());
        FileInfo commit = position.listing().fileOf(latest.deltaVersion()).orElse(null);
        return Optional.of(latest.with(latest.seen().withCommit(commit)));
      }
      return translate(
          decision,
          latest,
          decision.course() == Course.CATCH_UP
              ? position.listing()
              : listHistory(table, log, latest));
    } catch (UnservableException refusal) {
      // The refusal may be false: a log that is replaced while it is read can look broken, and so
      // can the folder of a table that a catalog has just taken over.
      if (!table.commits().hasBecomeManaged() && log.isUnchanged()) {
        throw refusal;
      }
      return Optional.empty();
    }
  }

  /** The version that this tried to publish. */
  long target() {
    return target;
  }

  /** A data file that was published unchecked because it was missing, and that is now there. */
  static Optional<String> appearedFile(TableSource table, Publication publication) {
    List<String> missing = publication.table().source().missingFiles();
    if (missing.isEmpty()) {
      return Optional.empty();
    }
    LogPaths paths = new LogPaths(table.location());
    return table
        .parallel()
        .map(
            missing,
            Parallel.CALLS,
            path -> table.storage().stat(paths.location(path)).map(found -> path))
        .stream()
        .flatMap(Optional::stream)
        .findFirst();
  }

  private Optional<Publication> translate(
      Decision first, @Nullable Publication previous, LogListing firstListing) {
    VersionSelector versions = new VersionSelector(log, table.settings().history());
    Decision decision = first;
    LogListing listing = firstListing;
    HistoryCut cut = HistoryCut.NONE;
    while (true) {
      boolean catchUp = decision.course() == Course.CATCH_UP;
      String rebuildReason;
      try (StatsSpool metrics = new StatsSpool(heap)) {
        List<LogDiff> changes =
            previous == null
                ? versions.first(listing, cut.version())
                : catchUp
                    ? versions.since(listing, previous.table(), cut.version())
                    : versions.again(listing, previous.table(), cut.version());
        if (changes.stream().mapToLong(change -> change.files().size()).sum() > LONG_RUN_FILES) {
          heap.expectLongRun();
        }
        Plan plan = new Planner(table, previous, metrics).plan(changes, !catchUp);
        return publish(
            plan, listing, events(decision, cut.orLater(versions.cut()).orLater(plan.cut()), plan));
      } catch (Replan replan) {
        cut = cut.orLater(replan.cut());
        if (!replan.rebuilds()) {
          continue;
        }
        rebuildReason = replan.cut().reason();
      } catch (DamagedFileException damaged) {
        if (!catchUp) {
          throw new StorageException(String.valueOf(damaged.getMessage()), damaged);
        }
        rebuildReason = Publisher.DAMAGED;
      }
      if (catchUp) {
        decision = new Decision(Course.REBUILD, rebuildReason);
        listing = listHistory(table, log, previous);
      }
    }
  }

  private Optional<Publication> publish(
      Plan plan, LogListing listing, List<PublicationEvent> events) {
    // Every input has been read by now, so the check need not wait for the writes.
    AtomicBoolean unchanged = new AtomicBoolean();
    TableWriter writer = new TableWriter(table, plan, heap);
    TableWriter.Draft draft =
        table
            .parallel()
            .alongside(
                () -> writer.write(uuid(plan), clock.millis()),
                () -> unchanged.set(log.isUnchanged()));
    if (!unchanged.get()) {
      writer.discard();
      return Optional.empty();
    }
    target = plan.last().version();
    Publication created =
        new PublicationStore(table)
            .create(stored.highest() + 1, draft.table().withEvents(events), writer::discard)
            .orElse(null);
    if (created == null) {
      return Optional.empty();
    }
    FileInfo commit = listing.fileOf(target).orElse(null);
    if (stored.highest() == 0
        && commit != null
        && table.storage().stat(commit.location()).isEmpty()
        && !log.exists()) {
      throw new NoDeltaTableException(table.location());
    }
    events.forEach(
        event ->
            LOG.info(
                "Published version {} of {} with a {}, because {}",
                event.deltaVersion(),
                table.name(),
                event.kind().text(),
                event.reason()));
    return Optional.of(
        created.with(
            created
                .seen()
                .withCommit(commit)
                .withManifests(draft.manifests())
                .withIndex(draft.index())));
  }

  /** What readers may notice of this publication. A table's very first one is no event. */
  private List<PublicationEvent> events(Decision decision, HistoryCut cut, Plan plan) {
    List<PublicationEvent> events = new ArrayList<>();
    long version = plan.last().version();
    if (decision.course() != Course.CATCH_UP && stored.highest() > 0) {
      PublicationEvent.Kind kind =
          decision.course() == Course.REBUILD
              ? PublicationEvent.Kind.REBUILD
              : PublicationEvent.Kind.NEW_TABLE;
      events.add(new PublicationEvent(clock.millis(), version, kind, decision.reason()));
    }
    if (cut.version() >= 0) {
      events.add(
          new PublicationEvent(
              clock.millis(),
              version,
              PublicationEvent.Kind.HISTORY_CUT,
              "no version before %d could be served: %s".formatted(cut.version(), cut.reason())));
    }
    return events;
  }

  static LogListing listHistory(TableSource table, DeltaLog log, @Nullable Publication previous) {
    LogListing listing =
        log.listReaching(
            previous == null
                ? log.lastCheckpointHint() - table.settings().history().backfill()
                : previous.table().snapshots().get(0).version());
    if (listing.isEmpty()) {
      if (!log.exists()) {
        throw new NoDeltaTableException(table.location());
      }
      throw new UnservableException(
          "its _delta_log holds no commit",
          "Wait for the writer's first commit, or delete the folder");
    }
    return listing;
  }

  /**
   * A first UUID is derived, so that it survives the loss of our folder. A table that takes
   * another's place must differ from it even if Delta's id does not.
   */
  private String uuid(Plan plan) {
    if (plan.previous() != null) {
      return plan.previous().table().uuid();
    }
    Publication replaced = stored.latest();
    String seed = table.location() + "\n" + plan.last().definition().metadata().id();
    if (replaced != null && replaced.table().location().equals(table.location())) {
      seed += "\n" + replaced.table().uuid();
    }
    return UUID.nameUUIDFromBytes(seed.getBytes(UTF_8)).toString();
  }
}
