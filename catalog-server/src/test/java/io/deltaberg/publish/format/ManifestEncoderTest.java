package io.deltaberg.publish.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import io.deltaberg.translate.values.MetricsCodec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Compares our manifests with those of Iceberg's own writer. */
class ManifestEncoderTest {
  private static final long VERSION = 7;
  private static final String LOCATION = "file:///manifest.avro";

  private static final Map<Type, List<Object>> PARTITION_VALUES =
      ImmutableMap.of(
          Types.BooleanType.get(), List.of(true, false),
          Types.IntegerType.get(), List.of(-1, 0, Integer.MAX_VALUE),
          Types.LongType.get(), List.of(Long.MIN_VALUE, 5L),
          Types.FloatType.get(), List.of(Float.NaN, -0f, 0f, 1.5f),
          Types.DoubleType.get(), List.of(Double.NaN, Double.NEGATIVE_INFINITY, 0.1),
          Types.DateType.get(), List.of(-3, 20_000),
          Types.TimestampType.withZone(), List.of(-1L, 1_700_000_000_000_000L),
          Types.StringType.get(), List.of("", "a", "\uFFFD", "\uD83D\uDE00"),
          Types.BinaryType.get(),
              List.of(ByteBuffer.wrap(new byte[] {-1}), ByteBuffer.wrap(new byte[] {1, 2})),
          Types.DecimalType.of(20, 2), List.of(new BigDecimal("-1.50"), new BigDecimal("300.00")));

  @Property(seed = "1", tries = 100)
  void writesWhatIcebergWrites(
      @ForAll long seed,
      @ForAll @IntRange(min = 2, max = 3) int formatVersion,
      @ForAll ManifestContent content,
      @ForAll boolean compressed)
      throws IOException {
    Random random = new Random(seed);
    PartitionSpec spec = spec(random);
    InMemoryOutputFile file = new InMemoryOutputFile(LOCATION);
    @SuppressWarnings("unchecked")
    ManifestWriter<DataFile> iceberg =
        (ManifestWriter<DataFile>)
            (content == ManifestContent.DATA
                ? ManifestFiles.write(formatVersion, spec, file, VERSION)
                : ManifestFiles.writeDeleteManifest(formatVersion, spec, file, VERSION));
    ManifestEncoder ours =
        new ManifestEncoder(
            new ManifestLayout(formatVersion, spec),
            content,
            VERSION,
            compressed ? CodecFactory.deflateCodec(1) : CodecFactory.nullCodec());
    List<ByteBuffer> liveMetrics = new ArrayList<>();

    for (int left = random.nextInt(400); left >= 0; left--) {
      int status = random.nextInt(3);
      ContentFile<?> entry = entry(random, spec, content, formatVersion, status != 0);
      if (write(entry, status, 2 + random.nextInt(5), iceberg, ours)) {
        liveMetrics.add(MetricsCodec.encode(entry));
      }
    }
    iceberg.close();
    byte[] bytes = ours.finish();

    assertThat(contents(bytes)).isEqualTo(contents(file.toByteArray()));
    assertThat(ManifestMetrics.read(bytes)).isEqualTo(liveMetrics);
    assertThat(ManifestMetrics.read(file.toByteArray())).isEqualTo(liveMetrics);
    ManifestFile expected = iceberg.toManifestFile();
    ManifestEncoder.set(expected, ManifestFile.SEQUENCE_NUMBER, VERSION + 1);
    if (expected.minSequenceNumber() < 0) {
      ManifestEncoder.set(expected, ManifestFile.MIN_SEQUENCE_NUMBER, VERSION + 1);
    }
    assertThat(ours.describe(LOCATION, expected.length())).hasToString(expected.toString());
  }

