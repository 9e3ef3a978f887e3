package io.deltaberg.translate.values;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One metric of one file, by field id. It is filled once and then only iterated by the manifest
 * writer, so it does without hashing, which is a tenth of a large translation.
 */
final class MetricMap<V> extends AbstractMap<Integer, V> {
  private final List<Map.Entry<Integer, V>> entries;

  MetricMap(int capacity) {
    entries = new ArrayList<>(capacity);
  }

  /** The id must be new. */
  void add(Integer id, V value) {
    entries.add(Map.entry(id, value));
  }

  @Override
  public Set<Map.Entry<Integer, V>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public Iterator<Map.Entry<Integer, V>> iterator() {
        return entries.iterator();
      }

      @Override
      public int size() {
        return entries.size();
      }
    };
  }
}
