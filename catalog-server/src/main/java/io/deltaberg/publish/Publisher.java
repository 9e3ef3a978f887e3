package io.deltaberg.publish;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.NotEnoughHeapException;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.Exclusion;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.publish.cleanup.CleanUp;
import io.deltaberg.publish.cleanup.OutputIntegrity;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationState;
import io.deltaberg.publish.format.PublicationStore;
import io.deltaberg.publish.format.PublicationStore.Stored;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's Iceberg metadata in step with its Delta log. It holds no state of a table: each
 * call takes the last result and gives the next. Callers run one call at a time per table, except
 * for {@link #isCurrent}.
 *
 * <p>Methods throw {@link TableRefusedException}, {@link NoDeltaTableException}, or {@code
 * StorageException} when the store fails or a newer release owns the stored metadata.
 */
public final class Publisher {
  static final String DAMAGED = "a manifest, delete file or copy was missing or damaged";

  /** Races lost in a row, and logs that changed while they were read, before giving up. */
  private static final int MAX_ATTEMPTS = 10;

  private final Clock clock;
  private final HeapReservation heap;

  public Publisher(Clock clock, HeapReservation heap) {
    this.clock = clock;
    this.heap = heap;
  }

  /** Whether a publication can be served as it is. For most tables that takes two storage calls. */
  public static boolean isCurrent(TableSource table, Publication publication) {
    return isCurrent(
        table,
        publication,
        publication.seen().expiringSince() == null
            ? null
            : () -> !new PublicationStore(table).isSuperseded(publication));
  }

  private static boolean isCurrent(
      TableSource table, Publication publication, @Nullable BooleanSupplier isStored) {
    FileInfo commit = publication.seen().commit();
    if (commit == null) {
      return false;
    }
    PublicationState source = publication.table().source();
    boolean keptForADay = source.definition().metadata().keepsCommitsForADay();
    List<BooleanSupplier> checks = new ArrayList<>(3);
    checks.add(() -> table.commits().isLatest(publication.deltaVersion(), commit, keptForADay));
    if (!source.missingFiles().isEmpty()) {
      checks.add(() -> PublishAttempt.appearedFile(table, publication).isEmpty());
    }
    if (isStored != null) {
      checks.add(isStored);
    }
    return table.parallel().allHold(checks, Parallel.forLooks(Locations.isLocal(table.location())));
  }

  /** The same for a table that has had no rechecks, and may have missed other replicas' work. */
  public static boolean isCurrentAndLatest(TableSource table, Publication publication) {
    return isCurrent(table, publication, () -> new PublicationStore(table).isLatest(publication));
  }

  /**
   * Publishes every commit that finished before this call.
   *
   * @param cached the last result for this table, or null to resume from storage
   */
  public Publication publish(TableSource table, @Nullable Publication cached) {
    return refusing(table, () -> advance(table, cached, Check.LEAST, null));
  }

  /** Like publish, but first adopts other replicas' work and checks our own files for damage. */
  public Publication recheck(TableSource table, @Nullable Publication cached) {
    return refusing(table, () -> watchExpiry(table, advance(table, cached, Check.FILES, null)));
  }

  /**
   * The routine recheck of a table in use. Listings are what an object store charges most for, so
   * there it first looks at a few files, and goes no further if they are as they were.
   */
  public Publication recheckCheaply(TableSource table, Publication cached) {
    String list = cached.table().current().manifestList();
    boolean undisturbed =
        !Locations.isLocal(table.folder())
            && new PublicationStore(table).isLatest(cached)
            && table
                .storage()
                .stat(list)
                .filter(file -> file.size() == OutputPaths.manifestListLength(list))
                .isPresent();
    return undisturbed ? watchExpiry(table, cached) : recheck(table, cached);
  }

  /** Like recheck, and then expires snapshots and deletes the files that nothing needs. */
  public Publication cleanUp(TableSource table, @Nullable Publication cached) {
    Publication current;
    try {
      current =
          refusing(table, () -> watchExpiry(table, advance(table, cached, Check.METADATA, null)));
    } catch (TableRefusedException | NoDeltaTableException e) {
      new CleanUp(table, clock.millis()).deleteOrphanedCopies();
      throw e;
    }
    return refusing(
        table,
        () -> {
          try {
            CleanUp.Result cleaned =
                new CleanUp(inForce(table, current), clock.millis()).run(current);
            return cleaned.expired() > 0 && (cached == null || areReplicasWatching(table, current))
                ? expire(table, cleaned.publication(), cleaned.expired()).orElse(current)
                : cleaned.publication();
          } catch (DamagedFileException e) {
            return advance(table, current, Check.FILES, DAMAGED);
          }
        });
  }

  /** Publishes the current snapshot alone, and at once deletes all that only history needed. */
  public Publication forgetHistory(TableSource table) {
    return refusing(
        table,
        () -> {
          for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Publication current = advance(table, null, Check.FILES, null);
            Publication alone =
                expire(table, current, current.table().snapshots().size() - 1).orElse(null);
            if (alone != null) {
              new CleanUp(table, clock.millis()).runAtOnce(alone);
              return alone;
            }
          }
          throw contended(table, null);
        });
  }

  /** Writes nothing, and reports a refusal in place of throwing it. */
  public Inspection inspect(TableSource table) {
    return refusing(table, () -> Inspector.inspect(table, heap));
  }

  /** Reads every footer again, and rebuilds a publication that disagrees with the table. */
  public Verification verify(TableSource table) {
    return refusing(
        table,
        () -> {
          Publication current = advance(table, null, Check.FILES, null);
          Verifier verifier = new Verifier(inForce(table, current), current);
          Verification verification;
          try (DeltaLog log = new DeltaLog(table, heap)) {
            verification = verifier.run(log);
          }
          if (verifier.rebuildHelps()) {
            try {
              advance(table, current, Check.FILES, "verify found a fault in it");
            } catch (UnservableException alreadyAmongTheFaults) {
              // Running servers will miss this file, try to rebuild, and so refuse the table too.
              table.storage().delete(current.table().current().manifestList());
            }
          } else if (verifier.isOutdated()) {
            advance(
                table,
                current,
                Check.FILES,
                "verify found that its traits or left-out columns had changed");
          }
          return verification;
        });
  }

  /** How closely our own stored files are looked at. */
  private enum Check {
    /** No more than is needed to go on from them. */
    LEAST,
    /** The newest metadata file. The caller checks the files that it names. */
    METADATA,
    FILES
  }

  /**
   * @param knownDamage why {@code cached} must be rebuilt, unless another replica has replaced it
   */
  private Publication advance(
      TableSource table, @Nullable Publication cached, Check check, @Nullable String knownDamage) {
    StorageException passing = null;
    long owed = Long.MAX_VALUE;
    boolean wasUnpublished = false;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      try (DeltaLog log = new DeltaLog(table, heap)) {
        Start start =
            check == Check.LEAST && attempt == 0
                ? startLoad(table, log, cached)
                : new Start(stored(table, cached, check, attempt > 0), null);
        Stored stored = start.stored();
        Publication latest = stored.latest();
        wasUnpublished |= stored.highest() == 0;
        if (cached != null && latest != null) {
          if (knownDamage != null && latest.number() == cached.number()) {
            stored = stored.damaged(knownDamage);
          } else if (knownDamage == null && outlastsOtherSettings(table, cached, latest)) {
            return cached;
          }
        }
        PublishAttempt next = new PublishAttempt(inForce(table, latest), log, stored, heap, clock);
        Publication published = next.run(owed, start.commits()).orElse(null);
        if (published != null) {
          // A replica that starts late must learn of a coming expiry at once.
          return cached == null && check == Check.LEAST && stored.highest() > 0
              ? watchExpiry(table, published)
              : published;
        }
        owed = Math.min(owed, next.target());
      } catch (MissingFileException e) {
        passing = e;
      } catch (StorageDeniedException e) {
        // Stores deny a call now and then, as while a credential is renewed.
        if (passing instanceof StorageDeniedException) {
          throw e;
        }
        passing = e;
      } catch (NoDeltaTableException dropped) {
        if (wasUnpublished) {
          new CleanUp(table, clock.millis()).deleteEverything();
        }
        throw dropped;
      }
    }
    throw contended(table, passing);
  }

  /**
   * @param commits those from the latest publication's version on, if they have been looked up
   */
  private record Start(Stored stored, @Nullable LogListing commits) {}

  /** What the log will probably be asked for is fetched while our own folder is looked at. */
  private static Start startLoad(TableSource table, DeltaLog log, @Nullable Publication cached) {
    Supplier<Stored> stored = () -> stored(table, cached, Check.LEAST, false);
    if (cached == null) {
      return new Start(table.parallel().alongside(stored, log::lastCheckpointHint), null);
    }
    long version = cached.deltaVersion();
    FileInfo next = table.commits().seenAfter(version).orElse(null);
    if (next == null) {
      return new Start(stored.get(), null);
    }
    Parallel parallel = table.parallel();
    AtomicReference<LogListing> commits = new AtomicReference<>();
    Stored found =
        parallel.alongside(
            stored,
            () ->
                commits.set(
                    parallel.alongside(
                        () -> table.commits().commitsFrom(version),
                        () -> log.readAhead(version + 1, next))));
    // Another replica's publication may come from a later state of the log than the one just seen.
    Publication latest = found.latest();
    return new Start(found, latest != null && latest.isSameFile(cached) ? commits.get() : null);
  }

  /** Replicas with different settings would otherwise undo each other's work for ever. */
  private static boolean outlastsOtherSettings(
      TableSource table, Publication cached, Publication latest) {
    return !TranslationSettings.of(inForce(table, latest).settings()).accepts(latest.table())
        && TranslationSettings.of(table.settings()).accepts(cached.table())
        && isCurrent(table, cached.with(cached.seen().withExpiringSince(null)))
        && OutputIntegrity.ifIntact(table, cached).isPresent();
  }

  private static Stored stored(
      TableSource table, @Nullable Publication cached, Check check, boolean isRetry) {
    PublicationStore store = new PublicationStore(table);
    if (cached != null && check == Check.LEAST && !isRetry && store.isLatest(cached)) {
      return new Stored(cached.number(), cached, null);
    }
    Stored stored = store.load(cached);
    Publication latest = stored.latest();
    if (latest == null || stored.damage() != null) {
      return stored;
    }
    if (cached != null && latest.number() != cached.number()) {
      // Most of its manifests are those that we already know.
      latest = latest.with(latest.seen().withIndex(cached.seen().index()));
    }
    // What a running replica has just published is whole, and listing our folder is not cheap.
    boolean trusted =
        check == Check.METADATA || (check == Check.LEAST && (cached != null || isRetry));
    return (trusted ? Optional.of(latest) : OutputIntegrity.ifIntact(table, latest))
        .map(intact -> new Stored(stored.highest(), intact, null))
        .orElseGet(() -> stored.damaged(DAMAGED));
  }

  /** The table under the settings that apply: its own, or those of the stored publication. */
  static TableSource inForce(TableSource table, @Nullable Publication stored) {
    if (!table.reuseSettings()
        || stored == null
        || !stored.table().location().equals(table.location())) {
      return table;
    }
    PublicationState source = stored.table().source();
    TranslationSettings settings = source.settings();
    return table.withSettings(
        new TableSettings(
            settings.excludeColumns().stream().map(Exclusion::of).toList(),
            settings.formatVersion(),
            settings.copy(),
            source.maxCopySize(),
            // A zone on the command line wins over the stored one.
            table.settings().partitionTimeZone() != null || settings.partitionTimeZone() == null
                ? table.settings().partitionTimeZone()
                : settings.zone(),
            table.settings().maxStaleness(),
            source.history(),
            Duration.ofSeconds(source.graceSeconds()),
            settings.unservableColumns(),
            table.settings().acceptMisreads()),
        false);
  }

  /**
   * Expiry publishes a version for the second time, which the log does not show. So each replica
   * notes when it may come, and from then on looks for a newer metadata file at each load.
   */
  private Publication watchExpiry(TableSource table, Publication publication) {
    return publication.seen().expiringSince() == null
            && CleanUp.mayExpire(inForce(table, publication), publication)
        ? publication.with(publication.seen().withExpiringSince(clock.millis()))
        : publication;
  }

  private boolean areReplicasWatching(TableSource table, Publication publication) {
    Long since = publication.seen().expiringSince();
    // Under a short grace period, clean-ups come more often than rechecks and do their work.
    long recheck = UpkeepIntervals.of(table, publication, 0, clock.millis()).recheck();
    long notice = Math.min(2 * recheck, table.settings().gracePeriod().toMillis() / 2);
    return since != null && clock.millis() - since >= notice;
  }

  private Optional<Publication> expire(TableSource table, Publication current, int snapshots) {
    return new PublicationStore(table)
        .create(
            current.number() + 1, current.table().expireBefore(snapshots, clock.millis()), () -> {})
        .map(
            created ->
                created.with(
                    current
                        .seen()
                        .withStoredTag(created.seen().storedTag())
                        .withIntactDigest("")
                        .withExpiringSince(null)));
  }

  private static StorageException contended(TableSource table, @Nullable Throwable cause) {
    return new StorageException(
        "The files of %s kept changing while they were read".formatted(table.name()), cause);
  }

  private static <T> T refusing(TableSource table, Supplier<T> work) {
    try {
      return work.get();
    } catch (UnservableException e) {
      throw refusal(table, e);
    } catch (NotEnoughHeapException e) {
      long megabytes = (e.heapNeeded() >> 26) * 64 + 64;
      throw new TableRefusedException(
          table.name(),
          "translating it needs a heap of about %d MB, which is more than this process has"
              .formatted(megabytes),
          "Start deltaberg with JAVA_OPTS=-Xmx%dm or more, or compact the table with OPTIMIZE"
              .formatted(megabytes),
          0,
          e);
    } catch (StorageDeniedException e) {
      throw new TableRefusedException(
          table.name(),
          "the server lacks a permission (%s)".formatted(e.getMessage()),
          ("Let it read the table and write to %s, or keep Iceberg metadata elsewhere with"
                  + " --metadata-root or the setting metadata-root")
              .formatted(table.folder()),
          0,
          e);
    }
  }

  static TableRefusedException refusal(TableSource table, UnservableException cause) {
    return new TableRefusedException(
        table.name(), cause.reason(), cause.remedy(), cause.copyBytes(), cause);
  }
}
