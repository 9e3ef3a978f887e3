package io.deltaberg.translate.values;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The null counts of one file's columns, each with its field id. */
public final class NullCounts {
  private int[] ids;
  private long[] counts;
  private int size;

  NullCounts(int capacity) {
    ids = new int[capacity];
    counts = new long[capacity];
  }

  void add(int id, long count) {
    if (size == ids.length) {
      ids = Arrays.copyOf(ids, 2 * size + 1);
      counts = Arrays.copyOf(counts, ids.length);
    }
    ids[size] = id;
    counts[size++] = count;
  }

  public int size() {
    return size;
  }

  public int id(int index) {
    return ids[index];
  }

  public long count(int index) {
    return counts[index];
  }

  public int[] ids() {
    return Arrays.copyOf(ids, size);
  }

  public Map<Integer, Long> toMap() {
    Map<Integer, Long> byId = new HashMap<>();
    for (int i = 0; i < size; i++) {
      byId.put(ids[i], counts[i]);
    }
    return byId;
  }
}
