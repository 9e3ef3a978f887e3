package io.deltaberg.translate.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * The lower or the upper bounds of one file's columns, in Iceberg's binary form. They are held as a
 * manifest holds them: each is a pair of a field id and bytes.
 */
public final class ColumnBounds {
  private static final int USUAL_PAIR_BYTES = 14;

  private final AvroBuffer pairs;

  /** Three numbers for each bound: its field id, where its bytes end, and how many they are. */
  private int[] places;

  private int size;

  ColumnBounds(int capacity) {
    pairs = new AvroBuffer(capacity * USUAL_PAIR_BYTES);
    places = new int[3 * capacity];
  }

  /**
   * Iceberg's own conversion makes a buffer for each value, and is slow for text.
   *
   * @param value in Iceberg's internal form
   */
  void add(int id, Type type, Object value) {
    if (value instanceof Long number) {
      addNumber(id, number, Long.BYTES);
    } else if (value instanceof Integer number) {
      addNumber(id, number, Integer.BYTES);
    } else if (value instanceof Double number) {
      addNumber(id, Double.doubleToLongBits(number), Long.BYTES);
    } else if (value instanceof String text) {
      add(id, ByteBuffer.wrap(text.getBytes(UTF_8)));
    } else {
      add(id, Conversions.toByteBuffer(type, value));
    }
  }

  void add(int id, ByteBuffer bytes) {
    pairs.writeLong(id);
    pairs.writeBytes(bytes);
    note(id, bytes.remaining());
  }

  private void addNumber(int id, long bits, int length) {
    pairs.writeLong(id);
    pairs.writeLittleEndian(bits, length);
    note(id, length);
  }

  private void note(int id, int length) {
    if (3 * size == places.length) {
      places = Arrays.copyOf(places, 2 * places.length + 3);
    }
    places[3 * size] = id;
    places[3 * size + 1] = pairs.length();
    places[3 * size + 2] = length;
    size++;
  }

  public int size() {
    return size;
  }

  public int id(int index) {
    return places[3 * index];
  }

  /** A view that callers must not change. */
  public ByteBuffer value(int index) {
    int length = places[3 * index + 2];
    return pairs.view(places[3 * index + 1] - length, length);
  }

  /** Searches all bounds, so it is for the few columns that need it. */
  public @Nullable ByteBuffer find(int id) {
    for (int i = 0; i < size; i++) {
      if (id(i) == id) {
        return value(i);
      }
    }
    return null;
  }

  ByteBuffer encodedPairs() {
    return pairs.view(0, pairs.length());
  }

  public Map<Integer, ByteBuffer> toMap() {
    Map<Integer, ByteBuffer> byId = new HashMap<>();
    for (int i = 0; i < size; i++) {
      byId.put(id(i), value(i));
    }
    return byId;
  }
}
