package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;

import io.deltaberg.parquet.ColumnFacts;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.parquet.ValueRanks;
import io.deltaberg.table.Digests;
import io.deltaberg.translate.values.ColumnBounds;
import io.deltaberg.translate.values.FileMetrics;
import io.deltaberg.translate.values.NullCounts;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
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
record FooterStatistics(FileFacts facts, FileMetrics logged, ValueScans scans) {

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
    return logged.lower().find(id) != null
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
      case INT32 -> length == Integer.BYTES ? (int) ValueRanks.integer(plain) : null;
      case INT64 -> length == Long.BYTES ? ValueRanks.integer(plain) : null;
      case INT96 -> length == 12 ? Binary.fromConstantByteBuffer(plain.duplicate()) : null;
      case BINARY, FIXED_LEN_BYTE_ARRAY -> Binary.fromConstantByteBuffer(plain.duplicate());
      case FLOAT, DOUBLE -> null;
    };
  }

  /**
   * Whether the footer shows a logged null count or bound to be false. Beside a deletion vector, a
   * bound that only deleted rows pass counts as false too, since the footer cannot tell.
   */
  boolean contradictsLog(FileVerdict verdict) {
    return contradictsNullCounts(verdict)
        || passes(logged.lower(), verdict, /* below= */ true)
        || passes(logged.upper(), verdict, /* below= */ false);
  }

  private boolean contradictsNullCounts(FileVerdict verdict) {
    NullCounts counts = logged.nulls();
    for (int i = 0; i < counts.size(); i++) {
      Integer id = counts.id(i);
      if (!verdict.repair().defaults().isEmpty() && !verdict.found().contains(id)) {
        // The writer may have counted as NULL a column that reads as its default.
        return true;
      }
      FileVerdict.Leaf leaf = verdict.leaves().get(id);
      long nulls =
          leaf != null
              ? facts.columns().get(leaf.column()).nulls()
              // A column that the file lacks reads as NULL.
              : verdict.found().contains(id) ? -1 : facts.rows();
      if (nulls >= 0 && nulls != counts.count(i)) {
        return true;
      }
    }
    return false;
  }

  /** Whether some value lies below its bound, or else above it. */
  private boolean passes(ColumnBounds bounds, FileVerdict verdict, boolean below) {
    for (int i = 0; i < bounds.size(); i++) {
      FileVerdict.Leaf leaf = verdict.leaves().get(bounds.id(i));
      if (leaf == null || !leaf.readAsIs()) {
        continue;
      }
      ColumnFacts column = facts.columns().get(leaf.column());
      OptionalLong rank = rank(leaf.stored(), bounds.value(i));
      if (column.hasRange()
          && rank.isPresent()
          && (below ? column.min() < rank.getAsLong() : column.max() > rank.getAsLong())) {
        return true;
      }
    }
    return false;
  }

  /**
   * One of Iceberg's bounds, on the scale of the column's extremes; empty if it has no place there.
   */
  private static OptionalLong rank(PrimitiveType stored, ByteBuffer bound) {
    boolean decimal = stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation;
    return switch (stored.getPrimitiveTypeName()) {
      case INT32, INT64 ->
          decimal ? ValueRanks.ofUnscaled(bound) : OptionalLong.of(ValueRanks.integer(bound));
      case BOOLEAN, FIXED_LEN_BYTE_ARRAY -> ValueRanks.ofUnscaled(bound);
      case FLOAT, DOUBLE -> ValueRanks.ofFloating(bound);
      case BINARY -> decimal ? OptionalLong.empty() : ValueRanks.ofText(bound);
      case INT96 -> OptionalLong.empty();
    };
  }
}
