package io.deltaberg.parquet;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a footer's statistics say about one leaf column, over all row groups.
 *
 * @param nulls -1 if some row group does not count them
 * @param min of an INT32 or INT64 column, as a signed number, so that an unsigned column fits in
 *     the signed type if this is not negative. Of other types, its rank by {@link ValueRanks}.
 *     Above {@code max} if there is none
 * @param complete whether {@code min} and {@code max} are exact and cover every value, and not only
 *     those of some row groups
 * @param constant the plain encoding of the one value that all rows have, apart from nulls and NaN;
 *     null if the statistics do not show that
 */
public record ColumnFacts(
    long nulls, long min, long max, boolean complete, @Nullable ByteBuffer constant) {

  /** Of a column without values. */
  static final ColumnFacts EMPTY = new ColumnFacts(0, Long.MAX_VALUE, Long.MIN_VALUE, true, null);

  public boolean hasRange() {
    return min <= max;
  }

  private boolean hasValues() {
    return hasRange() || !complete;
  }

  /** Together with another row group's. */
  ColumnFacts plus(ColumnFacts other) {
    boolean agree = !other.hasValues() || Objects.equals(constant, other.constant);
    return new ColumnFacts(
        nulls < 0 || other.nulls < 0 ? -1 : nulls + other.nulls,
        Math.min(min, other.min),
        Math.max(max, other.max),
        complete && other.complete,
        !hasValues() ? other.constant : agree ? constant : null);
  }

  ColumnFacts withoutConstant() {
    return constant == null ? this : new ColumnFacts(nulls, min, max, complete, null);
  }
}
