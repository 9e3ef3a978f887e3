package io.deltaberg.publish.write;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeletionVectorBatch;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.publish.format.FileEntry;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.PathIndex;
import io.deltaberg.publish.format.StoredEntry;
import io.deltaberg.publish.plan.FileRemovals;
import io.deltaberg.publish.plan.Replan;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.values.PartitionValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Comparators;

/** Applies one change to the manifests of the snapshot before it. */
final class SnapshotWriter {
  /** What every step of a translation shares. */
  record Context(
      Storage storage,
      HeapReservation heap,
      Manifests files,
      PathIndex index,
      FileEntries entries,
      DeleteFileWriter deleteFiles,
      FileRemovals removals,
      PublishedRowIds rowIds,
      int manifestSize) {}

  private final Context context;
  private final Manifests files;
  private final LogDiff change;
  private final PartitionSpec spec;
  private final PartitionValues partitions;
  private final SnapshotSummaryBuilder summary;

  private final Map<String, AddFile> addsByPath = new HashMap<>();

  /** Of the live files that the change names, by path. */
  private final Map<String, String> vectorIds = new ConcurrentHashMap<>();

  /** The added paths that were live already, and so are no additions. */
  private final Set<String> alreadyLive = ConcurrentHashMap.newKeySet();

  SnapshotWriter(
      Context context, LogDiff change, PartitionSpec spec, SnapshotSummaryBuilder summary) {
    this.context = context;
    this.files = context.files();
    this.change = change;
    this.spec = spec;
    this.partitions = context.entries().partitions(change);
    this.summary = summary;
  }

  /** The new snapshot's manifests. Streaming readers need those with additions first. */
  List<ManifestFile> apply(List<ManifestFile> before) {
    List<AddFile> adds = change.adds();
    List<ManifestFile> carried = new ArrayList<>(before);
    carried.removeIf(manifest -> Manifests.liveFiles(manifest) == 0);
    List<ManifestFile> touched =
        new ManifestSearch(files, context.index()).holding(carried, change);
    if (!touched.isEmpty()) {
      adds.forEach(file -> addsByPath.put(file.path(), file));
      carried.removeAll(new HashSet<>(touched));
      int width = reserveToRewrite(touched);
      // Delete manifests go first, because they tell which logical file each data file is.
      for (ManifestContent content : List.of(ManifestContent.DELETES, ManifestContent.DATA)) {
        files
            .parallel()
            .map(
                touched.stream().filter(manifest -> manifest.content() == content).toList(),
                width,
                this::rewrite)
            .forEach(carried::addAll);
      }
    }
    if (carried.stream()
        .anyMatch(m -> m.partitionSpecId() != spec.specId() && Manifests.liveFiles(m) > 0)) {
      throw Replan.rebuildFrom(change.version(), "the partitioning changed while files stayed");
    }
    List<ManifestFile> after = new ArrayList<>(addData(adds));
    after.addAll(addDeletes(adds));
    after.addAll(merge(carried, ManifestContent.DATA));
    after.addAll(merge(carried, ManifestContent.DELETES));
    return after;
  }

  /** Reserves heap for the entries of one manifest, and returns how many may be read at a time. */
  private int reserveToRewrite(List<ManifestFile> manifests) {
    long one = manifests.stream().mapToLong(files::heapToRead).max().orElse(0);
    context.heap().expect(one);
    int width = Math.min(Parallel.MIXED, manifests.size());
    return context.heap().tryUseSpare(one * (width - 1)) ? width : 1;
  }

