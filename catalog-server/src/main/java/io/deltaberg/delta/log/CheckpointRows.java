package io.deltaberg.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.parquet.ParquetValues;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of a Parquet checkpoint as the JSON that a commit would hold, typed statistics
 * included, so that one parser serves both.
 */
final class CheckpointRows extends RecordMaterializer<JsonNode> {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Set<String> ACTIONS = Set.of("metaData", "protocol", "sidecar");
  private static final Set<String> ADD_FIELDS =
      Set.of("path", "partitionValues", "size", "modificationTime", "deletionVector", "stats");

  private final GroupConverter root;
  private JsonNode row = NODES.missingNode();

  private CheckpointRows(MessageType columns) {
    root = new Struct(columns, node -> row = node);
  }

  static void read(ParquetFileReader reader, Consumer<JsonNode> visitor) throws IOException {
    List<Type> wanted = new ArrayList<>();
    boolean needsParsed = someAddLacksJsonStats(reader);
    for (Type action : reader.getFileMetaData().getSchema().getFields()) {
      if (action.getName().equals("add")) {
        List<Type> fields = new ArrayList<>(action.asGroupType().getFields());
        fields.removeIf(
            field ->
                !ADD_FIELDS.contains(field.getName())
                    && !(needsParsed && field.getName().equals("stats_parsed")));
        wanted.add(action.asGroupType().withNewFields(fields));
      } else if (ACTIONS.contains(action.getName())) {
        wanted.add(action);
      }
    }
    MessageType columns = new MessageType("checkpoint", wanted);
    ParquetFiles.forEachRow(reader, columns, new CheckpointRows(columns), visitor);
  }

  /** Roughly the bytes of heap that a row takes, which in a wide table are its statistics. */
  static long weight(JsonNode row) {
    JsonNode add = row.path("add");
    long json = add.path("stats") instanceof BinaryNode stats ? stats.binaryValue().length : 0;
    return 1000 + json + 300L * leaves(add.path("stats_parsed").path("nullCount"));
  }

  private static long leaves(JsonNode node) {
    long count = node.isValueNode() ? 1 : 0;
    for (JsonNode member : node) {
      count += leaves(member);
    }
    return count;
  }

  /** Checkpoints often hold statistics in both forms, and reading one is enough. */
  private static boolean someAddLacksJsonStats(ParquetFileReader reader) {
    for (BlockMetaData rowGroup : reader.getRowGroups()) {
      Map<String, Long> nulls = new HashMap<>();
      for (ColumnChunkMetaData column : rowGroup.getColumns()) {
        if (column.getStatistics() != null && column.getStatistics().isNumNullsSet()) {
          nulls.put(column.getPath().toDotString(), column.getStatistics().getNumNulls());
        }
      }
      if (!nulls.containsKey("add.stats")
          || !nulls.get("add.stats").equals(nulls.get("add.size"))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public JsonNode getCurrentRecord() {
    return row;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }

  private static Converter converter(Type type, String parent, Consumer<JsonNode> sink) {
    if (type.isPrimitive()) {
      return new Value(type.asPrimitiveType(), parent, sink);
    }
    GroupType group = type.asGroupType();
    return ParquetValues.isList(group) || ParquetValues.isMap(group)
        ? new Repeated(group, sink)
        : new Struct(group, sink);
  }

  private static final class Struct extends GroupConverter {
    private final List<Converter> fields = new ArrayList<>();
    private final Consumer<JsonNode> sink;
    private ObjectNode node = NODES.objectNode();

    Struct(GroupType type, Consumer<JsonNode> sink) {
      this.sink = sink;
      for (Type field : type.getFields()) {
        fields.add(converter(field, type.getName(), value -> node.set(field.getName(), value)));
      }
    }

    @Override
    public Converter getConverter(int index) {
      return fields.get(index);
    }

    @Override
    public void start() {
      node = NODES.objectNode();
    }

    @Override
    public void end() {
      sink.accept(node);
    }
  }

  /** A list or a map. */
  private static final class Repeated extends GroupConverter {
    private final boolean isMap;
    private final Converter entry;
    private final Consumer<JsonNode> sink;
    private JsonNode node = NODES.missingNode();

    Repeated(GroupType type, Consumer<JsonNode> sink) {
      this.sink = sink;
      isMap = ParquetValues.isMap(type);
      Type repeated = type.getType(0);
      if (isMap) {
        GroupType pair = repeated.asGroupType();
        entry =
            new Struct(
                pair,
                json ->
                    ((ObjectNode) node)
                        .set(
                            json.path(pair.getFieldName(0)).asText(),
                            json.get(pair.getFieldName(1))));
      } else if (ParquetValues.isTwoLevelList(type)) {
        entry = converter(repeated, type.getName(), json -> ((ArrayNode) node).add(json));
      } else {
        GroupType wrapper = repeated.asGroupType();
        entry =
            new Struct(wrapper, json -> ((ArrayNode) node).add(json.get(wrapper.getFieldName(0))));
      }
    }

    @Override
    public Converter getConverter(int index) {
      return entry;
    }

    @Override
    public void start() {
      node = isMap ? NODES.objectNode() : NODES.arrayNode();
    }

    @Override
    public void end() {
      sink.accept(node);
    }
  }

  private static final class Value extends PrimitiveConverter {
    private final PrimitiveType type;
    private final @Nullable LogicalTypeAnnotation annotation;
    private final boolean isJsonStats;
    private final Consumer<JsonNode> sink;

    Value(PrimitiveType type, String parent, Consumer<JsonNode> sink) {
      this.type = type;
      this.annotation = type.getLogicalTypeAnnotation();
      this.isJsonStats = parent.equals("add") && type.getName().equals("stats");
      this.sink = sink;
    }

    @Override
    public void addBinary(Binary value) {
      if (isJsonStats) {
        // They are parsed from bytes, so decoding them here would be wasted.
        sink.accept(NODES.binaryNode(value.getBytes()));
      } else if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
        sink.accept(NODES.numberNode(ParquetValues.decimal(value, decimal.getScale())));
      } else if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
        addTimestamp(ParquetValues.int96Micros(value));
      } else {
        sink.accept(NODES.textNode(value.toStringUsingUTF8()));
      }
    }

    @Override
    public void addInt(int value) {
      addLong(value);
    }

    @Override
    public void addLong(long value) {
      if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
        sink.accept(NODES.numberNode(ParquetValues.decimal(value, decimal.getScale())));
      } else if (annotation instanceof DateLogicalTypeAnnotation) {
        sink.accept(NODES.textNode(LocalDate.ofEpochDay(value).toString()));
      } else if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
        // A bound that microseconds cannot hold is left out.
        if (timestamp.getUnit() != LogicalTypeAnnotation.TimeUnit.MILLIS
            || value * 1000 / 1000 == value) {
          addTimestamp(ParquetValues.micros(value, timestamp.getUnit()));
        }
      } else {
        sink.accept(NODES.numberNode(value));
      }
    }

    /** Not with a Z, which in JSON statistics shows that the writer's session was in UTC. */
    private void addTimestamp(long micros) {
      String text = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString();
      sink.accept(NODES.textNode(text.replace("Z", "+00:00")));
    }

    @Override
    public void addBoolean(boolean value) {
      sink.accept(NODES.booleanNode(value));
    }

    @Override
    public void addFloat(float value) {
      addDouble(value);
    }

    @Override
    public void addDouble(double value) {
      sink.accept(NODES.numberNode(value));
    }
  }
}
