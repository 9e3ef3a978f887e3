package io.deltaberg.translate.values;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.Metrics;
import org.jspecify.annotations.Nullable;

/**
 * Packs what {@link Statistics#translate} gave into bytes. A translation needs each file's metrics
 * twice, to check them and to write them, and unpacking takes a fifth of the time of parsing.
 */
public final class MetricsCodec {
  private static final int MAX_INT_BYTES = 5;
  private static final int MAX_LONG_BYTES = 10;

  private MetricsCodec() {}

  public static byte[] encode(Metrics metrics) {
    Map<Integer, Long> nulls = metrics.nullValueCounts();
    byte[] bytes =
        new byte
            [MAX_LONG_BYTES
                + MAX_INT_BYTES
                + size(nulls) * (MAX_INT_BYTES + MAX_LONG_BYTES)
                + room(metrics.lowerBounds())
                + room(metrics.upperBounds())];
    int end = BinaryData.encodeLong(metrics.recordCount(), bytes, 0);
    end += BinaryData.encodeInt(nulls == null ? -1 : nulls.size(), bytes, end);
    if (nulls != null) {
      for (Map.Entry<Integer, Long> count : nulls.entrySet()) {
        end += BinaryData.encodeInt(count.getKey(), bytes, end);
        end += BinaryData.encodeLong(count.getValue(), bytes, end);
      }
    }
    end = put(metrics.lowerBounds(), bytes, end);
    return Arrays.copyOf(bytes, put(metrics.upperBounds(), bytes, end));
  }

  private static int size(@Nullable Map<?, ?> metric) {
    return metric == null ? 0 : metric.size();
  }

  private static int room(@Nullable Map<Integer, ByteBuffer> bounds) {
    int room = MAX_INT_BYTES;
    if (bounds != null) {
      for (Map.Entry<Integer, ByteBuffer> bound : bounds.entrySet()) {
        room += 2 * MAX_INT_BYTES + bound.getValue().remaining();
      }
    }
    return room;
  }

  private static int put(@Nullable Map<Integer, ByteBuffer> bounds, byte[] bytes, int start) {
    int end = start + BinaryData.encodeInt(bounds == null ? -1 : bounds.size(), bytes, start);
    if (bounds != null) {
      for (Map.Entry<Integer, ByteBuffer> bound : bounds.entrySet()) {
        ByteBuffer value = bound.getValue();
        end += BinaryData.encodeInt(bound.getKey(), bytes, end);
        end += BinaryData.encodeInt(value.remaining(), bytes, end);
        value.get(value.position(), bytes, end, value.remaining());
        end += value.remaining();
      }
    }
    return end;
  }

  public static Metrics decode(byte[] bytes) {
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
    try {
      Long rows = in.readLong();
      int count = in.readInt();
      MetricMap<Long> values = null;
      MetricMap<Long> nulls = null;
      if (count >= 0) {
        values = new MetricMap<>(count);
        nulls = new MetricMap<>(count);
        for (int i = 0; i < count; i++) {
          Integer id = in.readInt();
          values.add(id, rows);
          nulls.add(id, in.readLong());
        }
      }
      return new Metrics(rows, null, values, nulls, null, bounds(in), bounds(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable Map<Integer, ByteBuffer> bounds(BinaryDecoder in) throws IOException {
    int count = in.readInt();
    if (count < 0) {
      return null;
    }
    MetricMap<ByteBuffer> bounds = new MetricMap<>(count);
    for (int i = 0; i < count; i++) {
      bounds.add(in.readInt(), in.readBytes(null));
    }
    return bounds;
  }
}
