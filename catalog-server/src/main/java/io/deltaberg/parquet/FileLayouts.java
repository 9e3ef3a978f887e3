package io.deltaberg.parquet;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Gives files with equal layouts one instance. Thread-safe. */
public final class FileLayouts {
  /** Bounds the heap for a table whose files all differ. */
  public static final int MAX_SHARED = 1024;

  private final Map<FileLayout.Key, FileLayout> shared = new ConcurrentHashMap<>();

  // Files that are read in a row seldom differ, and comparing is quicker than hashing or parsing.
  private volatile @Nullable FileLayout last;
  private volatile @Nullable DescribedArrowSchema lastArrowSchema;

  private record DescribedArrowSchema(ByteBuffer base64, String unusualType) {}

  /** The schema that the next footer probably has. */
  @Nullable ByteBuffer likelySchema() {
    FileLayout likely = last;
    return likely == null ? null : likely.key().schema();
  }

  /** What {@link ArrowSchema#unusualType} gives. */
  String unusualArrowType(ByteBuffer base64) {
    DescribedArrowSchema known = lastArrowSchema;
    if (known == null || !known.base64().equals(base64)) {
      known = new DescribedArrowSchema(base64, ArrowSchema.unusualType(base64));
      lastArrowSchema = known;
    }
    return known.unusualType();
  }

  /**
   * @throws MalformedParquetException if the schema is not valid
   */
  public FileLayout of(FileLayout.Key key) {
    FileLayout layout = last;
    if (layout == null || !layout.key().equals(key)) {
      layout = find(key);
      last = layout;
    }
    return layout;
  }

  private FileLayout find(FileLayout.Key key) {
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
