package io.deltaberg.translate.values;

import io.deltaberg.delta.protocol.DeltaType;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.SchemaAndPartitioning;
import io.deltaberg.translate.schema.SchemaHistory;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns the log's partition values into Iceberg's typed ones, for one layout. Thread-safe. */
public final class PartitionValues {
  /**
   * @param zonelessColumn one whose timestamp names no zone, if there is any
   */
  private record Partition(StructLike values, @Nullable String zonelessColumn) {}

  private final SchemaHistory history;
  private final SchemaAndPartitioning translated;
  private final Types.StructType type;
  private final ZoneId zone;
  private final Map<Map<String, String>, Partition> known = new ConcurrentHashMap<>();

  /**
   * @param zone for timestamps that name none
   */
  public PartitionValues(SchemaHistory history, TableDefinition definition, ZoneId zone) {
    this.history = history;
    this.translated = history.translated(definition);
    this.type =
        Types.StructType.of(
            translated.partitionKeys().keySet().stream()
                .map(translated.schema()::findField)
                .toList());
    this.zone = zone;
  }

  /** Callers must not change the result. */
  public StructLike of(Map<String, String> values) {
    return find(values).values();
  }

  /** A plain lookup takes no lock, as {@code computeIfAbsent} often does. */
  private Partition find(Map<String, String> values) {
    Partition partition = known.get(values);
    return partition != null ? partition : known.computeIfAbsent(values, this::translate);
  }

  /** The values of the {@code timestamp} columns, in microseconds. */
  public Stream<Long> timestamps(Map<String, String> values) {
    StructLike partition = of(values);
    return IntStream.range(0, partition.size())
        .filter(i -> type.fields().get(i).type().equals(Types.TimestampType.withZone()))
        .mapToObj(i -> partition.get(i, Long.class))
        .filter(Objects::nonNull);
  }

  /** A column whose value depends on the zone that this was given. */
  public Optional<String> zonelessColumn(Map<String, String> values) {
    return Optional.ofNullable(find(values).zonelessColumn());
  }

  /** Keys match in their exact case: Delta's Spark reader gives NULL for any other. */
  private Partition translate(Map<String, String> values) {
    GenericRecord partition = GenericRecord.create(type);
    String zoneless = null;
    int position = 0;
    for (Types.NestedField field : type.fields()) {
      String text = values.get(translated.partitionKeys().get(field.fieldId()));
      partition.set(position++, text == null ? null : parse(field, text));
      if (text != null
          && field.type().equals(Types.TimestampType.withZone())
          && PartitionText.lacksZone(text)) {
        zoneless = field.name();
      }
    }
    return new Partition(partition, zoneless);
  }

  private @Nullable Object parse(Types.NestedField field, String text) {
    Object value;
    try {
      value = PartitionText.parse(field.type(), text, zone);
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw noValue(text, field.type().toString(), field, e);
    }
    // Iceberg's int also stands for Delta's narrower types.
    Column column = history.column(field.fieldId());
    if (value instanceof Integer number
        && column != null
        && column.type() instanceof DeltaType.Primitive declared
        && ((declared.name().equals("byte") && number != number.byteValue())
            || (declared.name().equals("short") && number != number.shortValue()))) {
      throw noValue(text, declared.name(), field, null);
    }
    return value;
  }

  private static UnservableException noValue(
      String text, String type, Types.NestedField field, @Nullable Exception cause) {
    return UnservableException.brokenLog(
        "'%.200s' is no value of the %s partition column %s".formatted(text, type, field.name()),
        cause);
  }
}
