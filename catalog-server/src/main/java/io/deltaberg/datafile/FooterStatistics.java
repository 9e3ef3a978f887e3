package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.parquet.ColumnFacts;
import io.deltaberg.parquet.FileFacts;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.iceberg.Metrics;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.jspecify.annotations.Nullable;

/**
 * What a footer's statistics, beside the log's, say about one file's values.
 *
 * @param logged what the log says about the file
 */
record FooterStatistics(FileFacts facts, Metrics logged, ValueScans scans) {

  /** The columns that hold a value that differs between the file's calendar and Iceberg's. */
  Set<Integer> legacyColumns(FileVerdict verdict) {
    Set<Integer> columns = new HashSet<>();
    verdict
        .leaves()
        .forEach(
            (id, leaf) -> {
              if (leaf.firstSafeValue() != Long.MIN_VALUE
                  && leastTime(id, leaf) < leaf.firstSafeValue()) {
                columns.add(leaf.column());
              }
            });
    return columns;
  }

  private long leastTime(int id, FileVerdict.Leaf leaf) {
    ToLongFunction<Object> time =
        leaf.stored().getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation
            ? day -> ((Number) day).longValue()
            : requireNonNull(ValueRepair.micros(leaf.stored()));
    ColumnFacts column = facts.columns().get(leaf.column());
    if (column.complete()) {
      return column.hasRange() ? time.applyAsLong(column.min()) : Long.MAX_VALUE;
    }
    // No bound is ever taken from the log for a date early enough to differ.
    return orEmpty(logged.lowerBounds()).containsKey(id)
        ? Long.MAX_VALUE
        : scans.least(leaf.column(), "time", time);
  }

  /** Footers give exact null counts, and exact extremes for whole numbers, dates and times. */
  boolean contradictsLog(FileVerdict verdict) {
    // Without null counts the bounds may describe only the rows that a deletion vector leaves.
    if (logged.nullValueCounts() == null) {
      return false;
    }
    for (Map.Entry<Integer, Long> logs : logged.nullValueCounts().entrySet()) {
      FileVerdict.Leaf leaf = verdict.leaves().get(logs.getKey());
      long nulls =
          leaf != null
              ? facts.columns().get(leaf.column()).nulls()
              // A column that the file lacks reads as NULL.
              : verdict.found().contains(logs.getKey()) ? -1 : facts.rows();
      if (nulls >= 0 && nulls != logs.getValue()) {
        return true;
      }
    }
    for (Map.Entry<Integer, ByteBuffer> lower : orEmpty(logged.lowerBounds()).entrySet()) {
      ColumnFacts column = range(verdict.leaves().get(lower.getKey()));
      if (column != null && column.min() < integer(lower.getValue())) {
        return true;
      }
    }
    for (Map.Entry<Integer, ByteBuffer> upper : orEmpty(logged.upperBounds()).entrySet()) {
      ColumnFacts column = range(verdict.leaves().get(upper.getKey()));
      if (column != null && column.max() > integer(upper.getValue())) {
        return true;
      }
    }
    return false;
  }

  /** Null unless the column's extremes can be compared with Iceberg's bounds. */
  private @Nullable ColumnFacts range(FileVerdict.@Nullable Leaf leaf) {
    if (leaf == null
        || !leaf.readAsIs()
        || leaf.stored().getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation) {
      return null;
    }
    ColumnFacts column = facts.columns().get(leaf.column());
    return column.hasRange() ? column : null;
  }

  private static long integer(ByteBuffer bound) {
    ByteBuffer bytes = bound.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    return bytes.remaining() == Integer.BYTES ? bytes.getInt() : bytes.getLong();
  }

  private static <T> Map<Integer, T> orEmpty(@Nullable Map<Integer, T> metric) {
    return requireNonNullElse(metric, Map.of());
  }
}
