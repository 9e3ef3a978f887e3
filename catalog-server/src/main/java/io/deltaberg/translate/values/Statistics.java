package io.deltaberg.translate.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.Bounds.Side;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns a file's statistics into Iceberg metrics under the newest schema. Thread-safe. */
public final class Statistics {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          // Past 6,000 names Jackson forgets them between files, and would intern each one again.
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  /** Delta keeps statistics of this many columns by default. */
  private static final int USUAL_COLUMNS = 32;

  /** A struct, which has members, or a primitive column outside lists and maps. */
  private record Node(
      Integer id, Type type, boolean bounded, boolean wasFloat, Map<String, Node> members) {}

  private final Map<String, Node> columns;

  public Statistics(SchemaHistory history) {
    columns = nodes(history.schema().asStruct(), history);
    // Partition columns are pruned by their values; what files hold under their names is moot.
    Set<Integer> partitionColumns = history.translated(history.latest()).partitionKeys().keySet();
    columns.values().removeIf(node -> partitionColumns.contains(node.id()));
  }

  private static Map<String, Node> nodes(Types.StructType struct, SchemaHistory history) {
    Map<String, Node> nodes = new HashMap<>();
    for (Types.NestedField field : struct.fields()) {
      Type type = field.type();
      if (!type.isStructType() && !type.isPrimitiveType()) {
        continue;
      }
      Column column = requireNonNull(history.column(field.fieldId()));
      boolean collated =
          column.metadata().has("__COLLATIONS") || column.type().toString().contains(" collate ");
      Node node =
          new Node(
              field.fieldId(),
              type,
              !collated && !history.isMixedFloat(field.fieldId()),
              column
                  .metadata()
                  .path("delta.typeChanges")
                  .findValuesAsText("fromType")
                  .contains("float"),
              type.isStructType() ? nodes(type.asStructType(), history) : Map.of());
      nodes.put(column.physicalName(), node);
    }
    return nodes;
  }

  /** Only the row count. */
  public static Metrics none(long rows) {
    return new Metrics(rows, null, null, null, null);
  }

  public Metrics translate(AddFile file, long rows) {
    return read(file, rows).map(reading -> reading.metrics(file)).orElseGet(() -> none(rows));
  }

  /**
   * Metrics with the null counts of some more columns, which win over the log's. Where there are no
   * counts or bounds, it has empty maps, because Polars fails on absent ones.
   *
   * @param nulls by field id
   */
  public static Metrics withNullCounts(Metrics metrics, Map<Integer, Long> nulls) {
    Map<Integer, ByteBuffer> lower = requireNonNullElse(metrics.lowerBounds(), Map.of());
    Map<Integer, ByteBuffer> upper = requireNonNullElse(metrics.upperBounds(), Map.of());
    Long rows = metrics.recordCount();
    Map<Integer, Long> logged = requireNonNullElse(metrics.nullValueCounts(), Map.of());
    if (nulls.isEmpty()) {
      return new Metrics(rows, null, metrics.valueCounts(), logged, null, lower, upper);
    }
    MetricMap<Long> allNulls = new MetricMap<>(logged.size() + nulls.size());
    MetricMap<Long> values = new MetricMap<>(logged.size() + nulls.size());
    logged.forEach(
        (id, count) -> {
          if (!nulls.containsKey(id)) {
            allNulls.add(id, count);
          }
        });
    nulls.forEach(allNulls::add);
    allNulls.forEach((id, count) -> values.add(id, rows));
    return new Metrics(rows, null, values, allNulls, null, lower, upper);
  }

  /**
   * Whether a file's entry claims no more and no less than the log now does. Its null counts may
   * stay when the file gains a deletion vector, as long as the log repeats them.
   *
   * @param counted the columns whose null counts do not come from the log
   */
  public boolean agree(DataFile entry, AddFile file, Set<Integer> counted) {
    Reading reading = read(file, entry.recordCount()).orElse(null);
    Metrics now = reading == null ? none(entry.recordCount()) : reading.metrics(file);
    return equal(entry.lowerBounds(), now.lowerBounds(), Set.of())
        && equal(entry.upperBounds(), now.upperBounds(), Set.of())
        && (equal(entry.nullValueCounts(), now.nullValueCounts(), counted)
            || (reading != null
                && file.deletionVector() != null
                && equal(entry.nullValueCounts(), reading.nulls, counted)));
  }

  private static <V> boolean equal(
      @Nullable Map<Integer, V> one, @Nullable Map<Integer, V> other, Set<Integer> ignored) {
    Map<Integer, V> first = new HashMap<>(requireNonNullElse(one, Map.of()));
    Map<Integer, V> second = new HashMap<>(requireNonNullElse(other, Map.of()));
    first.keySet().removeAll(ignored);
    second.keySet().removeAll(ignored);
    return first.equals(second);
  }

