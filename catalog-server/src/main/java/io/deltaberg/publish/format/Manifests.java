package io.deltaberg.publish.format;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.TableSource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.GenericPartitionFieldSummary;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.InternalWriter;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;

/** Reads and writes one table's manifests and manifest lists. Thread-safe. */
public final class Manifests {
  /** Most of a manifest is bounds that barely compress, so higher levels only cost time. */
  private static final CodecFactory GZIP = CodecFactory.deflateCodec(1);

  /**
   * A disk moves the bytes that gzip would save in less time than gzip takes, for us and for
   * readers. No quicker codec is known to every reader.
   */
  private static final CodecFactory UNCOMPRESSED = CodecFactory.nullCodec();

  private static final List<Types.NestedField> LIST_FIELDS =
      List.of(
          ManifestFile.PATH,
          ManifestFile.LENGTH,
          ManifestFile.SPEC_ID,
          ManifestFile.MANIFEST_CONTENT.asRequired(),
          ManifestFile.SEQUENCE_NUMBER.asRequired(),
          ManifestFile.MIN_SEQUENCE_NUMBER.asRequired(),
          ManifestFile.SNAPSHOT_ID,
          ManifestFile.ADDED_FILES_COUNT.asRequired(),
          ManifestFile.EXISTING_FILES_COUNT.asRequired(),
          ManifestFile.DELETED_FILES_COUNT.asRequired(),
          ManifestFile.ADDED_ROWS_COUNT.asRequired(),
          ManifestFile.EXISTING_ROWS_COUNT.asRequired(),
          ManifestFile.DELETED_ROWS_COUNT.asRequired(),
          ManifestFile.PARTITION_SUMMARIES,
          ManifestFile.KEY_METADATA,
          ManifestFile.FIRST_ROW_ID);

  private static final AvroFile V3_LIST = new AvroFile("manifest_file", new Schema(LIST_FIELDS));
  private static final AvroFile V2_LIST =
      new AvroFile("manifest_file", new Schema(LIST_FIELDS.subList(0, LIST_FIELDS.size() - 1)));

  private static final List<String> WITHOUT_STATISTICS =
      List.of(
          "content",
          "file_path",
          "file_format",
          "partition",
          "record_count",
          "file_size_in_bytes",
          "first_row_id",
          "referenced_data_file",
          "content_offset",
          "content_size_in_bytes");

  private final OutputPaths own;
  private final LogPaths paths;
  private final Parallel parallel;
  private final Uploads uploads;
  private final int formatVersion;
  private final CodecFactory codec;
  private final Map<Integer, ManifestLayout> layouts = new ConcurrentHashMap<>();
  private final Map<Integer, PartitionSpec> specs;

  public Manifests(
      TableSource table, Uploads uploads, int formatVersion, Map<Integer, PartitionSpec> specs) {
    this.own = new OutputPaths(table.folder());
    this.paths = new LogPaths(table.location());
    this.parallel = table.parallel();
    this.uploads = uploads;
    this.formatVersion = formatVersion;
    this.codec = Locations.isLocal(table.folder()) ? UNCOMPRESSED : GZIP;
    this.specs = specs;
  }

  /** For reading what is published. */
  public static Manifests of(TableSource table, PublishedMetadata published) {
    return new Manifests(
        table,
        new Uploads(table.storage(), table.parallel()),
        published.formatVersion(),
        published.specs());
  }

  public Parallel parallel() {
    return parallel;
  }

  public static int liveFiles(ManifestFile manifest) {
    return manifest.addedFilesCount() + manifest.existingFilesCount();
  }

  public PartitionSpec spec(ManifestFile manifest) {
    return requireNonNull(specs.get(manifest.partitionSpecId()));
  }

  /** The log's path of a data file, or of the one that a delete file belongs to. */
  public String path(ContentFile<?> file) {
    String location =
        file instanceof DeleteFile deletes && deletes.referencedDataFile() != null
            ? deletes.referencedDataFile()
            : file.location();
    return own.representedPath(location).orElseGet(() -> paths.path(location));
  }

  /** Roughly the heap that a manifest's entries take once they are read. */
  public long heapToRead(ManifestFile manifest) {
    return manifest.length() * (codec.equals(GZIP) ? 30 : 13);
  }

  /** The live entries. */
  public List<StoredEntry> read(ManifestFile manifest) {
    byte[] bytes = fetch(manifest.path(), manifest.length());
    List<ContentFile<?>> files = readWithoutStatistics(manifest, bytes);
    try {
      List<ByteBuffer> metrics = ManifestMetrics.read(bytes);
      return IntStream.range(0, files.size())
          .mapToObj(i -> new StoredEntry(files.get(i), metrics.get(i)))
          .toList();
    } catch (IOException | RuntimeException e) {
      throw new DamagedFileException(manifest.path(), e);
    }
  }

  public List<ContentFile<?>> readWithoutStatistics(ManifestFile manifest) {
    return readWithoutStatistics(manifest, fetch(manifest.path(), manifest.length()));
  }

