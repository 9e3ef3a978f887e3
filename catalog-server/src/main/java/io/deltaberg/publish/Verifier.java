package io.deltaberg.publish;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeletionVectorBatch;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.publish.facts.FactStore;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.publish.format.StoredEntry;
import io.deltaberg.publish.plan.FooterSummary;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.publish.plan.Planner;
import io.deltaberg.publish.write.ChecksumComparison;
import io.deltaberg.publish.write.FileEntries;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.values.FileMetrics;
import io.deltaberg.translate.values.MetricsCodec;
import io.deltaberg.translate.values.PartitionValues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.types.Comparators;
import org.jspecify.annotations.Nullable;

/**
 * Compares a publication's current snapshot with the log and with every file's footer, which it
 * reads anew.
 */
final class Verifier {
  private static final int MAX_FAULTS = 100;

  private final TableSource table;
  private final Publication publication;
  private final Manifests manifests;
  private boolean isOutdated;
  private final Set<String> faults = Collections.synchronizedSet(new LinkedHashSet<>());
  private volatile boolean rebuildHelps;
  private volatile @Nullable String dataFile;

  Verifier(TableSource table, Publication publication) {
    this.table = table;
    this.publication = publication;
    this.manifests = Manifests.of(table, publication.table());
  }

  Verification run(DeltaLog log) {
    long version = publication.deltaVersion();
    LogDiff state = log.readTable(log.listReaching(version), version);
    try {
      Plan plan = new Planner(table, publication, FactStore.Access.NONE).plan(List.of(state), true);
      compare(plan, state);
      ChecksumComparison.warnOfDifference(table, plan, publication.table().current());
    } catch (UnservableException e) {
      published("%s. %s".formatted(e.reason(), e.remedy()));
    } catch (DamagedFileException e) {
      published(String.valueOf(e.getMessage()));
    }
    if (rebuildHelps) {
      // A file may have been overwritten since its facts were stored.
      new FactStore(table, FactStore.Access.READ_WRITE).deleteAll();
    }
    SnapshotRecord current = publication.table().current();
    return new Verification(
        version,
        state.files().size(),
        current.count(SnapshotSummary.TOTAL_RECORDS_PROP)
            - current.count(SnapshotSummary.TOTAL_POS_DELETES_PROP),
        publication.table().schema(),
        List.copyOf(faults),
        publication.metadataLocation(),
        dataFile);
  }

  /** Whether some fault lies in what was published, and not in the table itself. */
  boolean rebuildHelps() {
    return rebuildHelps;
  }

  /** Whether a rebuild would change which readers or columns are served. That is no fault. */
  boolean isOutdated() {
    return isOutdated;
  }

  private void compare(Plan plan, LogDiff state) {
    if (!plan.history().ids().toJson().equals(publication.table().nameMapping())) {
      published("Some data files hold columns, or spellings of them, that the name mapping lacks");
    }
    compareTraits(plan);
    Map<String, AddFile> expected = new HashMap<>();
    state.adds().forEach(file -> expected.put(file.path(), file));
    PartitionValues partitions = new FileEntries(table, plan, Map.of()).partitions(state);
    Set<String> seen = ConcurrentHashMap.newKeySet();
    Map<String, String> vectors = new ConcurrentHashMap<>();
    table
        .parallel()
        .forEach(
            manifests.current(publication),
            Parallel.MIXED,
            manifest -> {
              for (StoredEntry stored : manifests.read(manifest)) {
                ContentFile<?> entry = stored.file();
                String path = manifests.path(entry);
                AddFile file = expected.get(path);
                if (manifest.content() == ManifestContent.DELETES) {
                  vectors.put(path, OutputPaths.vectorId((DeleteFile) entry));
                } else if (file == null || !seen.add(path)) {
                  published("The manifests list %s once too often".formatted(path));
                } else if (Comparators.forType(manifests.spec(manifest).partitionType())
                        .compare(entry.partition(), partitions.of(file.partitionValues()))
                    != 0) {
                  published("The manifests have the wrong partition for " + path);
                } else {
                  compare(stored, file, plan);
                }
              }
            });
    List<AddFile> withVector = new ArrayList<>();
    for (AddFile file : state.adds()) {
      if (!seen.contains(file.path())) {
        published("The manifests lack " + file.path());
      } else if (!file.key().equals(FileAction.key(file.path(), vectors.get(file.path())))) {
        published("The manifests have the wrong deletes for " + file.path());
      } else if (file.deletionVector() != null) {
        withVector.add(file);
      }
    }
    DeletionVectorBatch.readAll(
        table.storage(),
        table.parallel(),
        withVector,
        (file, positions) -> requireNonNull(positions.get()));
  }

  /** Catch-ups only add traits and left-out columns, so some may have outlived their cause. */
  private void compareTraits(Plan plan) {
    PublishedMetadata stored = publication.table();
    Set<String> leftOut = stored.source().leftOut().keySet();
    Set<Trait> current = Maps.filterValues(stored.traits(), TraitExtent::isCurrent).keySet();
    if (!leftOut.containsAll(plan.leftOut().keySet())) {
      published("Iceberg readers misread a column that is served");
    } else if (leftOut.equals(plan.leftOut().keySet())
        && ReaderProfile.UNKNOWN.mayVectorize(current)
        && !ReaderProfile.UNKNOWN.mayVectorize(plan.traits().keySet())) {
      published("Some data files need Iceberg's row reader, and vectorized reads were left on");
    }
    isOutdated =
        !leftOut.equals(plan.leftOut().keySet()) || !current.equals(plan.traits().keySet());
  }

  private void compare(StoredEntry stored, AddFile file, Plan plan) {
    ContentFile<?> entry = stored.file();
    String path = file.path();
    OutputPaths own = new OutputPaths(table.folder());
    FooterSummary footer = plan.footers().get(path);
    boolean copied = own.copiedPath(entry.location()).isPresent();
    if (dataFile == null
        && footer != null
        && (copied || Locations.isInside(entry.location(), table.location()))) {
      dataFile = entry.location();
    }
    if (footer == null) {
      fault("The data file %s is missing".formatted(path));
    } else if (entry.location().equals(own.missing(path))) {
      published("The data file %s was published as missing, and has come back".formatted(path));
    } else if (plan.toCopy().containsKey(path) && !copied) {
      published("Iceberg readers misread %s, which needs a repaired copy".formatted(path));
    } else if (entry.recordCount() != footer.rows(file)
        || (!copied && entry.fileSizeInBytes() != footer.size(file))) {
      published("The manifests have the wrong size or row count for " + path);
    } else if (!footer.trustStatistics() && hasBounds(MetricsCodec.decode(stored.metrics()))) {
      published("The log's statistics for %s are false, and were published".formatted(path));
    }
  }

  private static boolean hasBounds(FileMetrics metrics) {
    return metrics.lower().size() > 0 || metrics.upper().size() > 0;
  }

  private void published(String fault) {
    rebuildHelps = true;
    fault(fault);
  }

  private void fault(String fault) {
    faults.add(faults.size() < MAX_FAULTS ? fault : "There are more faults than are listed");
  }
}
