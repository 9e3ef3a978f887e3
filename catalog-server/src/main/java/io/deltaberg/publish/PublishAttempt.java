package io.deltaberg.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.log.LogListing;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationStore;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.publish.plan.HistoryBreak;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.publish.plan.Planner;
import io.deltaberg.publish.plan.VersionSelector;
import io.deltaberg.publish.write.TableWriter;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One try at bringing the stored metadata up to the log. */
final class PublishAttempt {
  private final TableSource table;
  private final DeltaLog log;
  private final PublicationStore.Stored stored;
  private final Clock clock;
  private long target = Long.MAX_VALUE;

  /**
   * @param table under the settings in force, whether given or reused
   */
  PublishAttempt(TableSource table, DeltaLog log, PublicationStore.Stored stored, Clock clock) {
    this.table = table;
    this.log = log;
    this.stored = stored;
    this.clock = clock;
  }

  /**
   * Empty if another replica published first.
   *
   * @param thorough whether to list the log where probing it would do
   * @param owed the newest version that an earlier attempt saw; it is enough to adopt that, and
   *     chasing a busy writer could lose every race
   */
  Optional<Publication> run(boolean thorough, long owed) {
    Publication previous = stored.latest();
    if (previous == null) {
      return translate(null, null);
    }
    LogPosition position = LogPosition.find(table, log, previous, thorough);
    if (!position.sameTable()) {
      return translate(null, null);
    }
    if (!stored.sound() || !TranslationSettings.of(table.settings()).accepts(previous.table())) {
      return translate(previous, null);
    }
    return position.listing() == null || previous.deltaVersion() >= owed
        ? Optional.of(previous)
        : translate(previous, position.listing());
  }

  /**
   * @param newCommits null to write all manifests anew
   */
  private Optional<Publication> translate(
      @Nullable Publication previous, @Nullable LogListing newCommits) {
    VersionSelector timeline = new VersionSelector(log, table.settings().history());
    Planner planner = new Planner(table, previous);
    boolean fresh = newCommits == null;
    LogListing listing = newCommits == null ? listHistory(table, log, previous) : newCommits;
    long floor = -1;
    while (true) {
      try {
        List<LogDiff> changes =
            previous == null
                ? timeline.first(listing, floor)
                : fresh
                    ? timeline.again(listing, previous.table(), floor)
                    : timeline.since(listing, previous.table(), floor);
        Plan plan = planner.plan(changes, fresh);
        target = plan.last().version();

        TableWriter.Draft draft =
            new TableWriter(table, plan, log.turn()).write(uuid(plan), clock.millis());
        Optional<Publication> created =
            new PublicationStore(table).create(stored.highest() + 1, draft.table());
        FileInfo anchor = listing.fileOf(plan.last().version()).orElse(null);
        created.ifPresent(
            publication -> {
              publication.anchor = anchor;
              publication.manifests = draft.manifests();
              publication.index = draft.index();
            });
        return created;
      } catch (HistoryBreak broken) {
        floor = Math.max(floor, broken.version);
        if (broken.recovery == HistoryBreak.Recovery.SKIP) {
          continue;
        }
      } catch (DamagedFileException damaged) {
        if (fresh) {
          throw new StorageException(String.valueOf(damaged.getMessage()), damaged);
        }
      }
      if (!fresh) {
        fresh = true;
        listing = listHistory(table, log, previous);
      }
    }
  }

  /** The version that this tried to publish. */
  long target() {
    return target;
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
