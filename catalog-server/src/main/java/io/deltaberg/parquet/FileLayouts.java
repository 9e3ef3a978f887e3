package io.deltaberg.parquet;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Gives files with equal layouts one instance. Thread-safe. */
public final class FileLayouts {
  /** Bounds the heap for a table whose files all differ. */
  public static final int MAX_SHARED = 1024;

  private final Map<FileLayout.Key, FileLayout> shared = new ConcurrentHashMap<>();

  /**
   * @throws MalformedParquetException if the schema is not valid
   */
  public FileLayout of(FileLayout.Key key) {
    FileLayout known = shared.get(key);
    if (known != null) {
      return known;
    }
    if (shared.size() >= MAX_SHARED) {
      shared.clear();
    }
    FileLayout layout = new FileLayout(key);
    return shared.computeIfAbsent(layout.key(), own -> layout);
  }
}
