package io.deltaberg.publish.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.deltaberg.translate.values.AvroBuffer;
import io.deltaberg.translate.values.MetricsCodec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * One manifest in the making. It holds what Iceberg's own writer would write, as a test checks, but
 * takes each file's metrics already encoded. Passing them through Iceberg's maps takes a sixth of a
 * large translation.
 */
public final class ManifestEncoder {
  enum Status {
    EXISTING(0),
    ADDED(1),
    DELETED(2);

    final int id;

    Status(int id) {
      this.id = id;
    }
  }

  private static final class Total {
    int files;
    long rows;
  }

  /** Iceberg's class has no public constructor for a new manifest, so this one is copied. */
  private static final ManifestFile BLANK = blank();

  private final ManifestLayout layout;
  private final ManifestContent content;
  private final long version;

  /** It grows by small blocks. Each large array can set off a collection of the whole heap. */
  private final ByteArrayBuilder bytes = new ByteArrayBuilder();

  private final DataFileWriter<?> file;
  private final AvroBuffer entry = new AvroBuffer(1024);
  private final List<PartitionSummary> summaries;
  private final Map<Status, Total> totals = new EnumMap<>(Status.class);
  private long leastSequence;

  /** Entries come clustered by partition, so most repeat the one before. */
  private @Nullable StructLike partition;

  private ByteBuffer encodedPartition = ByteBuffer.allocate(0);

  ManifestEncoder(ManifestLayout layout, ManifestContent content, long version, CodecFactory codec)
      throws IOException {
    this.layout = layout;
    this.content = content;
    this.version = version;
    this.leastSequence = version + 1;
    this.file = layout.create(content, codec, bytes);
    this.summaries =
        layout.spec().partitionType().fields().stream()
            .map(field -> new PartitionSummary(field.type()))
            .toList();
    for (Status status : Status.values()) {
      totals.put(status, new Total());
    }
  }

  /** The file inherits the sequence number of the manifest. */
  public void add(FileEntry added) {
    write(Status.ADDED, version, null, added);
  }

  /** An entry keeps the snapshot that added it, which its sequence number tells. */
  public void keep(StoredEntry kept) {
    long sequence = kept.file().dataSequenceNumber();
    leastSequence = Math.min(leastSequence, sequence);
    write(Status.EXISTING, sequence - 1, sequence, kept.toFileEntry());
  }

  public void delete(ContentFile<?> asRead) {
    FileEntry withoutMetrics = FileEntry.of(asRead, MetricsCodec.absent());
    write(Status.DELETED, version, asRead.dataSequenceNumber(), withoutMetrics);
  }

  private void write(Status status, long ofVersion, @Nullable Long sequence, FileEntry described) {
    Total total = requireNonNull(totals.get(status));
    total.files++;
    total.rows += described.rows();
    entry.writeLong(status.id);
    entry.writeOptional(SnapshotRecord.idOf(ofVersion));
    entry.writeOptional(sequence);
    entry.writeOptional(sequence);
    try {
      writeFile(described);
      file.appendEncoded(entry.take());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeFile(FileEntry described) throws IOException {
    entry.writeLong(described.content().id());
    entry.writeString(described.location());
    entry.writeString(described.format().name());
    writePartition(described.partition());
    entry.writeLong(described.rows());
    entry.writeLong(described.size());
    entry.writeEncoded(described.metrics());
    // No file has key metadata, split offsets or equality ids, and data files are unsorted.
    entry.writeNull();
    entry.writeNull();
    entry.writeNull();
    entry.writeOptional(content == ManifestContent.DATA ? 0L : null);
    boolean hasRowIdsAndVectors = layout.formatVersion() >= 3;
    if (hasRowIdsAndVectors) {
      entry.writeOptional(described.firstRowId());
    }
    String dataFile = described.referencedDataFile();
    entry.writePresence(dataFile != null);
    if (dataFile != null) {
      entry.writeString(dataFile);
    }
    if (hasRowIdsAndVectors) {
      FileEntry.Blob vector = described.vector();
      entry.writeOptional(vector == null ? null : vector.offset());
      entry.writeOptional(vector == null ? null : vector.size());
    }
  }

  @SuppressWarnings("ReferenceEquality") // Another instance is only encoded once more.
  private void writePartition(StructLike values) throws IOException {
    if (values != partition) {
      partition = values;
      encodedPartition = ByteBuffer.wrap(layout.encode(values));
      for (int i = 0; i < summaries.size(); i++) {
        summaries.get(i).add(values.get(i, Object.class));
      }
    }
    entry.writeEncoded(encodedPartition);
  }

  /** The whole file. Nothing may be added afterwards. */
  byte[] finish() throws IOException {
    file.close();
    return bytes.toByteArray();
  }

  /** The finished manifest's row in a manifest list. */
  ManifestFile describe(String location, long length) {
    ManifestFile manifest = BLANK.copy();
    set(manifest, ManifestFile.PATH, location);
    set(manifest, ManifestFile.LENGTH, length);
    set(manifest, ManifestFile.SPEC_ID, layout.spec().specId());
    set(manifest, ManifestFile.MANIFEST_CONTENT, content.id());
    set(manifest, ManifestFile.SEQUENCE_NUMBER, version + 1);
    set(manifest, ManifestFile.MIN_SEQUENCE_NUMBER, leastSequence);
    set(manifest, ManifestFile.SNAPSHOT_ID, SnapshotRecord.idOf(version));
    set(manifest, Status.ADDED, ManifestFile.ADDED_FILES_COUNT, ManifestFile.ADDED_ROWS_COUNT);
    set(
        manifest,
        Status.EXISTING,
        ManifestFile.EXISTING_FILES_COUNT,
        ManifestFile.EXISTING_ROWS_COUNT);
    set(
        manifest,
        Status.DELETED,
        ManifestFile.DELETED_FILES_COUNT,
        ManifestFile.DELETED_ROWS_COUNT);
    set(
        manifest,
        ManifestFile.PARTITION_SUMMARIES,
        summaries.stream().map(PartitionSummary::finish).toList());
    return manifest;
  }

  private void set(
      ManifestFile manifest, Status status, Types.NestedField files, Types.NestedField rows) {
    Total total = requireNonNull(totals.get(status));
    set(manifest, files, total.files);
    set(manifest, rows, total.rows);
  }

  static void set(ManifestFile manifest, Types.NestedField field, Object value) {
    ((StructLike) manifest).set(ManifestFile.schema().columns().indexOf(field), value);
  }

  private static ManifestFile blank() {
    ManifestFile manifest =
        new GenericManifestFile(AvroSchemaUtil.convert(ManifestFile.schema(), "manifest_file"));
    set(manifest, ManifestFile.LENGTH, 0L);
    return manifest;
  }
}