  /**
   * Whether a file has timestamp bounds, and all end in Z. Spark spells them in its session's zone,
   * as it does partition values.
   */
  public boolean showUtc(AddFile file) {
    return read(file, 0).filter(reading -> reading.sawUtc && !reading.sawOtherZone).isPresent();
  }

  private Optional<Reading> read(AddFile file, long rows) {
    try (JsonParser json = JSON.createParser(file.stats().get())) {
      Reading reading = new Reading(json, rows, Math.min(columns.size(), USUAL_COLUMNS));
      json.nextToken();
      for (String name; (name = json.nextFieldName()) != null; json.skipChildren()) {
        json.nextToken();
        switch (name) {
          case "minValues" -> reading.visit(columns, Section.MINIMA);
          case "maxValues" -> reading.visit(columns, Section.MAXIMA);
          case "nullCount" -> reading.visit(columns, Section.NULLS);
          case "tightBounds" ->
              reading.tight =
                  json.hasToken(JsonToken.VALUE_TRUE) || json.hasToken(JsonToken.VALUE_NULL);
          default -> {}
        }
      }
      return Optional.of(reading);
    } catch (IOException malformed) {
      return Optional.empty();
    }
  }

  private enum Section {
    MINIMA,
    MAXIMA,
    NULLS
  }

  /** One file's statistics, as far as they have been read. */
  private static final class Reading {
    private final JsonParser json;
    private final Long rows;
    private final MetricMap<ByteBuffer> lower;
    private final MetricMap<ByteBuffer> upper;
    private final MetricMap<Long> nulls;
    private final Map<Integer, ByteBuffer> floatLower = new HashMap<>();
    private final MetricMap<ByteBuffer> floatUpper = new MetricMap<>(0);
    private boolean tight = true;
    private boolean sawUtc;
    private boolean sawOtherZone;

    Reading(JsonParser json, long rows, int capacity) {
      this.json = json;
      this.rows = rows;
      lower = new MetricMap<>(capacity);
      upper = new MetricMap<>(capacity);
      nulls = new MetricMap<>(capacity);
    }

    void visit(Map<String, Node> level, Section section) throws IOException {
      if (!json.hasToken(JsonToken.START_OBJECT)) {
        return;
      }
      for (String name; (name = json.nextFieldName()) != null; json.skipChildren()) {
        json.nextToken();
        Node node = level.get(name);
        if (node == null) {
          continue;
        }
        if (node.type().isStructType()) {
          visit(node.members(), section);
        } else if (section == Section.NULLS) {
          countNulls(node);
        } else if (node.bounded()) {
          bound(node, section == Section.MINIMA ? Side.LOWER : Side.UPPER);
        }
      }
    }

    private void countNulls(Node node) throws IOException {
      long count = json.hasToken(JsonToken.VALUE_NUMBER_INT) ? json.getLongValue() : -1;
      if (count >= 0 && count <= rows) {
        nulls.add(node.id(), count);
      }
    }

    private void bound(Node node, Side side) throws IOException {
      if (node.type() instanceof Types.TimestampType time
          && time.shouldAdjustToUTC()
          && json.hasToken(JsonToken.VALUE_STRING)) {
        boolean utc = json.getText().endsWith("Z");
        sawUtc |= utc;
        sawOtherZone |= !utc;
      }
      Object value = Bounds.of(node.type(), node.wasFloat(), side, json);
      if (value == null) {
        return;
      }
      Type.TypeID kind = node.type().typeId();
      // Iceberg's own conversion of text goes through a CharsetEncoder, which is far slower.
      ByteBuffer bytes =
          value instanceof String text
              ? ByteBuffer.wrap(text.getBytes(UTF_8))
              : Conversions.toByteBuffer(kind, value);
      boolean isFloat = kind == Type.TypeID.FLOAT || kind == Type.TypeID.DOUBLE;
      if (side == Side.UPPER) {
        (isFloat ? floatUpper : upper).add(node.id(), bytes);
        return;
      }
      lower.add(node.id(), bytes);
      if (isFloat) {
        floatLower.put(node.id(), bytes);
      }
    }

    /** To be called once. */
    Metrics metrics(AddFile file) {
      // Readers take equal bounds to mean one value, but a writer may have left NaN out of them.
      floatUpper.forEach(
          (id, bound) -> {
            if (!bound.equals(floatLower.get(id))) {
              upper.add(id, bound);
            }
          });
      // Beside a deletion vector, statistics may describe the live rows only.
      if (file.deletionVector() != null) {
        return new Metrics(rows, null, null, null, null, lower, upper);
      }
      MetricMap<Long> certain = new MetricMap<>(nulls.size());
      MetricMap<Long> values = new MetricMap<>(nulls.size());
      nulls.forEach(
          (id, count) -> {
            // With wide bounds, the protocol gives a meaning only to "none" and "all".
            if (tight || count == 0 || count.equals(rows)) {
              certain.add(id, count);
              values.add(id, rows);
            }
          });
      return new Metrics(rows, null, values, certain, null, lower, upper);
    }
  }
}
