package io.deltaberg.publish.write;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.MetadataWriter;
import io.deltaberg.publish.format.PathIndex;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationState;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.publish.format.Uploads;
import io.deltaberg.publish.plan.FileRemovals;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.table.TableSource;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** Carries out a plan: copies, then one snapshot for each change, and then the table's metadata. */
public final class TableWriter {
  /** A table whose files are stored, but which is not published yet. */
  public record Draft(PublishedMetadata table, List<ManifestFile> manifests, PathIndex index) {}

  private final TableSource source;
  private final Plan plan;
  private final HeapReservation heap;
  private final Uploads uploads;
  private final SchemaAndSpecIds ids;
  private final Manifests files;
  private final @Nullable PublishedMetadata previous;
  private final List<SnapshotRecord> snapshots = new ArrayList<>();
  private List<ManifestFile> manifests = List.of();
  private PathIndex index = new PathIndex();

  public TableWriter(TableSource source, Plan plan, HeapReservation heap) {
    this.heap = heap;
    this.source = source;
    this.plan = plan;
    this.uploads = new Uploads(source.storage(), source.parallel());
    this.ids = new SchemaAndSpecIds(plan);
    this.files = new Manifests(source, uploads, plan.formatVersion(), ids.specs());
    this.previous = plan.previous() == null ? null : plan.previous().table();
  }

  public Draft write(String uuid, long nowMillis) {
    return source
        .parallel()
        .alongside(() -> writeSnapshots(uuid, nowMillis), plan.footers()::storeRemainingFacts);
  }

  /** Deletes the manifests and delete files of a draft that will never be published. */
  public void discard() {
    uploads.discard();
  }

  private Draft writeSnapshots(String uuid, long nowMillis) {
    Publication carried = plan.fresh() ? null : plan.previous();
    if (carried != null) {
      snapshots.addAll(carried.table().snapshots());
      manifests = files.current(carried);
      index = carried.seen().index().only(manifests);
    }
    FileRemovals removals = new FileRemovals(plan.changes());
    try {
      SnapshotWriter.Context context =
          new SnapshotWriter.Context(
              source.storage(),
              heap,
              files,
              index,
              new FileEntries(
                  source, plan, new RepairedCopyWriter(source, plan, removals).make(heap)),
              new DeleteFileWriter(source, uploads, plan.formatVersion()),
              removals,
              new PublishedRowIds(source, plan),
              ManifestPacker.targetSize(manifests, plan.changes()));
      plan.changes().forEach(change -> addSnapshot(change, context));
      ChecksumComparison.warnOfDifference(source, plan, snapshots.get(snapshots.size() - 1));
      PublishedMetadata table = table(uuid, nowMillis);
      uploads.finish();
      return new Draft(table, manifests, index.only(manifests));
    } catch (RuntimeException e) {
      uploads.discard();
      throw e;
    }
  }

  private void addSnapshot(LogDiff change, SnapshotWriter.Context context) {
    SnapshotRecord before = snapshots.isEmpty() ? null : snapshots.get(snapshots.size() - 1);
    long parent = before != null ? before.version() : publishedParent(change.version());
    long firstRowId =
        before != null
            ? before.firstRowId() + before.addedRows()
            : previous == null ? 0 : previous.nextRowId();
    SnapshotSummaryBuilder summary = new SnapshotSummaryBuilder();
    manifests = new SnapshotWriter(context, change, ids.spec(change), summary).apply(manifests);
    long addedRows = files.assignRowIds(manifests, firstRowId);
    SnapshotRecord published = context.rowIds().snapshot(change).orElse(null);
    if (published != null) {
      firstRowId = published.firstRowId();
      addedRows = published.addedRows();
    }
    snapshots.add(
        new SnapshotRecord(
            change.version(),
            parent,
            change.timestampMillis(),
            ids.schemaId(change),
            files.writeList(manifests, change.version(), parent, firstRowId),
            summary.finish(change, before, parent >= 0),
            plan.formatVersion() >= 3 ? firstRowId : 0,
            addedRows));
  }

  /** Where a rebuilt history joins the published one, so that lineage does not break. */
  private long publishedParent(long version) {
    long parent = -1;
    for (SnapshotRecord snapshot :
        previous == null ? List.<SnapshotRecord>of() : previous.snapshots()) {
      if (snapshot.version() <= version) {
        parent = snapshot.version() == version ? snapshot.parentVersion() : snapshot.version();
      }
    }
    return parent;
  }

  private PublishedMetadata table(String uuid, long nowMillis) {
    TableSettings settings = source.settings();
    int lastColumnId =
        ids.schemas().stream()
            .mapToInt(Schema::highestFieldId)
            .reduce(previous == null ? 0 : previous.lastColumnId(), Math::max);
    PublishedMetadata table =
        new PublishedMetadata(
                uuid,
                source.location(),
                plan.formatVersion(),
                nowMillis,
                ids.schemas(),
                ids.specs(),
                ids.spec(plan.last()).specId(),
                lastColumnId,
                plan.history().ids().toJson(),
                snapshots,
                new PublicationState(
                    MetadataWriter.FORMAT,
                    plan.last().fingerprint(),
                    plan.last().definition(),
                    plan.settings(),
                    source.namedByCatalog() ? source.name() : null,
                    settings.history(),
                    settings.maxCopySize(),
                    settings.gracePeriod().toSeconds(),
                    ids.partitionFieldIds(),
                    plan.traits(),
                    plan.leftOut(),
                    plan.highestStrayId(),
                    plan.missingFiles(),
                    previous == null ? List.of() : previous.source().events()))
            .expireBefore(Math.max(0, snapshots.size() - settings.history().keep()), nowMillis);
    // Only new layouts can make Iceberg's parser reject a file, and checking each commit is slow.
    if (plan.fresh() || previous == null || !table.schemas().equals(previous.schemas())) {
      requireReadableByIceberg(table);
    }
    return table;
  }

  private static void requireReadableByIceberg(PublishedMetadata table) {
    String json = new String(MetadataWriter.write(table), UTF_8);
    checkState(TableMetadataParser.fromJson(json).uuid().equals(table.uuid()));
  }
}
