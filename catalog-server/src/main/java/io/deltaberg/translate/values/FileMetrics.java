package io.deltaberg.translate.values;

/**
 * What the log says for certain about the columns of one file. A large table has millions of counts
 * and bounds, so they lie in arrays, and not in Iceberg's maps of objects.
 */
public record FileMetrics(NullCounts nulls, ColumnBounds lower, ColumnBounds upper) {
  /** Of a file whose statistics are malformed or false. */
  public static final FileMetrics NONE =
      new FileMetrics(new NullCounts(0), new ColumnBounds(0), new ColumnBounds(0));

  /** Whether they come from statistics that could be read and trusted, even if those were empty. */
  public boolean isKnown() {
    return !equals(NONE);
  }
}