  private List<ContentFile<?>> readWithoutStatistics(ManifestFile manifest, byte[] bytes) {
    FileIO io = new OneFile(new InMemoryInputFile(manifest.path(), bytes));
    List<ContentFile<?>> files = new ArrayList<>();
    try (ManifestReader<?> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, specs)
            : ManifestFiles.readDeleteManifest(manifest, io, specs)) {
      reader.select(WITHOUT_STATISTICS).forEach(files::add);
    } catch (IOException | RuntimeException e) {
      throw new DamagedFileException(manifest.path(), e);
    }
    if (files.size() != liveFiles(manifest)) {
      throw new DamagedFileException(manifest.path(), null);
    }
    return files;
  }

  private byte[] fetch(String location, long length) {
    if (!Locations.isInside(location, own.manifestFolder()) || location.contains("/../")) {
      throw new DamagedFileException(location, null);
    }
    return uploads.read(location, length);
  }

  public ManifestFile write(
      ManifestContent content,
      PartitionSpec spec,
      long version,
      Consumer<ManifestEncoder> entries) {
    ManifestLayout layout =
        layouts.computeIfAbsent(spec.specId(), id -> new ManifestLayout(formatVersion, spec));
    String location = own.newManifest();
    try {
      ManifestEncoder manifest = new ManifestEncoder(layout, content, version, codec);
      entries.accept(manifest);
      byte[] bytes = manifest.finish();
      uploads.putAndKeep(location, bytes);
      return manifest.describe(location, bytes.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Gives row ids to the files that new manifests add; all other entries carry their own.
   *
   * @return how many ids were given
   */
  public long assignRowIds(List<ManifestFile> manifests, long firstRowId) {
    long next = firstRowId;
    for (ManifestFile manifest : manifests) {
      if (formatVersion >= 3
          && manifest.content() == ManifestContent.DATA
          && manifest.firstRowId() == null) {
        setFirstRowId(manifest, next);
        next += manifest.addedRowsCount();
      }
    }
    return next - firstRowId;
  }

  public static void setFirstRowId(ManifestFile manifest, long firstRowId) {
    ManifestEncoder.set(manifest, ManifestFile.FIRST_ROW_ID, firstRowId);
  }

  /** Iceberg's own writer for these is not public. */
  public String writeList(
      List<ManifestFile> manifests, long version, long parentVersion, long firstRowId) {
    Map<String, String> header = new TreeMap<>();
    header.put("format-version", Integer.toString(formatVersion));
    header.put("snapshot-id", Long.toString(SnapshotRecord.idOf(version)));
    header.put("sequence-number", Long.toString(version + 1));
    header.put(
        "parent-snapshot-id",
        parentVersion < 0 ? "null" : Long.toString(SnapshotRecord.idOf(parentVersion)));
    if (formatVersion >= 3) {
      header.put("first-row-id", Long.toString(firstRowId));
    }
    AvroFile list = formatVersion >= 3 ? V3_LIST : V2_LIST;
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (DataFileWriter<ManifestFile> writer =
        list.create(InternalWriter.<ManifestFile>create(list.schema()), header, codec, file)) {
      for (ManifestFile manifest : manifests) {
        writer.append(manifest);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] bytes = file.toByteArray();
    String location = own.newManifestList(version, bytes.length);
    uploads.put(location, bytes);
    return location;
  }

  List<ManifestFile> readList(SnapshotRecord snapshot) {
    String location = snapshot.manifestList();
    InputFile file =
        new InMemoryInputFile(location, fetch(location, OutputPaths.manifestListLength(location)));
    List<ManifestFile> manifests = new ArrayList<>();
    try (CloseableIterable<ManifestFile> rows =
        InternalData.read(FileFormat.AVRO, file)
            .setRootType(GenericManifestFile.class)
            .setCustomType(
                ManifestFile.PARTITION_SUMMARIES_ELEMENT_ID, GenericPartitionFieldSummary.class)
            .project(ManifestFile.schema())
            .build()) {
      rows.forEach(manifests::add);
    } catch (IOException | RuntimeException e) {
      throw new DamagedFileException(location, e);
    }
    return manifests;
  }

  /** Each manifest of these snapshots, once. */
  public Set<ManifestFile> readLists(List<SnapshotRecord> snapshots) {
    Set<ManifestFile> all = ConcurrentHashMap.newKeySet();
    parallel.forEach(snapshots, Parallel.CALLS, snapshot -> all.addAll(readList(snapshot)));
    return all;
  }

  public List<ManifestFile> current(Publication publication) {
    List<ManifestFile> known = publication.seen().manifests();
    return known != null ? known : readList(publication.table().current());
  }

  private record OneFile(InputFile file) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return file;
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException("Read-only");
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException("Read-only");
    }
  }

  /** The live entries that are repaired copies. */
  public List<ContentFile<?>> copies(List<ManifestFile> manifests) {
    List<ContentFile<?>> copies = Collections.synchronizedList(new ArrayList<>());
    parallel.forEach(
        manifests.stream().filter(each -> each.content() == ManifestContent.DATA).toList(),
        Parallel.MIXED,
        manifest ->
            readWithoutStatistics(manifest).stream()
                .filter(file -> own.copiedPath(file.location()).isPresent())
                .forEach(copies::add));
    return copies;
  }
}
