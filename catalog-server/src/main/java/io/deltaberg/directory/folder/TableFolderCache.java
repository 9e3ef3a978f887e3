package io.deltaberg.directory.folder;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltaberg.concurrent.Probes;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.storage.Storage;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Tells tables from plain folders, and remembers the answers so that a listing need not probe every
 * child. A dropped table normally takes its folder with it, which the parent's listing shows. The
 * rarer changes, a log that appears in or leaves a folder that stays, are found by a load of that
 * table or by probing a few remembered children again at each listing.
 */
final class TableFolderCache {

  private static final int MAX_REMEMBERED = 200_000;

  /** Writers make a table's folder before its log, so plain folders are not trusted for long. */
  private static final int PLAIN_REPROBES = 32;

  private static final int TABLE_REPROBES = 4;
  private static final Duration TABLE_TRUST = Duration.ofMinutes(1);

  private final Storage storage;
  private final Probes probes;
  private final Clock clock;
  private final AtomicLong turns = new AtomicLong();
  private final Cache<String, Seen> seen =
      Caffeine.newBuilder().maximumSize(MAX_REMEMBERED).build();

  private record Seen(String folder, boolean isTable, long millis, long turn) {}

  TableFolderCache(Storage storage, Probes probes, Clock clock) {
    this.storage = storage;
    this.probes = probes;
    this.clock = clock;
  }

  /** Asks the store. */
  boolean isTable(String folder) {
    boolean isTable = storage.isFolder(DeltaLog.folderOf(folder));
    // Only what was listed is remembered, or clients could fill the memory with made-up names.
    seen.asMap().computeIfPresent(folder, (key, old) -> sighting(folder, isTable));
    return isTable;
  }

  void forget(String folder) {
    seen.invalidate(folder);
  }

  /** The tables among folders that a listing has just shown. */
  Set<String> tablesAmong(List<String> folders) {
    Map<String, Seen> known = seen.getAllPresent(folders);
    List<String> doubtful = new ArrayList<>();
    folders.stream().filter(folder -> !known.containsKey(folder)).forEach(doubtful::add);
    long trusted = clock.millis() - TABLE_TRUST.toMillis();
    doubtful.addAll(oldest(known.values().stream().filter(s -> !s.isTable()), PLAIN_REPROBES));
    doubtful.addAll(
        oldest(
            known.values().stream().filter(s -> s.isTable() && s.millis() < trusted),
            TABLE_REPROBES));

    Set<String> tables = new HashSet<>();
    known.values().stream().filter(Seen::isTable).forEach(s -> tables.add(s.folder()));
    for (Seen probed : probes.map(doubtful, this::probe)) {
      if (probed.isTable()) {
        tables.add(probed.folder());
      } else {
        tables.remove(probed.folder());
      }
    }
    return tables;
  }

  private Seen probe(String folder) {
    Seen result = sighting(folder, storage.isFolder(DeltaLog.folderOf(folder)));
    seen.put(folder, result);
    return result;
  }

  private Seen sighting(String folder, boolean isTable) {
    return new Seen(folder, isTable, clock.millis(), turns.incrementAndGet());
  }

  private static List<String> oldest(Stream<Seen> candidates, int limit) {
    return candidates
        .sorted(Comparator.comparingLong(Seen::turn))
        .limit(limit)
        .map(Seen::folder)
        .toList();
  }
}
