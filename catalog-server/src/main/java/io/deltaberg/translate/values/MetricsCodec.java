package io.deltaberg.translate.values;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToLongFunction;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a file's metrics as a manifest holds them: the six optional maps from {@code
 * column_sizes} to {@code upper_bounds}. A translation encodes them when it has checked them, and
 * later copies the bytes into a manifest.
 *
 * <p>Each column with a null count has the file's rows as its value count. Delta logs neither
 * column sizes nor counts of NaN.
 */
public final class MetricsCodec {
  private static final int USUAL_COUNT_BYTES = 10;
  private static final int HEADER_BYTES = 32;

  private MetricsCodec() {}

  /** For an entry that no reader filters by. */
  public static ByteBuffer absent() {
    return encode(0, null, null, null);
  }

  /** For a live data file. Its maps are never absent, because Polars fails on that. */
  public static ByteBuffer encode(long rows, FileMetrics metrics) {
    return encode(rows, metrics.nulls(), metrics.lower(), metrics.upper());
  }

  /** Takes only the null counts and the bounds, which are all that our own files have. */
  public static ByteBuffer encode(ContentFile<?> file) {
    NullCounts nulls = null;
    if (file.nullValueCounts() != null) {
      nulls = new NullCounts(file.nullValueCounts().size());
      file.nullValueCounts().forEach(nulls::add);
    }
    return encode(
        file.recordCount(), nulls, bounds(file.lowerBounds()), bounds(file.upperBounds()));
  }

  private static @Nullable ColumnBounds bounds(@Nullable Map<Integer, ByteBuffer> byId) {
    if (byId == null) {
      return null;
    }
    ColumnBounds bounds = new ColumnBounds(byId.size());
    byId.forEach(bounds::add);
    return bounds;
  }

  private static ByteBuffer encode(
      long rows,
      @Nullable NullCounts nulls,
      @Nullable ColumnBounds lower,
      @Nullable ColumnBounds upper) {
    AvroBuffer out =
        new AvroBuffer(
            HEADER_BYTES
                + (nulls == null ? 0 : USUAL_COUNT_BYTES * nulls.size())
                + (lower == null ? 0 : lower.encodedPairs().remaining())
                + (upper == null ? 0 : upper.encodedPairs().remaining()));
    writeCounts(rows, nulls, out);
    writeBounds(lower, out);
    writeBounds(upper, out);
    return out.take();
  }

  /** Absent maps come back empty. */
  public static FileMetrics decode(ByteBuffer encoded) {
    try {
      BinaryDecoder in = decoder(encoded);
      return new FileMetrics(readNullCounts(in, Set.of()), readBounds(in), readBounds(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Encoded metrics with the null counts of some more columns, which win over those in them.
   *
   * @param known by field id
   */
  public static ByteBuffer withNullCounts(ByteBuffer encoded, long rows, Map<Integer, Long> known) {
    if (known.isEmpty()) {
      return encoded;
    }
    try {
      BinaryDecoder in = decoder(encoded);
      NullCounts nulls = readNullCounts(in, known.keySet());
      known.forEach(nulls::add);
      AvroBuffer out =
          new AvroBuffer(HEADER_BYTES + encoded.remaining() + USUAL_COUNT_BYTES * known.size());
      writeCounts(rows, nulls, out);
      int boundsLength = in.inputStream().available();
      out.writeEncoded(encoded.slice(encoded.limit() - boundsLength, boundsLength));
      return out.take();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes the four maps before the bounds. */
  private static void writeCounts(long rows, @Nullable NullCounts nulls, AvroBuffer out) {
    out.writeNull();
    writeCountMap(nulls, index -> rows, out);
    writeCountMap(nulls, index -> requireNonNull(nulls).count(index), out);
    out.writeNull();
  }

  private static void writeCountMap(
      @Nullable NullCounts columns, IntToLongFunction count, AvroBuffer out) {
    out.writePresence(columns != null);
    if (columns != null) {
      out.writeLong(columns.size());
      for (int i = 0; i < columns.size(); i++) {
        out.writeLong(columns.id(i));
        out.writeLong(count.applyAsLong(i));
      }
      endMap(columns.size(), out);
    }
  }

  private static void writeBounds(@Nullable ColumnBounds bounds, AvroBuffer out) {
    out.writePresence(bounds != null);
    if (bounds != null) {
      out.writeLong(bounds.size());
      out.writeEncoded(bounds.encodedPairs());
      endMap(bounds.size(), out);
    }
  }

  /** A map is an array of pairs, here in one block. A block of no pairs ends the array. */
  private static void endMap(int pairs, AvroBuffer out) {
    if (pairs > 0) {
      out.writeLong(0);
    }
  }

  private static BinaryDecoder decoder(ByteBuffer encoded) {
    return DecoderFactory.get()
        .binaryDecoder(
            encoded.array(), encoded.arrayOffset() + encoded.position(), encoded.remaining(), null);
  }

  /** Reads the four maps before the bounds. */
  private static NullCounts readNullCounts(BinaryDecoder in, Set<Integer> except)
      throws IOException {
    skipCounts(in);
    NullCounts counts = new NullCounts(skipCounts(in) + except.size());
    for (long left = startMap(in); left > 0; left = afterPair(left, in)) {
      int id = in.readInt();
      long count = in.readLong();
      if (!except.contains(id)) {
        counts.add(id, count);
      }
    }
    skipCounts(in);
    return counts;
  }

  /** Returns how many there were. */
  @CanIgnoreReturnValue
  private static int skipCounts(BinaryDecoder in) throws IOException {
    int pairs = 0;
    for (long left = startMap(in); left > 0; left = afterPair(left, in), pairs++) {
      in.readInt();
      in.readLong();
    }
    return pairs;
  }

  private static ColumnBounds readBounds(BinaryDecoder in) throws IOException {
    ColumnBounds bounds = new ColumnBounds(0);
    for (long left = startMap(in); left > 0; left = afterPair(left, in)) {
      bounds.add(in.readInt(), in.readBytes(null));
    }
    return bounds;
  }

  /** The number of pairs in the first block of an optional map. */
  private static long startMap(BinaryDecoder in) throws IOException {
    return in.readIndex() == 0 ? 0 : in.readArrayStart();
  }

  private static long afterPair(long leftInBlock, BinaryDecoder in) throws IOException {
    return leftInBlock > 1 ? leftInBlock - 1 : in.arrayNext();
  }
}