  /** Returns whether the entry is live. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  private static boolean write(
      ContentFile<?> entry,
      int status,
      long sequence,
      ManifestWriter iceberg,
      ManifestEncoder ours) {
    ContentFile<?> asRead = withSequence(entry, sequence);
    switch (status) {
      case 0 -> {
        iceberg.add(entry);
        ours.add(FileEntry.of(entry));
      }
      case 1 -> {
        iceberg.existing(entry, sequence - 1, sequence, sequence);
        ours.keep(new StoredEntry(asRead, MetricsCodec.encode(entry)));
      }
      default -> {
        iceberg.delete((ContentFile) entry.copyWithoutStats(), sequence, sequence);
        ours.delete(asRead);
      }
    }
    return status < 2;
  }

  /** Only Iceberg's reader can give a file a sequence number. */
  private static ContentFile<?> withSequence(ContentFile<?> file, long sequence) {
    Class<? extends ContentFile<?>> type =
        file instanceof DataFile ? DataFile.class : DeleteFile.class;
    return Reflection.newProxy(
        type,
        (proxy, method, arguments) ->
            method.getName().equals("dataSequenceNumber")
                ? sequence
                : method.invoke(file, arguments));
  }

  private static PartitionSpec spec(Random random) {
    List<Types.NestedField> columns = new ArrayList<>();
    for (Type type : PARTITION_VALUES.keySet()) {
      columns.add(Types.NestedField.optional(columns.size() + 1, "column " + columns.size(), type));
    }
    PartitionSpec.Builder spec =
        PartitionSpec.builderFor(new Schema(columns)).withSpecId(random.nextInt(3));
    columns.stream()
        .filter(column -> random.nextInt(4) == 0)
        .forEach(column -> spec.identity(column.name()));
    return spec.build();
  }

  private static ContentFile<?> entry(
      Random random,
      PartitionSpec spec,
      ManifestContent content,
      int formatVersion,
      boolean hasRowIds) {
    GenericRecord partition = GenericRecord.create(spec.partitionType());
    for (int i = 0; i < partition.size(); i++) {
      List<Object> values = PARTITION_VALUES.get(spec.partitionType().fields().get(i).type());
      partition.set(i, random.nextInt(50) == 0 ? null : values.get(random.nextInt(values.size())));
    }
    long rows = random.nextInt(Integer.MAX_VALUE);
    Map<Integer, Long> nulls = new TreeMap<>();
    Map<Integer, ByteBuffer> bounds = new TreeMap<>();
    for (int id = random.nextInt(8); id > 0; id--) {
      nulls.put(id, random.nextLong(rows + 1));
      bounds.put(id, ByteBuffer.wrap(("é".repeat(random.nextInt(70)) + id).getBytes(UTF_8)));
    }
    String path = "file:///ü/" + random.nextLong();
    if (content == ManifestContent.DATA) {
      return DataFiles.builder(spec)
          .withPath(path)
          .withFormat(FileFormat.PARQUET)
          .withPartition(partition)
          .withFileSizeInBytes(random.nextLong(Long.MAX_VALUE))
          .withMetrics(
              new Metrics(
                  rows,
                  null,
                  Maps.transformValues(nulls, count -> rows),
                  nulls,
                  null,
                  bounds,
                  bounds))
          .withFirstRowId(formatVersion >= 3 && hasRowIds ? rows : null)
          .build();
    }
    FileMetadata.Builder deletes =
        FileMetadata.deleteFileBuilder(spec)
            .ofPositionDeletes()
            .withPath(path)
            .withPartition(partition)
            .withFileSizeInBytes(random.nextInt(Integer.MAX_VALUE))
            .withReferencedDataFile(path + ".parquet");
    return formatVersion >= 3
        ? deletes
            .withFormat(FileFormat.PUFFIN)
            .withRecordCount(rows)
            .withContentOffset(4)
            .withContentSizeInBytes(rows)
            .build()
        : deletes
            .withFormat(FileFormat.PARQUET)
            .withMetrics(new Metrics(rows, null, null, null, null, bounds, bounds))
            .build();
  }

  /** The header but for the codec, and then every record. */
  private static List<String> contents(byte[] manifest) throws IOException {
    List<String> contents = new ArrayList<>();
    try (DataFileStream<Object> file =
        new DataFileStream<>(new ByteArrayInputStream(manifest), new GenericDatumReader<>())) {
      file.getMetaKeys().stream()
          .filter(key -> !key.equals("avro.codec"))
          .sorted()
          .forEach(key -> contents.add(key + "=" + file.getMetaString(key)));
      file.forEach(entry -> contents.add(entry.toString()));
    }
    return contents;
  }
}
