package io.deltaberg.publish;

import io.deltaberg.concurrent.HeapTurn;
import io.deltaberg.config.Exclusion;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.publish.cleanup.CleanUp;
import io.deltaberg.publish.cleanup.OutputIntegrity;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationState;
import io.deltaberg.publish.format.PublicationStore;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's Iceberg metadata in step with its Delta log. It caches no table; callers run one
 * call at a time per table, except for {@link #isCurrent}.
 *
 * <p>Methods throw {@link TableRefusedException}, {@link NoDeltaTableException}, or {@code
 * StorageException} when the store fails or a newer release owns the stored metadata.
 */
public final class Publisher {
  /** Races lost in a row, and logs that changed while they were read, before giving up. */
  private static final int MAX_ATTEMPTS = 10;

  private final Clock clock;

  public Publisher(Clock clock) {
    this.clock = clock;
  }

  /** Whether no commit has followed a publication, in at most two storage calls. */
  public boolean isCurrent(TableSource table, Publication publication) {
    FileInfo anchor = publication.anchor;
    // In this order, a log clean-up between the two calls cannot hide a commit.
    return anchor != null
        && table.storage().stat(publication.nextCommit).isEmpty()
        && table
            .storage()
            .stat(anchor.location())
            .filter(file -> LogPosition.isUnchanged(file, anchor))
            .isPresent();
  }

  /**
   * Publishes every commit that finished before this call.
   *
   * @param cached the last result for this table, or null to resume from storage
   */
  public Publication publish(TableSource table, @Nullable Publication cached) {
    return refusing(table, () -> advance(table, cached, Check.NONE));
  }

  /** Like publish, but first adopts other replicas' work and checks our own files for damage. */
  public Publication recheck(TableSource table, Publication cached) {
    return refusing(table, () -> advance(table, cached, Check.FILES));
  }

  /**
   * Whether a routine recheck can be left out, going by a few of its files. Listings are what a
   * recheck costs on an object store; on a disk they are free, so there the answer is always no.
   */
  public boolean looksUndisturbed(TableSource table, Publication publication) {
    String list = publication.table().current().manifestList();
    return !table.folder().startsWith("file:")
        && new PublicationStore(table).isLatest(publication)
        && table
            .storage()
            .stat(list)
            .filter(file -> file.size() == OutputPaths.manifestListLength(list))
            .isPresent();
  }

  /** Like recheck, and then expires snapshots and deletes the files that nothing needs. */
  public Publication cleanUp(TableSource table, @Nullable Publication cached) {

    Publication current;
    try {
      current = refusing(table, () -> advance(table, cached, Check.FILES));
    } catch (TableRefusedException | NoDeltaTableException e) {
      new CleanUp(table, clock.millis())
          .deleteOrphanedCopies(OutputIntegrity.list(table), Set.of());
      throw e;
    }
    return refusing(
        table,
        () -> {
          try {
            int expired = new CleanUp(inForce(table, current), clock.millis()).run(current);
            return expired == 0 ? current : expire(table, current, expired).orElse(current);
          } catch (DamagedFileException e) {
            return advance(table, current, Check.REBUILD);
          }
        });
  }

  /** Publishes the current snapshot alone, and at once deletes all that only history needed. */
  public Publication forgetHistory(TableSource table) {
    return refusing(
        table,
        () -> {
          for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Publication current = advance(table, null, Check.FILES);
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
    return Inspector.inspect(table);
  }

  /** Reads every footer again, and rebuilds a publication that disagrees with the table. */
  public Verification verify(TableSource table) {
    return refusing(
        table,
        () -> {
          Publication current = advance(table, null, Check.FILES);
          Verifier verifier = new Verifier(inForce(table, current), current);
          Verification verification;
          try (DeltaLog log = new DeltaLog(table.storage(), table.location())) {
            verification = verifier.run(log);
          }
          if (verifier.rebuildHelps()) {
            try {
              advance(table, current, Check.REBUILD);
            } catch (UnservableException alreadyAmongTheFaults) {
              return verification;
            }
          }
          return verification;
        });
  }

  private enum Check {
    NONE,
    FILES,
    REBUILD
  }

  private Publication advance(TableSource table, @Nullable Publication cached, Check check) {
    MissingFileException vanished = null;
    long owed = Long.MAX_VALUE;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      try {
        PublicationStore.Stored stored = stored(table, cached, check, attempt);
        Publication latest = stored.latest();
        if (cached != null
            && latest != null
            && check != Check.REBUILD
            && !TranslationSettings.of(inForce(table, latest).settings()).accepts(latest.table())
            && isCurrent(table, cached)
            && OutputIntegrity.isIntact(table, cached)) {
          // Replicas with different settings would otherwise undo each other's work for ever.
          return cached;
        }
        boolean first = latest == null || !latest.table().location().equals(table.location());
        HeapTurn turn = first ? HeapTurn.ofFirstLoad() : HeapTurn.ofPublishedTable();
        try (DeltaLog log = new DeltaLog(table.storage(), table.location(), turn)) {
          PublishAttempt next = new PublishAttempt(inForce(table, latest), log, stored, clock);
          Publication published = next.run(check != Check.NONE, owed).orElse(null);
          if (published != null) {
            return published;
          }
          owed = Math.min(owed, next.target());
        }
      } catch (MissingFileException e) {
        vanished = e;
      }
    }
    throw contended(table, vanished);
  }

  private static PublicationStore.Stored stored(
      TableSource table, @Nullable Publication cached, Check check, int attempt) {
    PublicationStore store = new PublicationStore(table);
    if (cached != null && check == Check.NONE && attempt == 0 && store.isLatest(cached)) {
      return new PublicationStore.Stored(cached.number(), cached, true);
    }
    PublicationStore.Stored stored = store.load(cached);
    Publication latest = stored.latest();
    if (latest == null || !stored.sound()) {
      return stored;
    }
    if (cached != null && latest.number() != cached.number()) {
      latest.index = cached.index;
    }
    // What a running replica has just published is whole, and listing our folder is not cheap.
    boolean trusted = check == Check.NONE && (cached != null || attempt > 0);
    boolean rebuild =
        check == Check.REBUILD && cached != null && latest.number() == cached.number();
    boolean sound = !rebuild && (trusted || OutputIntegrity.isIntact(table, latest));
    return new PublicationStore.Stored(stored.highest(), latest, sound);
  }

  /** The table under the settings that apply: its own, or those of the stored publication. */
  static TableSource inForce(TableSource table, @Nullable Publication stored) {
    if (!table.reuseSettings()
        || stored == null
        || !stored.table().location().equals(table.location())) {
      return table;
    }
    PublicationState source = stored.table().source();
    TranslationSettings shape = source.shape();
    return new TableSource(
        table.name(),
        table.location(),
        table.folder(),
        table.warehouseLocation(),
        table.storage(),
        new TableSettings(
            shape.excludeColumns().stream().map(Exclusion::of).toList(),
            shape.formatVersion(),
            shape.copy(),
            source.maxCopySize(),
            // A zone on the command line wins over the stored one.
            table.settings().partitionTimeZone() != null || shape.partitionTimeZone() == null
                ? table.settings().partitionTimeZone()
                : shape.zone(),
            table.settings().maxStaleness(),
            source.history(),
            Duration.ofSeconds(source.graceSeconds())),
        false);
  }

  private Optional<Publication> expire(TableSource table, Publication current, int snapshots) {
    Optional<Publication> created =
        new PublicationStore(table)
            .create(current.number() + 1, current.table().expireBefore(snapshots, clock.millis()));
    created.ifPresent(
        publication -> {
          publication.anchor = current.anchor;
          publication.manifests = current.manifests;
          publication.index = current.index;
        });
    return created;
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
