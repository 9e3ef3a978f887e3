package io.deltaberg.publish.format;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.ByteBuffers;

/**
 * Finds the encoded metrics of a manifest's entries. Iceberg's reader turns them into maps, which
 * takes most of the time of a rewrite that only copies them.
 */
final class ManifestMetrics {
  private ManifestMetrics() {}

  /** Those of the live entries, in order. A damaged manifest may give an exception of any kind. */
  static List<ByteBuffer> read(byte[] manifest) throws IOException {
    List<ByteBuffer> found = new ArrayList<>();
    try (DataFileStream<Object> file =
        new DataFileStream<>(new ByteArrayInputStream(manifest), new GenericDatumReader<>())) {
      List<Schema.Field> entry = file.getSchema().getFields();
      Schema dataFile = entry.get(entry.size() - 1).schema();
      List<Schema.Field> fields = dataFile.getFields();
      int first = dataFile.getField(DataFile.COLUMN_SIZES.name()).pos();
      int end = dataFile.getField(DataFile.UPPER_BOUNDS.name()).pos() + 1;
      while (file.hasNext()) {
        long entries = file.getBlockCount();
        // The stream reuses its buffer for the next block.
        byte[] block = ByteBuffers.toByteArray(ByteBuffers.copy(file.nextBlock()));
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(block, null);
        for (; entries > 0; entries--) {
          boolean live = in.readInt() != ManifestEncoder.Status.DELETED.id;
          skip(entry.subList(1, entry.size() - 1), in);
          skip(fields.subList(0, first), in);
          int leftAtStart = in.inputStream().available();
          skip(fields.subList(first, end), in);
          int length = leftAtStart - in.inputStream().available();
          skip(fields.subList(end, fields.size()), in);
          if (live) {
            found.add(ByteBuffer.wrap(block, block.length - leftAtStart, length));
          }
        }
      }
    }
    return found;
  }

  private static void skip(List<Schema.Field> fields, BinaryDecoder in) throws IOException {
    for (Schema.Field field : fields) {
      GenericDatumReader.skip(field.schema(), in);
    }
  }
}
