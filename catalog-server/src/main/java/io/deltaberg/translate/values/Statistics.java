package io.deltaberg.translate.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.Bounds.Side;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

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
  private record Node(Integer id, Type type, boolean bounded, boolean wasFloat, Level members) {}

  /**
   * The columns of the table, or the members of a struct. Writers list them in the schema's order.
   */
  private record Level(Node[] nodes, SerializedString[] names, Map<String, Integer> places) {
    static Level of(Map<String, Node> byName) {
      Map<String, Integer> places = new HashMap<>();
      byName.keySet().forEach(name -> places.put(name, places.size()));
      return new Level(
          byName.values().toArray(Node[]::new),
          byName.keySet().stream().map(Level::matcher).toArray(SerializedString[]::new),
          places);
    }

    /** Jackson cannot encode half a surrogate pair. Such a name is found by the lookup alone. */
    private static SerializedString matcher(String name) {
      return new SerializedString(UTF_8.newEncoder().canEncode(name) ? name : "");
    }

    /** Moves to the next field's name, and gives its place, or -1 if it is no column here. */
    int next(JsonParser json, int expected) throws IOException {
      if (expected >= names.length || names[expected].charLength() == 0) {
        json.nextToken();
      } else if (json.nextFieldName(names[expected])) {
        return expected;
      }
      return json.hasToken(JsonToken.FIELD_NAME) ? places.getOrDefault(json.currentName(), -1) : -1;
    }
  }

  private final Level columns;

  public Statistics(SchemaHistory history) {
    Map<String, Node> nodes = nodes(history.schema().asStruct(), history);
    // Partition columns are pruned by their values; what files hold under their names is moot.
    Set<Integer> partitionColumns = history.translated(history.latest()).partitionKeys().keySet();
    nodes.values().removeIf(node -> partitionColumns.contains(node.id()));
    columns = Level.of(nodes);
  }

  private static Map<String, Node> nodes(Types.StructType struct, SchemaHistory history) {
    Map<String, Node> nodes = new LinkedHashMap<>();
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
              Level.of(type.isStructType() ? nodes(type.asStructType(), history) : Map.of()));
      nodes.put(column.physicalName(), node);
    }
    return nodes;
  }

  public FileMetrics translate(AddFile file, long rows) {
    return read(file, rows).map(reading -> reading.metrics(file)).orElse(FileMetrics.NONE);
  }

  /**
   * Whether a file's entry claims no more and no less than the log now does. Its null counts may
   * stay when the file gains a deletion vector, as long as the log repeats them.
   *
   * @param counted the columns whose null counts do not come from the log
   */
  public boolean agree(FileMetrics entry, long rows, AddFile file, Set<Integer> counted) {
    Reading reading = read(file, rows).orElse(null);
    FileMetrics now = reading == null ? FileMetrics.NONE : reading.metrics(file);
    return entry.lower().toMap().equals(now.lower().toMap())
        && entry.upper().toMap().equals(now.upper().toMap())
        && (equal(entry.nulls(), now.nulls(), counted)
            || (reading != null
                && file.deletionVector() != null
                && equal(entry.nulls(), reading.nulls, counted)));
  }

  private static boolean equal(NullCounts one, NullCounts other, Set<Integer> ignored) {
    Map<Integer, Long> first = one.toMap();
    Map<Integer, Long> second = other.toMap();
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
      Reading reading = new Reading(json, rows, Math.min(columns.nodes().length, USUAL_COLUMNS));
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
    private final long rows;
    private final ColumnBounds lower;
    private final ColumnBounds upper;
    private final NullCounts nulls;
    private final Map<Integer, Object> floatLower = new HashMap<>();
    private final List<Map.Entry<Node, Object>> floatUpper = new ArrayList<>();
    private boolean tight = true;
    private boolean sawUtc;
    private boolean sawOtherZone;

    Reading(JsonParser json, long rows, int capacity) {
      this.json = json;
      this.rows = rows;
      lower = new ColumnBounds(capacity);
      upper = new ColumnBounds(capacity);
      nulls = new NullCounts(capacity);
    }

    void visit(Level level, Section section) throws IOException {
      if (!json.hasToken(JsonToken.START_OBJECT)) {
        return;
      }
      for (int expected = 0; ; json.skipChildren()) {
        int place = level.next(json, expected);
        if (!json.hasToken(JsonToken.FIELD_NAME)) {
          return;
        }
        json.nextToken();
        if (place < 0) {
          continue;
        }
        expected = place + 1;
        Node node = level.nodes()[place];
        if (node.type() instanceof Types.StructType) {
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
      boolean isFloat = value instanceof Float || value instanceof Double;
      if (side == Side.LOWER) {
        lower.add(node.id(), node.type(), value);
        if (isFloat) {
          floatLower.put(node.id(), value);
        }
      } else if (isFloat) {
        floatUpper.add(Map.entry(node, value));
      } else {
        upper.add(node.id(), node.type(), value);
      }
    }

    /** To be called once. */
    FileMetrics metrics(AddFile file) {
      // Readers take equal bounds to mean one value, but a writer may have left NaN out of them.
      for (Map.Entry<Node, Object> bound : floatUpper) {
        Node node = bound.getKey();
        if (!bound.getValue().equals(floatLower.get(node.id()))) {
          upper.add(node.id(), node.type(), bound.getValue());
        }
      }
      // Beside a deletion vector, statistics may describe the live rows only.
      if (file.deletionVector() != null) {
        return new FileMetrics(FileMetrics.NONE.nulls(), lower, upper);
      }
      return new FileMetrics(tight ? nulls : noneOrAll(), lower, upper);
    }

    /** With wide bounds, the protocol gives a meaning only to these counts. */
    private NullCounts noneOrAll() {
      NullCounts certain = new NullCounts(nulls.size());
      for (int i = 0; i < nulls.size(); i++) {
        if (nulls.count(i) == 0 || nulls.count(i) == rows) {
          certain.add(nulls.id(i), nulls.count(i));
        }
      }
      return certain;
    }
  }
}
