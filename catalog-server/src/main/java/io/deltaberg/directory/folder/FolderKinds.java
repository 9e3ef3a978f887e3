package io.deltaberg.directory.folder;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.directory.FolderNames;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Tells tables from other folders, and remembers the tables so that a listing need not probe them
 * all. Any other folder can become a table at any moment, so each listing probes those again.
 *
 * <p>A dropped table normally takes its folder with it, which the parent's listing shows. If only
 * its log goes, a load finds that out, or else one of the few probes that each listing repeats.
 */
final class FolderKinds {
  private static final int MAX_REMEMBERED = 200_000;
  private static final int TABLE_REPROBES = 4;
  private static final Duration TABLE_TRUST = Duration.ofMinutes(1);

  enum Kind {
    TABLE,
    /** Its log holds no commit and no table lies below it. It is listed, and refused on load. */
    EMPTY_TABLE,
    /** It has no log, or one without a commit that must not hide the tables below. */
    NAMESPACE,
    /** It holds nothing but our own folder for a table that was dropped. */
    REMAINS;

    boolean isTable() {
      return this == TABLE || this == EMPTY_TABLE;
    }
  }

  private record Seen(String folder, Kind kind, long millis) {}

  private final Storage storage;
  private final Parallel probes;
  private final Clock clock;
  private final WarehouseDisks disks;

  /** Only what was listed is remembered, or clients could fill the memory with made-up names. */
  private final Cache<String, Seen> seen =
      Caffeine.newBuilder().maximumSize(MAX_REMEMBERED).build();

  FolderKinds(Storage storage, Parallel probes, Clock clock, WarehouseDisks disks) {
    this.storage = storage;
    this.probes = probes;
    this.clock = clock;
    this.disks = disks;
  }

  /** Asks the store about a folder that should be a table, in one call if it is. */
  boolean isTable(String folder) {
    return hasFirstCommit(folder) || !isNoTable(folder);
  }

  /** The opposite, in one call if the folder has no log. */
  boolean isNoTable(String folder) {
    boolean isTable = kindByLog(folder).isTable();
    if (!isTable) {
      seen.asMap().computeIfPresent(folder, (key, old) -> old.kind().isTable() ? null : old);
    }
    return !isTable;
  }

  /** Whether a folder that is no table exists, and is more than a dropped table's remains. */
  boolean isNamespace(String folder) {
    return storage.isFolder(folder) && !isRemains(folder);
  }

  void forget(String folder) {
    seen.invalidate(folder);
  }

  /** The kinds of folders that a listing has just shown. */
  Map<String, Kind> of(List<String> folders) {
    Map<String, Seen> known = seen.getAllPresent(folders);
    Map<String, Kind> kinds = new HashMap<>();
    known.forEach((folder, earlier) -> kinds.put(folder, earlier.kind()));
    List<String> doubtful = new ArrayList<>();
    folders.stream().filter(folder -> kinds.get(folder) != Kind.TABLE).forEach(doubtful::add);
    long trusted = clock.millis() - TABLE_TRUST.toMillis();
    known.values().stream()
        .filter(earlier -> earlier.kind() == Kind.TABLE && earlier.millis() < trusted)
        .sorted(Comparator.comparingLong(Seen::millis))
        .limit(TABLE_REPROBES)
        .forEach(earlier -> doubtful.add(earlier.folder()));
    probes
        .map(doubtful, Parallel.CALLS, this::probe)
        .forEach(now -> kinds.put(now.folder(), now.kind()));
    return kinds;
  }

  private Seen probe(String folder) {
    Seen earlier = seen.getIfPresent(folder);
    boolean wasNamespace = earlier != null && earlier.kind() == Kind.NAMESPACE;
    Kind kind = !wasNamespace && hasFirstCommit(folder) ? Kind.TABLE : kindByLog(folder);
    if (kind.isTable()) {
      disks.noteTable(folder);
    } else {
      disks.requireNoTableDisk(folder);
      disks.noteFolder(folder);
      kind = !wasNamespace && isRemains(folder) ? Kind.REMAINS : kind;
    }
    Seen now = new Seen(folder, kind, clock.millis());
    seen.put(folder, now);
    return now;
  }

  private Kind kindByLog(String folder) {
    if (!hasLog(folder)) {
      return Kind.NAMESPACE;
    }
    if (hasCommit(folder)) {
      return Kind.TABLE;
    }
    return nearestTablesBelow(folder).isEmpty() ? Kind.EMPTY_TABLE : Kind.NAMESPACE;
  }

  /** Partition folders are left out, because a table may have millions of them. */
  List<String> nearestTablesBelow(String folder) {
    List<String> level = List.of(folder);
    for (int depth = 0; depth < FolderNames.MAX_DEPTH && !level.isEmpty(); depth++) {
      level =
          probes.map(level, Parallel.CALLS, this::children).stream().flatMap(List::stream).toList();
      List<Boolean> isTable =
          probes.map(level, Parallel.CALLS, child -> hasLog(child) && hasCommit(child));
      List<String> tables =
          IntStream.range(0, level.size()).filter(isTable::get).mapToObj(level::get).toList();
      if (!tables.isEmpty()) {
        return tables;
      }
    }
    return List.of();
  }

  private List<String> children(String folder) {
    return storage.list(folder, null).folders().stream()
        .filter(name -> !name.contains("=") && FolderNames.fault(List.of(name)).isEmpty())
        .map(name -> folder + "/" + name)
        .toList();
  }

  private boolean hasLog(String folder) {
    return storage.isFolder(LogFolder.of(folder));
  }

  private boolean hasFirstCommit(String folder) {
    try {
      return storage.stat(LogFolder.commit(folder, 0)).filter(f -> f.size() > 0).isPresent();
    } catch (StorageDeniedException onlyAShortCut) {
      return false;
    }
  }

  /** A log that may not be read counts as a table's, whose load then names the permission. */
  private boolean hasCommit(String folder) {
    try (DeltaLog log = new DeltaLog(storage, probes, folder)) {
      if (hasFirstCommit(folder)) {
        return true;
      }
      long checkpoint = log.lastCheckpointHint();
      return (checkpoint > 0 && !log.listFrom(checkpoint).isEmpty()) || !log.listFrom(0).isEmpty();
    } catch (StorageDeniedException denied) {
      return true;
    }
  }

  private boolean isRemains(String folder) {
    return storage.isFolder(folder + "/" + OutputPaths.FOLDER_NAME)
        && OutputPaths.isAllThereIs(storage.list(folder, null));
  }
}
