package io.deltaberg.publish.cleanup;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.publish.facts.FactCompaction;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationStore;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.TableSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * Deletes what no reader can need.
 *
 * <p>A reader may use a publication for the grace period after it was superseded. So the oldest one
 * that may be in use is the newest that is older than the grace period. Each publication builds on
 * the one before it, so a file that is older than that one, and that it does not refer to, is
 * referred to by no later one either.
 */
public final class CleanUp {
  /**
   * A superseded metadata file is read once, soon after a load has named it. Another replica may go
   * on naming it until its next recheck, which is at most an hour away.
   */
  private static final Duration METADATA_LIFE = Duration.ofMinutes(75);

  /** A file newer than the last publication may belong to a translation that is still running. */
  private static final Duration LONGEST_TRANSLATION = Duration.ofHours(6);

  private final TableSource table;
  private final Storage storage;
  private final OutputPaths own;
  private final PublicationStore store;
  private final long nowMillis;

  public CleanUp(TableSource table, long nowMillis) {
    this.table = table;
    this.storage = table.storage();
    this.own = new OutputPaths(table.folder());
    this.store = new PublicationStore(table);
    this.nowMillis = nowMillis;
  }

  /**
   * @param publication the given one, with a note of what was cleaned
   * @param expired how many of its oldest snapshots are due to expire
   */
  public record Result(Publication publication, int expired) {}

  /**
   * @throws DamagedFileException if a file of any snapshot is missing or damaged
   */
  public Result run(Publication unchecked) {
    Duration grace = table.settings().gracePeriod();
    NavigableMap<Long, FileInfo> metadata = store.list();
    if (!PublicationStore.isLatest(unchecked, metadata)) {
      // A replica with other settings is ahead, and cleans up by its own publication.
      return new Result(unchecked, 0);
    }
    Map<String, FileInfo> stored = OutputIntegrity.list(table);
    Publication current =
        OutputIntegrity.ifIntact(table, unchecked, stored)
            .orElseThrow(() -> new DamagedFileException(unchecked.metadataLocation(), null));
    FileInfo oldestInUseFile = newestBefore(metadata, grace);
    FileInfo settled =
        newestBefore(metadata, grace.compareTo(METADATA_LIFE) < 0 ? grace : METADATA_LIFE);
    long oldestInUseNumber = oldestInUseFile == null ? 0 : OutputPaths.number(oldestInUseFile);
    if (settled != null) {
      store.thin(metadata.subMap(oldestInUseNumber, false, OutputPaths.number(settled), false));
    }
    store.mendHint(current.number());
    deleteOrphanedCopies(stored, liveCopies(current, stored));
    Publication oldestInUse = null;
    if (oldestInUseFile != null) {
      oldestInUse =
          oldestInUseNumber == current.number()
              ? current
              : store.read(oldestInUseFile).orElse(null);
    }
    long orphanAge = Math.max(grace.toMillis(), LONGEST_TRANSLATION.toMillis());
    long aged =
        stored.values().stream()
            .filter(file -> file.modifiedMillis() < nowMillis - orphanAge)
            .count();
    String state = OutputIntegrity.digest(stored) + "/" + oldestInUseNumber + "/" + aged;
    if (!state.equals(current.seen().cleanedDigest())) {
      Map<String, Long> needed = OutputIntegrity.references(table, current.table());
      if (!OutputIntegrity.holds(stored, needed)) {
        throw new DamagedFileException(current.metadataLocation(), null);
      }
      if (oldestInUseFile != null
          && oldestInUse != null
          && addReferences(oldestInUse, current, needed)) {
        long before =
            oldestInUseNumber == current.number()
                ? Math.max(oldestInUseFile.modifiedMillis(), nowMillis - orphanAge)
                : oldestInUseFile.modifiedMillis();
        delete(metadata.headMap(oldestInUseNumber).values());
        deleteUnneeded(stored, needed, before);
      }
    }
    new FactCompaction(table, current).run(nowMillis);
    return new Result(
        current.with(current.seen().withCleanedDigest(state)),
        oldestInUse == null ? 0 : expired(current, oldestInUse));
  }

  /** Deletes all that the given publication does not need, whatever the grace period. */
  public void runAtOnce(Publication current) {
    NavigableMap<Long, FileInfo> metadata = store.list();
    Map<String, FileInfo> stored = OutputIntegrity.list(table);
    long published = requireNonNull(metadata.get(current.number())).modifiedMillis();
    delete(metadata.headMap(current.number()).values());
    deleteUnneeded(stored, OutputIntegrity.references(table, current.table()), published + 1);
    new FactCompaction(table, current).runAtOnce();
    Set<String> live = liveCopies(current, stored);
    delete(
        stored.values().stream()
            .filter(file -> Locations.isInside(file.location(), own.copyFolder()))
            .filter(file -> file.modifiedMillis() <= published && !live.contains(file.location()))
            .toList());
  }