  private List<ManifestFile> rewrite(ManifestFile manifest) {
    List<StoredEntry> kept = new ArrayList<>();
    List<StoredEntry> removed = new ArrayList<>();
    boolean refreshed = false;
    for (StoredEntry entry : files.read(manifest)) {
      String path = files.path(entry.file());
      AddFile again = manifest.content() == ManifestContent.DATA ? addsByPath.get(path) : null;
      if (again != null) {
        Optional<StoredEntry> fresh = addAgain(entry, again, manifest);
        refreshed |= fresh.isPresent();
        kept.add(fresh.orElse(entry));
      } else {
        String vectorId = vectorIds.get(path);
        if (entry.file() instanceof DeleteFile deletes) {
          vectorId = OutputPaths.vectorId(deletes);
          vectorIds.put(path, vectorId);
        }
        (isRemoved(FileAction.key(path, vectorId)) ? removed : kept).add(entry);
      }
    }
    if (removed.isEmpty() && !refreshed) {
      return List.of(manifest);
    }
    removed.forEach(entry -> summary.removed(entry.toFileEntry()));
    return writeExisting(manifest, kept, Math.max(context.manifestSize(), kept.size()), removed);
  }

  private boolean isRemoved(String key) {
    FileAction action = change.files().get(key);
    return action instanceof RemoveFile || (action == null && change.isComplete());
  }

  /**
   * A live file is added again. Returns its new entry if the statistics have changed. An entry can
   * change in no other way, so other partition values or contents make history start here.
   */
  private Optional<StoredEntry> addAgain(StoredEntry stored, AddFile file, ManifestFile manifest) {
    ContentFile<?> entry = stored.file();
    FileEntries entries = context.entries();
    if (!entry.location().equals(entries.location(file))) {
      // The entry was published earlier, and the file has since gained, lost or changed its copy.
      throw Replan.rebuild(
          "the live file %s now needs another copy, or none".formatted(file.path()));
    }
    String liveKey = FileAction.key(file.path(), vectorIds.get(file.path()));
    if ((!liveKey.equals(file.key()) && !isRemoved(liveKey))
        || manifest.partitionSpecId() != spec.specId()
        || Comparators.forType(spec.partitionType()).compare(partition(file), entry.partition())
            != 0
        || !entries.matches(entry, file)) {
      throw Replan.rebuildFrom(
          change.version(),
          "the live file %s was added again as another file".formatted(file.path()));
    }
    alreadyLive.add(file.path());
    return entries.hasCurrentMetrics(stored, file, spec)
        ? Optional.empty()
        : Optional.of(
            new StoredEntry(entry, entries.entry(file, spec, entry.partition()).metrics()));
  }

  /**
   * Entries for removed files go in the last manifest, with the files that will be removed next.
   */
  private List<ManifestFile> writeExisting(
      ManifestFile like, List<StoredEntry> kept, int size, List<StoredEntry> removed) {
    List<List<StoredEntry>> parts =
        kept.isEmpty()
            ? List.of(kept)
            : ManifestPacker.pack(
                kept,
                size,
                files.spec(like),
                entry -> entry.file().partition(),
                entry -> removedAt(entry.file(), like.content()));
    List<ManifestFile> written = new ArrayList<>();
    for (List<StoredEntry> part : parts) {
      boolean last = written.size() == parts.size() - 1;
      ManifestFile manifest =
          files.write(
              like.content(),
              files.spec(like),
              change.version(),
              out -> {
                part.forEach(out::keep);
                if (last) {
                  removed.forEach(entry -> out.delete(entry.file()));
                }
              });
      context.index().put(manifest, part.stream().map(StoredEntry::file).map(files::path));
      written.add(manifest);
    }
    return written;
  }

  private long removedAt(ContentFile<?> entry, ManifestContent content) {
    String path = files.path(entry);
    return content == ManifestContent.DATA
        ? context.removals().ofPath(path, change.version())
        : context
            .removals()
            .ofKey(
                FileAction.key(path, OutputPaths.vectorId((DeleteFile) entry)), change.version());
  }

