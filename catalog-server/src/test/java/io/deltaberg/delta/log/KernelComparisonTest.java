package io.deltaberg.delta.log;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.utils.CloseableIterator;
import io.deltaberg.SharedFiles;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeletionVector;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.Features;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.UnservableException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares our replay with Delta Kernel's, at every version that a log can give. */
@Tag("slow")
class KernelComparisonTest {
  /** Tables of which Kernel rejects a version that we read, with a part of its message. */
  private static final Map<String, String> KERNEL_REJECTS =
      Map.of(
          "krs_none",
          "MissingNode",
          "krs_void_column",
          "VOID",
          "rs_delta_live_table",
          "schemaString is null");

  private final Engine engine = DefaultEngine.create(new Configuration());
  private final Map<String, String> rejections = new TreeMap<>();
  private int compared;

  @TempDir Path lake;

  /** A version of a table, in terms that both replays can give. */
  private record State(
      DeltaMetadata metadata, int readerVersion, Set<String> features, List<LiveFile> files) {}

  private record LiveFile(
      String location, long size, long rows, Map<String, String> partition, List<Object> vector) {
    LiveFile withoutRows() {
      return new LiveFile(location, size, -1, partition, vector);
    }
  }

  @Test
  void agreesOnGeneratedLogs() throws IOException {
    for (int seed = 0; seed < 8; seed++) {
      Path table = lake.resolve("seed" + seed);
      GeneratedLog.write(table, seed * 7919L);
      compare(table);
    }

    assertThat(rejections).isEmpty();
    assertThat(compared).isEqualTo(8 * GeneratedLog.VERSIONS);
  }

  @Test
  void agreesOnTheCorpus() throws IOException {
    unpackLogs(SharedFiles.find(KernelComparisonTest.class, "corpus/tables.tar.gz"));
    try (Stream<Path> tables = Files.list(lake)) {
      for (Path table : tables.sorted().toList()) {
        compare(table);
      }
    }

    assertThat(rejections).containsOnlyKeys(KERNEL_REJECTS.keySet());
    KERNEL_REJECTS.forEach((table, why) -> assertThat(rejections.get(table)).contains(why));
    assertThat(compared).isGreaterThan(400);
  }

  private void compare(Path table) throws IOException {
    LogPaths paths = new LogPaths(Locations.canonical(table.toString()));
    try (DeltaLog log = new DeltaLog(new LocalStorage(), new Parallel(), paths.table())) {
      LogListing listing = log.listFrom(0);
      for (long version = listing.earliestReadable().orElse(listing.latest());
          version <= listing.latest();
          version++) {
        State ours = null;
        try {
          LogDiff state = log.readTable(listing, version);
          Features.check(state.definition());
          ours = describe(state, paths);
        } catch (UnservableException refused) {
          // Kernel must then reject the version too.
        }
        State theirs;
        try {
          theirs = readWithKernel(table, version);
        } catch (RuntimeException rejected) {
          if (ours != null) {
            rejections.put(table.getFileName().toString(), rejected.toString());
          }
          continue;
        }
        // Kernel has no row count for a file of which a checkpoint holds only typed statistics.
        for (int i = 0;
            ours != null && i < Math.min(ours.files().size(), theirs.files().size());
            i++) {
          if (theirs.files().get(i).rows() < 0) {
            ours.files().set(i, ours.files().get(i).withoutRows());
          }
        }
        assertThat(ours).as("%s at version %d", table.getFileName(), version).isEqualTo(theirs);
        compared++;
      }
    }
  }

  private static State describe(LogDiff table, LogPaths paths) {
    List<LiveFile> files = new ArrayList<>();
    for (AddFile file : table.adds()) {
      DeletionVector vector = file.deletionVector();
      files.add(
          new LiveFile(
              paths.location(file.path()),
              file.size(),
              file.rows(),
              file.partitionValues(),
              vector == null
                  ? List.of()
                  : List.of(
                      vector.source(), vector.offset(), vector.size(), vector.cardinality())));
    }
    files.sort(Comparator.comparing(LiveFile::location));
    table
        .checksum()
        .ifPresent(
            totals ->
                assertThat(
                        totals.difference(
                            files.size(), table.adds().stream().mapToLong(AddFile::size).sum(), -1))
                    .as("the checksum of %s at version %d", paths.table(), table.version())
                    .isEmpty());
    DeltaProtocol protocol = table.definition().protocol();
    return new State(
        table.definition().metadata(),
        protocol.readerVersion(),
        new TreeSet<>(protocol.readerFeatures()),
        files);
  }

  private State readWithKernel(Path table, long version) throws IOException {
    SnapshotImpl snapshot =
        (SnapshotImpl)
            Table.forPath(engine, table.toString()).getSnapshotAsOfVersion(engine, version);
    List<LiveFile> files = new ArrayList<>();
    try (CloseableIterator<FilteredColumnarBatch> batches =
        ((ScanImpl) snapshot.getScanBuilder().build()).getScanFiles(engine, true)) {
      while (batches.hasNext()) {
        batches.next().getRows().forEachRemaining(row -> files.add(describe(table, row)));
      }
    }
    files.sort(Comparator.comparing(LiveFile::location));
    Metadata metadata = snapshot.getMetadata();
    return new State(
        new DeltaMetadata(
            metadata.getId(),
            metadata.getDescription().orElse(""),
            metadata.getSchemaString(),
            VectorUtils.toJavaList(metadata.getPartitionColumns()),
            withoutNulls(metadata.getConfiguration())),
        snapshot.getProtocol().getMinReaderVersion(),
        new TreeSet<>(snapshot.getProtocol().getReaderFeatures()),
        files);
  }

  private static LiveFile describe(Path table, Row row) {
    var file =
        new io.delta.kernel.internal.actions.AddFile(
            row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
    return new LiveFile(
        Locations.canonical(table.resolve(URI.create(file.getPath()).getPath()).toString()),
        file.getSize(),
        file.getNumRecords().orElse(-1L),
        withoutNulls(VectorUtils.toJavaMap(file.getPartitionValues())),
        file.getDeletionVector().map(vector -> describe(table, vector)).orElse(List.of()));
  }

  private static List<Object> describe(Path table, DeletionVectorDescriptor vector) {
    return List.of(
        vector.isInline()
            ? vector.getPathOrInlineDv()
            : Locations.canonical(vector.getAbsolutePath(table.toString())),
        vector.getOffset().orElse(1),
        vector.getSizeInBytes(),
        vector.getCardinality());
  }

  private static Map<String, String> withoutNulls(Map<String, String> texts) {
    Map<String, String> present = new TreeMap<>(texts);
    present.values().removeIf(text -> text == null || text.isEmpty());
    return present;
  }

  private void unpackLogs(Path archive) throws IOException {
    try (var tar = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
      for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
        if (entry.isFile() && entry.getName().contains("/_delta_log/")) {
          Path file = entry.resolveIn(lake);
          Files.createDirectories(file.getParent());
          Files.copy(tar, file);
        }
      }
    }
  }
}
