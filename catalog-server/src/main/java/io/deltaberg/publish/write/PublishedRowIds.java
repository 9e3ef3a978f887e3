package io.deltaberg.publish.write;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.table.TableSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.ToLongFunction;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.jspecify.annotations.Nullable;

/** The row ids that a version 3 table has given out, so that a rebuild gives the same ones. */
final class PublishedRowIds {
  private static final List<SnapshotRecord> NO_SNAPSHOTS = List.of();

  /** By path, and then by the version that added the file. */
  private final Map<String, NavigableMap<Long, Long>> firstRowIds = new ConcurrentHashMap<>();

  private final Map<Long, SnapshotRecord> snapshots = new HashMap<>();

  /** Knows nothing unless the plan rebuilds a version 3 table whose manifests can all be read. */
  PublishedRowIds(TableSource table, Plan plan) {
    PublishedMetadata published = plan.previous() == null ? null : plan.previous().table();
    if (published == null
        || !plan.fresh()
        || published.formatVersion() < 3
        || plan.formatVersion() < 3) {
      return;
    }
    try {
      read(Manifests.of(table, published), published.snapshots());
    } catch (DamagedFileException lost) {
      return;
    }
    boolean complete =
        plan.changes().stream()
            .filter(change -> change.version() <= published.current().version())
            .allMatch(
                change -> change.adds().stream().allMatch(file -> find(file, change) != null));
    (complete ? published.snapshots() : NO_SNAPSHOTS)
        .forEach(each -> snapshots.put(each.version(), each));
  }

  private void read(Manifests files, List<SnapshotRecord> published) {
    files
        .parallel()
        .forEach(
            files.readLists(published).stream()
                .filter(each -> each.content() == ManifestContent.DATA)
                .toList(),
            Parallel.MIXED,
            manifest -> {
              for (ContentFile<?> entry : files.readWithoutStatistics(manifest)) {
                if (entry.firstRowId() != null) {
                  firstRowIds
                      .computeIfAbsent(files.path(entry), path -> new ConcurrentSkipListMap<>())
                      .put(entry.dataSequenceNumber() - 1, entry.firstRowId());
                }
              }
            });
  }

  private @Nullable Long find(AddFile file, LogDiff change) {
    Map.Entry<Long, Long> added =
        firstRowIds
            .getOrDefault(file.path(), Collections.emptyNavigableMap())
            .floorEntry(change.version());
    return added == null ? null : added.getValue();
  }

  /** The published snapshot whose ids a change must give out again, if there is one. */
  Optional<SnapshotRecord> snapshot(LogDiff change) {
    return Optional.ofNullable(snapshots.get(change.version()));
  }

  long firstRowId(AddFile file, LogDiff change) {
    return requireNonNull(find(file, change));
  }

  /** A manifest numbers the rows that it adds consecutively, so each must hold one run of ids. */
  List<List<AddFile>> runs(
      List<AddFile> adds, LogDiff change, int size, ToLongFunction<AddFile> rows) {
    List<List<AddFile>> runs = new ArrayList<>();
    long next = -1;
    for (AddFile file :
        adds.stream().sorted(Comparator.comparingLong(each -> firstRowId(each, change))).toList()) {
      if (firstRowId(file, change) != next || runs.get(runs.size() - 1).size() == size) {
        runs.add(new ArrayList<>());
      }
      runs.get(runs.size() - 1).add(file);
      next = firstRowId(file, change) + rows.applyAsLong(file);
    }
    return runs;
  }
}