  private List<ManifestFile> addData(List<AddFile> adds) {
    List<AddFile> added = adds.stream().filter(file -> !alreadyLive.contains(file.path())).toList();
    boolean numbered = context.rowIds().snapshot(change).isPresent();
    List<List<AddFile>> parts =
        numbered
            ? context.rowIds().runs(added, change, context.manifestSize(), context.entries()::rows)
            : pack(added, file -> context.removals().ofPath(file.path(), change.version()));
    List<ManifestFile> written =
        add(
            ManifestContent.DATA,
            parts,
            file -> context.entries().entry(file, spec, partition(file)));
    for (int i = 0; numbered && i < parts.size(); i++) {
      Manifests.setFirstRowId(
          written.get(i), context.rowIds().firstRowId(parts.get(i).get(0), change));
    }
    return written;
  }

  private List<List<AddFile>> pack(List<AddFile> adds, ToLongFunction<AddFile> removedAt) {
    return ManifestPacker.pack(adds, context.manifestSize(), spec, this::partition, removedAt);
  }

  private List<ManifestFile> addDeletes(List<AddFile> adds) {
    List<AddFile> withNewVector =
        adds.stream()
            .filter(file -> file.deletionVector() != null)
            .filter(
                file -> !file.key().equals(FileAction.key(file.path(), vectorIds.get(file.path()))))
            .toList();
    Map<String, FileEntry> written = new ConcurrentHashMap<>();
    DeletionVectorBatch.readAll(
        context.storage(),
        files.parallel(),
        withNewVector,
        (file, positions) -> written.put(file.path(), FileEntry.of(writeDeletes(file, positions))));
    return add(
        ManifestContent.DELETES,
        pack(withNewVector, file -> context.removals().ofKey(file.key(), change.version())),
        file -> requireNonNull(written.get(file.path())));
  }

  private DeleteFile writeDeletes(AddFile file, Supplier<long[]> positions) {
    String dataFile = context.entries().location(file);
    try {
      return context
          .deleteFiles()
          .write(
              requireNonNull(file.deletionVector()),
              positions.get(),
              dataFile,
              spec,
              partition(file));
    } catch (UnservableException e) {
      throw Replan.unlessLive(context.removals().ofKey(file.key(), change.version()), e);
    }
  }

  private StructLike partition(AddFile file) {
    return partitions.of(file.partitionValues());
  }

  private List<ManifestFile> add(
      ManifestContent content, List<List<AddFile>> parts, Function<AddFile, FileEntry> translate) {
    Function<List<AddFile>, ManifestFile> write =
        part -> {
          // Each manifest counts apart, so that threads do not contend for every file.
          SnapshotSummaryBuilder counted = new SnapshotSummaryBuilder();
          ManifestFile manifest =
              files.write(
                  content,
                  spec,
                  change.version(),
                  out -> {
                    for (AddFile file : part) {
                      FileEntry entry = translate.apply(file);
                      counted.added(entry);
                      out.add(entry);
                    }
                  });
          summary.addAll(counted);
          context.index().put(manifest, part.stream().map(AddFile::path));
          return manifest;
        };
    return parts.size() > Parallel.CORES
        ? files.parallel().mapInTurns(parts, write)
        : files.parallel().map(parts, Parallel.CORES, write);
  }

  private List<ManifestFile> merge(List<ManifestFile> carried, ManifestContent content) {
    List<ManifestFile> manifests =
        new ArrayList<>(carried.stream().filter(each -> each.content() == content).toList());
    List<ManifestFile> small =
        ManifestMergePolicy.choose(
            manifests,
            change.version(),
            context.manifestSize(),
            context.index(),
            context.removals());
    if (!small.isEmpty()) {
      context.heap().expect(small.stream().mapToLong(files::heapToRead).sum());
      List<StoredEntry> entries = new ArrayList<>();
      files.parallel().map(small, Parallel.CALLS, files::read).forEach(entries::addAll);
      manifests.removeAll(small);
      manifests.addAll(writeExisting(small.get(0), entries, context.manifestSize(), List.of()));
    }
    return manifests;
  }
}
