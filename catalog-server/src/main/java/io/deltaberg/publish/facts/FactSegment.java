package io.deltaberg.publish.facts;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.deltaberg.parquet.ColumnFacts;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.parquet.FileLayout;
import io.deltaberg.parquet.FileLayouts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/**
 * One file of facts, as it is being built, and the reading of such files. The bytes are described
 * in docs/stored-format.md.
 */
final class FactSegment {
  /** Raised when facts are added or change. Segments of another version are passed over. */
  private static final int VERSION = 1;

  private static final int COMPLETE = 1;
  private static final int HAS_RANGE = 2;
  private static final int HAS_CONSTANT = 4;

  private final ByteArrayBuilder bytes = new ByteArrayBuilder();
  private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, null);
  private final Map<FileLayout, Integer> layouts = new HashMap<>();
  private int files;

  int files() {
    return files;
  }

  /** Roughly, in bytes. */
  int size() {
    return bytes.size();
  }

  void add(StoredFacts file) {
    try {
      if (files++ == 0) {
        out.writeInt(VERSION);
      }
      out.writeLong(file.pathHash());
      out.writeLong(file.stamp());
      out.writeInt(file.statsHash());
      out.writeLong(file.facts().size());
      out.writeLong(file.facts().rows());
      write(file.facts().layout());
      for (ColumnFacts column : file.facts().columns()) {
        write(column);
      }
      out.writeInt(file.scans().size());
      for (Map.Entry<String, Long> scan : file.scans().entrySet()) {
        out.writeString(scan.getKey());
        out.writeLong(scan.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Its number in the segment, and on its first use the layout itself. */
  private void write(FileLayout layout) throws IOException {
    Integer known = layouts.get(layout);
    out.writeInt(known == null ? layouts.size() : known);
    if (known != null) {
      return;
    }
    layouts.put(layout, layouts.size());
    FileLayout.Key key = layout.key();
    out.writeBytes(key.schema().duplicate());
    out.writeString(key.writer());
    out.writeInt(key.metadata().size());
    for (Map.Entry<String, String> pair : new TreeMap<>(key.metadata()).entrySet()) {
      out.writeString(pair.getKey());
      out.writeString(pair.getValue());
    }
    out.writeInt(key.flags());
    out.writeInt(key.codings().remaining());
    for (int i = 0; i < key.codings().remaining(); i++) {
      out.writeInt(key.codings().get(i));
    }
  }

  private void write(ColumnFacts column) throws IOException {
    ByteBuffer constant = column.constant();
    out.writeInt(
        (column.complete() ? COMPLETE : 0)
            | (column.hasRange() ? HAS_RANGE : 0)
            | (constant != null ? HAS_CONSTANT : 0));
    out.writeLong(column.nulls());
    if (column.hasRange()) {
      out.writeLong(column.min());
      out.writeLong(column.max() - column.min());
    }
    if (constant != null) {
      out.writeBytes(constant.duplicate());
    }
  }

  /** The whole file. Nothing may be added afterwards. */
  byte[] finish() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    int length = bytes.size();
    bytes.appendFourBytes(0);
    byte[] segment = bytes.toByteArray();
    ByteBuffer.wrap(segment).putInt(length, checksum(segment, length));
    return segment;
  }

  /** Visits each file's facts. A damaged segment has none. */
  static void read(byte[] segment, FileLayouts shared, Consumer<StoredFacts> visitor) {
    int length = segment.length - Integer.BYTES;
    // A small number takes one byte, which holds twice its value.
    if (length <= 0
        || segment[0] != 2 * VERSION
        || ByteBuffer.wrap(segment).getInt(length) != checksum(segment, length)) {
      return;
    }
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(segment, 1, length - 1, null);
    List<FileLayout> layouts = new ArrayList<>();
    while (true) {
      StoredFacts file;
      try {
        if (in.isEnd()) {
          return;
        }
        file = readFile(in, layouts, shared);
      } catch (IOException | RuntimeException damaged) {
        return;
      }
      visitor.accept(file);
    }
  }

  private static StoredFacts readFile(
      BinaryDecoder in, List<FileLayout> layouts, FileLayouts shared) throws IOException {
    long pathHash = in.readLong();
    long stamp = in.readLong();
    int statsHash = in.readInt();
    long size = in.readLong();
    long rows = in.readLong();
    int number = in.readInt();
    if (number == layouts.size()) {
      layouts.add(shared.of(readLayout(in)));
    }
    FileLayout layout = layouts.get(number);
    List<ColumnFacts> columns = new ArrayList<>(layout.columns().size());
    while (columns.size() < layout.columns().size()) {
      columns.add(readColumn(in));
    }
    Map<String, Long> scans = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      scans.put(in.readString(), in.readLong());
    }
    return new StoredFacts(
        pathHash, stamp, statsHash, new FileFacts(size, rows, layout, columns), scans);
  }

  private static FileLayout.Key readLayout(BinaryDecoder in) throws IOException {
    ByteBuffer schema = in.readBytes(null);
    String writer = in.readString();
    Map<String, String> metadata = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      metadata.put(in.readString(), in.readString());
    }
    int flags = in.readInt();
    // Each column takes more than two bytes of the schema.
    int[] codings = new int[Math.min(in.readInt(), schema.remaining())];
    for (int i = 0; i < codings.length; i++) {
      codings[i] = in.readInt();
    }
    return new FileLayout.Key(schema, writer, metadata, flags, IntBuffer.wrap(codings));
  }

  private static ColumnFacts readColumn(BinaryDecoder in) throws IOException {
    int parts = in.readInt();
    long nulls = in.readLong();
    boolean hasRange = (parts & HAS_RANGE) != 0;
    long min = hasRange ? in.readLong() : Long.MAX_VALUE;
    long max = hasRange ? min + in.readLong() : Long.MIN_VALUE;
    ByteBuffer constant = (parts & HAS_CONSTANT) != 0 ? in.readBytes(null) : null;
    return new ColumnFacts(nulls, min, max, (parts & COMPLETE) != 0, constant);
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
