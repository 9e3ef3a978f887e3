package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.parquet.ColumnFacts;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.table.Digests;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.iceberg.Metrics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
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
        : scans.least(leaf.column(), "time", time, Long.MAX_VALUE);
  }

  /**
   * Whether every row of a top-level column has one given value. The column is read only if the
   * footer cannot tell.
   *
   * @param expected in Iceberg's internal form; null for NULL
   */
  boolean holdsOnly(FileVerdict.Leaf leaf, String deltaType, @Nullable Object expected) {
    ColumnFacts column = facts.columns().get(leaf.column());
    if (facts.rows() == 0 || (expected == null && column.nulls() >= 0)) {
      return facts.rows() == 0 || column.nulls() == facts.rows();
    }
    ValueRepair standard = requireNonNull(ValueRepair.of(leaf.stored(), deltaType, null));
    Object wanted = expected == null ? null : ConstantColumn.stored(standard.type(), expected);
    ToLongFunction<Object> matches =
        value -> {
          try {
            return standard.convert().apply(value).equals(wanted) ? 1 : 0;
          } catch (ArithmeticException tooLarge) {
            return 0;
          }
        };
    Object constant = column.nulls() == 0 ? constant(leaf.stored(), column.constant()) : null;
    if (constant != null) {
      return matches.applyAsLong(constant) == 1;
    }
    String measure =
        "equals " + Digests.of(deltaType + ConstantColumn.row(standard.type(), expected));
    return scans.least(leaf.column(), measure, matches, expected == null ? 1 : 0) > 0;
  }

  /** Null for floats, whose statistics leave NaN out. */
  private static @Nullable Object constant(PrimitiveType stored, @Nullable ByteBuffer plain) {
    if (plain == null) {
      return null;
    }
    int length = plain.remaining();
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> length == 1 ? plain.get(plain.position()) != 0 : null;
      case INT32 -> length == Integer.BYTES ? (int) integer(plain) : null;
      case INT64 -> length == Long.BYTES ? integer(plain) : null;
      case INT96 -> length == 12 ? Binary.fromConstantByteBuffer(plain.duplicate()) : null;
      case BINARY, FIXED_LEN_BYTE_ARRAY -> Binary.fromConstantByteBuffer(plain.duplicate());
      case FLOAT, DOUBLE -> null;
    };
  }

  /** Footers give exact null counts, and exact extremes for whole numbers, dates and times. */
  boolean contradictsLog(FileVerdict verdict) {
    // Without null counts the bounds may describe only the rows that a deletion vector leaves.
    if (logged.nullValueCounts() == null) {
      return false;
    }
    for (Map.Entry<Integer, Long> logs : logged.nullValueCounts().entrySet()) {
      if (!verdict.found().contains(logs.getKey()) && !verdict.repair().defaults().isEmpty()) {
        // The writer may have counted as NULL a column that reads as its default.
        return true;
      }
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
