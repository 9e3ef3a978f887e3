package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** What a footer's statistics, beside the log's, say about one file's values. */
final class FooterStatistics {
  private final Map<List<String>, List<Statistics<?>>> chunks = new HashMap<>();
  private final Metrics logged;
  private final FooterCheck.Scanner scanner;

  FooterStatistics(ParquetMetadata footer, Metrics logged, FooterCheck.Scanner scanner) {
    this.logged =
        new Metrics(
            logged.recordCount(),
            null,
            null,
            indexed(logged.nullValueCounts()),
            null,
            indexed(logged.lowerBounds()),
            indexed(logged.upperBounds()));
    this.scanner = scanner;
    for (BlockMetaData rowGroup : footer.getBlocks()) {
      for (ColumnChunkMetaData chunk : rowGroup.getColumns()) {
        chunks
            .computeIfAbsent(chunk.getPath().toList(), path -> new ArrayList<>())
            .add(chunk.getStatistics());
      }
    }
  }

  /** Whether the column holds a value that differs between the file's calendar and Iceberg's. */
  boolean hasLegacyValues(
      PrimitiveType stored, List<String> path, int id, LegacyCalendar calendar) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    boolean date = logical instanceof DateLogicalTypeAnnotation;
    boolean legacy =
        stored.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96
            ? calendar.int96()
            : calendar.dates()
                && (date
                    || (logical instanceof TimestampLogicalTypeAnnotation time
                        && time.isAdjustedToUTC()));
    // No bound is ever taken from a date early enough to differ.
    if (!legacy || get(logged.lowerBounds(), id) != null) {
      return false;
    }
    ToLongFunction<Object> value =
        date ? day -> (Integer) day : requireNonNull(ValueRepair.micros(stored));
    List<Statistics<?>> all = chunks.getOrDefault(path, List.of());
    long least =
        stored.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.INT96
                && all.stream().allMatch(Statistics::hasNonNullValue)
            ? all.stream().mapToLong(s -> value.applyAsLong(s.genericGetMin())).min().orElse(0)
            : scanner.least(path, value);
    return least < (date ? LegacyCalendar.GREGORIAN_DAY : calendar.firstSafeMicros());
  }

  /** No statistic tells this, so the column is read. */
  boolean hasShorterText(List<String> path, int length) {
    return scanner.least(path, ValueRepair::characters) < length;
  }

  /** Footers give exact null counts, and exact extremes for whole numbers, dates and times. */
  boolean contradictsLog(List<String> path, int id, Type type) {
    List<Statistics<?>> all = chunks.getOrDefault(path, List.of());
    Long nulls = get(logged.nullValueCounts(), id);
    if (nulls != null
        && all.stream().allMatch(Statistics::isNumNullsSet)
        && nulls != all.stream().mapToLong(Statistics::getNumNulls).sum()) {
      return true;
    }
    // Without a null count the bounds may describe only the rows that a deletion vector leaves.
    if (logged.nullValueCounts() == null || type.typeId() == Type.TypeID.DECIMAL) {
      return false;
    }
    Object lower = Conversions.fromByteBuffer(type, get(logged.lowerBounds(), id));
    Object upper = Conversions.fromByteBuffer(type, get(logged.upperBounds(), id));
    return all.stream()
        .filter(Statistics::hasNonNullValue)
        .anyMatch(s -> isLess(s.genericGetMin(), lower) || isLess(upper, s.genericGetMax()));
  }

  /**
   * Whether the log says that a column has values, though the file lacks it and it reads as NULL.
   */
  boolean claimsValuesOutside(Set<Integer> stored) {
    Map<Integer, Long> nulls = requireNonNullElse(logged.nullValueCounts(), Map.of());
    return nulls.entrySet().stream()
        .anyMatch(
            count ->
                !stored.contains(count.getKey()) && !count.getValue().equals(logged.recordCount()));
  }

  /** A {@link MetricMap} is slow to look up in. */
  private static <T> @Nullable Map<Integer, T> indexed(@Nullable Map<Integer, T> metric) {
    return metric == null ? null : new HashMap<>(metric);
  }

  private static boolean isLess(@Nullable Object left, @Nullable Object right) {
    return (left instanceof Integer || left instanceof Long)
        && (right instanceof Integer || right instanceof Long)
        && ((Number) left).longValue() < ((Number) right).longValue();
  }

  private static <T> @Nullable T get(@Nullable Map<Integer, T> metric, int id) {
    return metric == null ? null : metric.get(id);
  }
}
