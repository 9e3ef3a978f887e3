package io.deltaberg.translate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.deltaberg.delta.AddFile;
import io.deltaberg.translate.Bounds.Side;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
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
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  /** Delta keeps statistics of this many columns by default. */
  private static final int USUAL_COLUMNS = 32;

  /** A struct, which has members, or a primitive column outside lists and maps. */
  private record Node(
      Integer id, Type type, boolean bounded, boolean wasFloat, Map<String, Node> members) {}

  private final Map<String, Node> columns;
  private final Set<Integer> floats = new HashSet<>();

  public Statistics(SchemaHistory history) {
    columns = nodes(history.schema().asStruct(), history);
    // Partition columns are pruned by their values; what files hold under their names is moot.
    Set<Integer> partitionColumns = history.layout(history.latest()).partitionKeys().keySet();
    columns.values().removeIf(node -> partitionColumns.contains(node.id()));
  }

  private Map<String, Node> nodes(Types.StructType struct, SchemaHistory history) {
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
      if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
        floats.add(node.id());
      }
    }
    return nodes;
  }

  /** Only the row count. */
  public static Metrics none(long rows) {
    return new Metrics(rows, null, null, null, null);
  }

  public Metrics translate(AddFile file, long rows) {
    int usual = Math.min(columns.size(), USUAL_COLUMNS);
    MetricMap<ByteBuffer> lower = new MetricMap<>(usual);
    MetricMap<ByteBuffer> upper = new MetricMap<>(usual);
    MetricMap<Long> nulls = new MetricMap<>(usual);
    MetricMap<Long> values = new MetricMap<>(usual);
    Long rowCount = rows;
    try (JsonParser json = JSON.createParser(file.stats().get())) {
      json.nextToken();
      for (String section; (section = json.nextFieldName()) != null; json.skipChildren()) {
        json.nextToken();
        switch (section) {
          case "minValues" -> visit(json, columns, node -> bound(node, Side.LOWER, json, lower));
          case "maxValues" -> visit(json, columns, node -> bound(node, Side.UPPER, json, upper));
          case "nullCount" ->
              visit(
                  json,
                  columns,
                  node -> {
                    long count =
                        json.hasToken(JsonToken.VALUE_NUMBER_INT) ? json.getLongValue() : -1;
                    if (count >= 0 && count <= rows) {
                      nulls.add(node.id(), count);
                      values.add(node.id(), rowCount);
                    }
                  });
          default -> {}
        }
      }
    } catch (IOException malformed) {
      return none(rows);
    }
    // Readers take equal bounds to mean one value, but a writer may have left NaN out of them.
    Set<Map.Entry<Integer, ByteBuffer>> floatLower = new HashSet<>();
    for (Map.Entry<Integer, ByteBuffer> bound : lower.entrySet()) {
      if (floats.contains(bound.getKey())) {
        floatLower.add(bound);
      }
    }
    upper
        .entrySet()
        .removeIf(bound -> floats.contains(bound.getKey()) && floatLower.contains(bound));
    // Beside a deletion vector, statistics may describe the live rows only.
    return file.deletionVector() != null
        ? new Metrics(rowCount, null, null, null, null, lower, upper)
        : new Metrics(rowCount, null, values, nulls, null, lower, upper);
  }

  /** Whether an entry's metrics hold for all of its file, even if deleted rows come back. */
  public static boolean describesAllRows(DataFile entry) {
    return (isEmpty(entry.lowerBounds()) && isEmpty(entry.upperBounds()))
        || entry.nullValueCounts() != null;
  }

  private static boolean isEmpty(@Nullable Map<Integer, ByteBuffer> bounds) {
    return bounds == null || bounds.isEmpty();
  }

  private interface Leaf {
    void read(Node node) throws IOException;
  }

  private static void visit(JsonParser json, Map<String, Node> level, Leaf leaf)
      throws IOException {
    if (!json.hasToken(JsonToken.START_OBJECT)) {
      return;
    }
    for (String name; (name = json.nextFieldName()) != null; json.skipChildren()) {
      json.nextToken();
      Node node = level.get(name);
      if (node != null && node.type().isStructType()) {
        visit(json, node.members(), leaf);
      } else if (node != null) {
        leaf.read(node);
      }
    }
  }

  private static void bound(Node node, Side side, JsonParser json, MetricMap<ByteBuffer> into)
      throws IOException {
    Object value = node.bounded() ? Bounds.of(node.type(), node.wasFloat(), side, json) : null;
    if (value instanceof String text) {
      // Iceberg's own conversion goes through a CharsetEncoder, which is far slower.
      into.add(node.id(), ByteBuffer.wrap(text.getBytes(UTF_8)));
    } else if (value != null) {
      into.add(node.id(), Conversions.toByteBuffer(node.type(), value));
    }
  }
}
