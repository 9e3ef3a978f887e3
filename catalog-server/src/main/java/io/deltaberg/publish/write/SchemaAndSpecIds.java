package io.deltaberg.publish.write;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.publish.format.PublicationState;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;

/** Gives ids to a table's schemas and partition specs, keeping those already published. */
public final class SchemaAndSpecIds {
  private final SchemaHistory history;
  private final List<Schema> known = new ArrayList<>();
  private final Map<Integer, Schema> schemas = new TreeMap<>();
  private final Map<Integer, PartitionSpec> specs = new TreeMap<>();
  private final SortedMap<String, Integer> partitionFieldIds = new TreeMap<>();
  private final Map<TableDefinition, Integer> schemaIds = new HashMap<>();
  private final Map<TableDefinition, PartitionSpec> specsByDefinition = new HashMap<>();

  /** The spec id of each list of partition field ids, and the name of each field. */
  private final Map<List<Integer>, Integer> specIds = new HashMap<>();

  private final Map<Integer, String> fieldNames = new HashMap<>();

  /** The source column of each partition field that has been published. */
  private final Map<Integer, Integer> publishedSources = new HashMap<>();

  SchemaAndSpecIds(Plan plan) {
    history = plan.history();
    PublishedMetadata previous = plan.previous() == null ? null : plan.previous().table();
    if (previous != null) {
      known.addAll(previous.schemas());
      partitionFieldIds.putAll(previous.source().partitionFieldIds());
      for (PartitionSpec spec : previous.specs().values()) {
        specIds.put(spec.fields().stream().map(PartitionField::fieldId).toList(), spec.specId());
        for (PartitionField field : spec.fields()) {
          fieldNames.put(field.fieldId(), field.name());
          publishedSources.put(field.fieldId(), field.sourceId());
        }
      }
    }
    if (previous != null && !plan.fresh()) {
      previous.schemas().forEach(schema -> schemas.put(schema.schemaId(), schema));
    }
    List<TableDefinition> definitions = plan.changes().stream().map(LogDiff::definition).toList();
    definitions.forEach(definition -> schemaIds.computeIfAbsent(definition, this::addSchema));
    if (previous != null && !plan.fresh()) {
      for (PartitionSpec spec : previous.specs().values()) {
        Map<Integer, Integer> sources = new LinkedHashMap<>();
        spec.fields().forEach(field -> sources.put(field.fieldId(), field.sourceId()));
        specs.put(spec.specId(), bind(spec.specId(), sources));
      }
    }
    definitions.forEach(definition -> specsByDefinition.computeIfAbsent(definition, this::addSpec));
  }

  private int addSchema(TableDefinition definition) {
    Schema wanted = history.translated(definition).schema();
    Schema schema = known.stream().filter(wanted::sameSchema).findFirst().orElse(null);
    if (schema == null) {
      int id = known.stream().mapToInt(Schema::schemaId).max().orElse(-1) + 1;
      schema = new Schema(id, wanted.columns());
      known.add(schema);
    }
    schemas.put(schema.schemaId(), schema);
    return schema.schemaId();
  }

  private PartitionSpec addSpec(TableDefinition definition) {
    Map<Integer, Integer> sources = new LinkedHashMap<>();
    history
        .translated(definition)
        .partitionKeys()
        .forEach((sourceId, key) -> sources.put(partitionFieldId(key, sourceId), sourceId));
    int unused = specIds.values().stream().mapToInt(id -> id + 1).max().orElse(0);
    int specId = specIds.computeIfAbsent(List.copyOf(sources.keySet()), fields -> unused);
    return specs.computeIfAbsent(specId, id -> bind(id, sources));
  }

  /** A column that has a new field id, because its type changed, is also a new partition field. */
  private int partitionFieldId(String physicalName, int sourceId) {
    Integer id = partitionFieldIds.get(physicalName);
    if (id == null || publishedSources.getOrDefault(id, sourceId) != sourceId) {
      fieldNames.remove(id);
      id = PublicationState.lastPartitionId(partitionFieldIds) + 1;
      partitionFieldIds.put(physicalName, id);
    }
    return id;
  }

  /**
   * Through JSON, because the builder offers no way to choose a field's id. A manifest's header
   * holds the schema that its spec is bound to, and ClickHouse checks it against the table's schema
   * of the same id.
   */
  private PartitionSpec bind(int specId, Map<Integer, Integer> sourcesByFieldId) {
    ObjectNode spec = JsonNodeFactory.instance.objectNode().put("spec-id", specId);
    ArrayNode fields = spec.putArray("fields");
    sourcesByFieldId.forEach(
        (fieldId, sourceId) ->
            fields
                .addObject()
                .put("name", fieldName(fieldId, sourceId))
                .put("transform", "identity")
                .put("source-id", sourceId)
                .put("field-id", fieldId));
    return PartitionSpecParser.fromJson(
        requireNonNull(schemas.get(schemaIds.get(history.latest()))), spec);
  }

  /**
   * Readers reject a partition field whose name is another column's in the schema they bind to.
   * Manifests are Avro, which escapes names, so two fields must also differ once they are escaped.
   */
  private String fieldName(int fieldId, int sourceId) {
    String name = fieldNames.getOrDefault(fieldId, history.name(sourceId));
    while (isTaken(name, fieldId, sourceId)) {
      name += "_" + fieldId;
    }
    fieldNames.put(fieldId, name);
    return name;
  }

  private boolean isTaken(String name, int fieldId, int sourceId) {
    return schemas.values().stream()
            .flatMap(schema -> schema.idToName().entrySet().stream())
            .anyMatch(
                column -> column.getValue().equalsIgnoreCase(name) && column.getKey() != sourceId)
        || fieldNames.entrySet().stream()
            .anyMatch(field -> isSameInAvro(field.getValue(), name) && field.getKey() != fieldId);
  }

  private static boolean isSameInAvro(String one, String other) {
    return AvroSchemaUtil.makeCompatibleName(one)
        .equalsIgnoreCase(AvroSchemaUtil.makeCompatibleName(other));
  }

  int schemaId(LogDiff change) {
    return requireNonNull(schemaIds.get(change.definition()));
  }

  PartitionSpec spec(LogDiff change) {
    return requireNonNull(specsByDefinition.get(change.definition()));
  }

  List<Schema> schemas() {
    return List.copyOf(schemas.values());
  }

  Map<Integer, PartitionSpec> specs() {
    return specs;
  }

  SortedMap<String, Integer> partitionFieldIds() {
    return partitionFieldIds;
  }
}