  private @Nullable FileInfo newestBefore(NavigableMap<Long, FileInfo> metadata, Duration age) {
    return metadata.descendingMap().values().stream()
        .filter(file -> file.modifiedMillis() <= nowMillis - age.toMillis())
        .findFirst()
        .orElse(null);
  }

  /** False if the older one's files cannot be read. Nothing is deleted until a later one ages. */
  private boolean addReferences(
      Publication oldestInUse, Publication current, Map<String, Long> needed) {
    try {
      if (oldestInUse.number() != current.number()) {
        needed.putAll(OutputIntegrity.references(table, oldestInUse.table()));
      }
      return true;
    } catch (DamagedFileException e) {
      return false;
    }
  }

  private void deleteUnneeded(
      Map<String, FileInfo> stored, Map<String, Long> needed, long beforeMillis) {
    delete(
        stored.values().stream()
            .filter(
                file ->
                    Locations.isInside(file.location(), own.manifestFolder())
                        || Locations.isInside(file.location(), own.deleteFolder()))
            .filter(
                file ->
                    file.modifiedMillis() < beforeMillis && !needed.containsKey(file.location()))
            .toList());
  }

  private Set<String> liveCopies(Publication current, Map<String, FileInfo> stored) {
    if (stored.keySet().stream()
        .noneMatch(location -> Locations.isInside(location, own.copyFolder()))) {
      return Set.of();
    }
    Manifests manifests = Manifests.of(table, current.table());
    return manifests.copies(manifests.current(current)).stream()
        .map(ContentFile::location)
        .collect(Collectors.toSet());
  }

  /** Erased data must not live on with us, even in a table that is now refused or dropped. */
  public void deleteOrphanedCopies() {
    deleteOrphanedCopies(OutputIntegrity.list(table), Set.of());
  }

  /** Takes back all that a first load wrote, so that a dropped table's folder does not return. */
  public void deleteEverything() {
    List<FileInfo> files = Collections.synchronizedList(new ArrayList<>());
    storage.walk(table.folder(), files::add);
    delete(files);
  }

  private void deleteOrphanedCopies(Map<String, FileInfo> stored, Set<String> live) {
    LogPaths paths = new LogPaths(table.location());
    List<FileInfo> copies =
        stored.values().stream()
            .filter(file -> Locations.isInside(file.location(), own.copyFolder()))
            .toList();
    AtomicLong keptBytes = new AtomicLong(copies.stream().mapToLong(FileInfo::size).sum());
    table
        .parallel()
        .forEach(
            copies.stream().filter(file -> !live.contains(file.location())).toList(),
            Parallel.CALLS,
            file -> {
              boolean orphaned =
                  own.copiedPath(file.location())
                      .map(path -> storage.stat(paths.location(path)).isEmpty())
                      // Anything else there is the remains of an interrupted write.
                      .orElse(file.modifiedMillis() < nowMillis - LONGEST_TRANSLATION.toMillis());
              if (orphaned) {
                storage.delete(file.location());
                keptBytes.addAndGet(-file.size());
              }
            });
    table.copyBudget().noteMeasured(table.folder(), keptBytes.get());
  }

  /** Snapshots that were superseded a grace period ago, and whose version has left Delta's log. */
  private int expired(Publication current, Publication oldestInUse) {
    List<SnapshotRecord> snapshots = current.table().snapshots();
    long oldest = snapshots.get(0).version();
    int overLimit = Math.max(0, snapshots.size() - table.settings().history().keep());
    if (oldest >= oldestInUse.deltaVersion() || !mayExpire(table, current)) {
      return overLimit;
    }
    long readable = table.commits().listFrom(oldest).earliestReadable().orElse(oldest);
    long limit = Math.min(Math.min(readable, oldestInUse.deltaVersion()), current.deltaVersion());
    return Math.max(overLimit, (int) snapshots.stream().filter(s -> s.version() < limit).count());
  }

  /** Whether only time stands between a publication's oldest snapshot and its expiry. */
  public static boolean mayExpire(TableSource table, Publication publication) {
    List<SnapshotRecord> snapshots = publication.table().snapshots();
    return snapshots.size() > table.settings().history().keep()
        || (snapshots.size() > 1 && !table.commits().hasCommit(snapshots.get(0).version()));
  }

  private void delete(Collection<FileInfo> files) {
    table
        .parallel()
        .forEach(List.copyOf(files), Parallel.CALLS, file -> storage.delete(file.location()));
  }
}
