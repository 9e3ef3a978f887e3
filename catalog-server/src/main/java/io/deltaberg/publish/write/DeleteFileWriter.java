package io.deltaberg.publish.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.delta.protocol.DeletionVector;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.Uploads;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Turns a deletion vector into a delete file for its one data file. Thread-safe. */
record DeleteFileWriter(TableSource table, Uploads uploads, int formatVersion) {
  /** Fewer positions take less room than the footer, and less time than starting a compressor. */
  private static final int WORTH_COMPRESSING = 64;

  private static final int PATH_ID = MetadataColumns.DELETE_FILE_PATH.fieldId();
  private static final MessageType POSITIONS =
      MessageTypeParser.parseMessageType(
          "message table { required binary file_path (STRING) = %d; required int64 pos = %d; }"
              .formatted(PATH_ID, MetadataColumns.DELETE_FILE_POS.fieldId()));

  DeleteFile write(
      DeletionVector vector,
      long[] positions,
      String dataFile,
      PartitionSpec spec,
      StructLike partition) {
    FileFormat format = formatVersion >= 3 ? FileFormat.PUFFIN : FileFormat.PARQUET;
    InMemoryOutputFile file =
        new InMemoryOutputFile(new OutputPaths(table.folder()).newDeleteFile(vector, format));
    try {
      DeleteFile entry =
          format == FileFormat.PUFFIN
              ? puffin(file, positions, dataFile, spec, partition)
              : parquet(file, positions, dataFile, spec, partition);
      uploads.put(file.location(), file.toByteArray());
      return entry;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Delta's file holds the same bytes, but PyIceberg and DuckDB insist on real Puffin. */
  private static DeleteFile puffin(
      InMemoryOutputFile file,
      long[] positions,
      String dataFile,
      PartitionSpec spec,
      StructLike partition)
      throws IOException {
    BaseDVFileWriter writer = new BaseDVFileWriter(() -> file, path -> null);
    try (writer) {
      for (long position : positions) {
        writer.delete(dataFile, position, spec, partition);
      }
    }
    return writer.result().deleteFiles().get(0);
  }

  private static DeleteFile parquet(
      InMemoryOutputFile file,
      long[] positions,
      String dataFile,
      PartitionSpec spec,
      StructLike partition)
      throws IOException {
    Binary path = Binary.fromConstantByteArray(dataFile.getBytes(UTF_8));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new ParquetOutput(file))
            .withConf(ParquetFiles.CONFIGURATION)
            .withType(POSITIONS)
            .withCompressionCodec(
                positions.length < WORTH_COMPRESSING
                    ? CompressionCodecName.UNCOMPRESSED
                    : CompressionCodecName.ZSTD)
            .withDictionaryEncoding("pos", false)
            .withPageSize(64 << 10)
            .build()) {
      for (long position : positions) {
        writer.write(new SimpleGroup(POSITIONS).append("file_path", path).append("pos", position));
      }
    }
    // Older readers find the data file by equal bounds, newer ones by the reference.
    Map<Integer, ByteBuffer> bounds = Map.of(PATH_ID, ByteBuffer.wrap(dataFile.getBytes(UTF_8)));
    return FileMetadata.deleteFileBuilder(spec)
        .ofPositionDeletes()
        .withPath(file.location())
        .withFormat(FileFormat.PARQUET)
        .withPartition(partition)
        .withFileSizeInBytes(file.toByteArray().length)
        .withMetrics(new Metrics((long) positions.length, null, null, null, null, bounds, bounds))
        .withReferencedDataFile(dataFile)
        .build();
  }

  private record ParquetOutput(InMemoryOutputFile file) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      org.apache.iceberg.io.PositionOutputStream out = file.create();
      return new DelegatingPositionOutputStream(out) {
        @Override
        public long getPos() throws IOException {
          return out.getPos();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
