package io.deltaberg.publish.format;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.InternalWriter;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/** What all manifests of one partition spec and format version have in common. Thread-safe. */
final class ManifestLayout {
  /** Working a schema out takes longer than writing a small manifest, and most tables share one. */
  private static final LoadingCache<EntryType, AvroFile> FILES =
      Caffeine.newBuilder().maximumSize(256).executor(Runnable::run).build(ManifestLayout::fileOf);

  private record EntryType(int formatVersion, Types.StructType partition) {}

  private final int formatVersion;
  private final PartitionSpec spec;
  private final AvroFile file;
  private final DatumWriter<StructLike> partitions;
  private final Map<String, String> header;

  ManifestLayout(int formatVersion, PartitionSpec spec) {
    this.formatVersion = formatVersion;
    this.spec = spec;
    this.file = FILES.get(new EntryType(formatVersion, spec.partitionType()));
    this.partitions =
        InternalWriter.create(
            file.schema()
                .getField("data_file")
                .schema()
                .getField(DataFile.PARTITION_NAME)
                .schema());
    this.header =
        Map.of(
            "schema", SchemaParser.toJson(spec.schema()),
            "partition-spec",
                JsonUtil.parse(
                    PartitionSpecParser.toJson(spec), json -> json.get("fields").toString()),
            "partition-spec-id", Integer.toString(spec.specId()),
            "format-version", Integer.toString(formatVersion));
  }

  /** {@link ManifestEncoder} writes the fields in this order. */
  private static AvroFile fileOf(EntryType type) {
    List<Types.NestedField> fields =
        Lists.newArrayList(
            DataFile.CONTENT.asRequired(),
            DataFile.FILE_PATH,
            DataFile.FILE_FORMAT,
            required(
                DataFile.PARTITION_ID,
                DataFile.PARTITION_NAME,
                type.partition(),
                DataFile.PARTITION_DOC),
            DataFile.RECORD_COUNT,
            DataFile.FILE_SIZE,
            DataFile.COLUMN_SIZES,
            DataFile.VALUE_COUNTS,
            DataFile.NULL_VALUE_COUNTS,
            DataFile.NAN_VALUE_COUNTS,
            DataFile.LOWER_BOUNDS,
            DataFile.UPPER_BOUNDS,
            DataFile.KEY_METADATA,
            DataFile.SPLIT_OFFSETS,
            DataFile.EQUALITY_IDS,
            DataFile.SORT_ORDER_ID);
    fields.addAll(
        type.formatVersion() >= 3
            ? List.of(
                DataFile.FIRST_ROW_ID,
                DataFile.REFERENCED_DATA_FILE,
                DataFile.CONTENT_OFFSET,
                DataFile.CONTENT_SIZE)
            : List.of(DataFile.REFERENCED_DATA_FILE));
    return new AvroFile(
        "manifest_entry",
        new Schema(
            required(0, "status", Types.IntegerType.get()),
            optional(1, "snapshot_id", Types.LongType.get()),
            optional(3, "sequence_number", Types.LongType.get()),
            optional(4, "file_sequence_number", Types.LongType.get()),
            required(2, "data_file", Types.StructType.of(fields))));
  }

  int formatVersion() {
    return formatVersion;
  }

  PartitionSpec spec() {
    return spec;
  }

  /** Begins a manifest, whose entries must be given already encoded. */
  DataFileWriter<?> create(ManifestContent content, CodecFactory codec, OutputStream out)
      throws IOException {
    Map<String, String> all = new HashMap<>(header);
    all.put("content", content == ManifestContent.DATA ? "data" : "deletes");
    return file.create(new GenericDatumWriter<>(), all, codec, out);
  }

  byte[] encode(StructLike partition) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    partitions.write(partition, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }
}
