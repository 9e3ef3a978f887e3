package io.deltaberg.delta.protocol;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.table.UnservableException;
import java.util.List;

/** A type in a Delta schema. Kernel's parser is not used because it rejects {@code void}. */
public sealed interface DeltaType {
  /** Levels of structs, arrays and maps. */
  int MAX_DEPTH = 100;

  /** Also the types that this server does not know, so that they can be excluded by name. */
  record Primitive(String name) implements DeltaType {}

  record Array(DeltaType element) implements DeltaType {}

  record MapOf(DeltaType key, DeltaType value) implements DeltaType {}

  record Struct(List<Field> fields) implements DeltaType {}

  record Field(String name, DeltaType type, JsonNode metadata) {}

  static Struct parse(String schemaString) {
    try {
      if (parse(LogJson.MAPPER.readTree(schemaString), 0) instanceof Struct struct) {
        return struct;
      }
      throw UnservableException.brokenLog("the schema is not a struct");
    } catch (StreamConstraintsException e) {
      throw tooDeep();
    } catch (JsonProcessingException e) {
      throw UnservableException.brokenLog("the schema is not valid JSON", e);
    }
  }

  private static DeltaType parse(JsonNode json, int depth) {
    if (json.isTextual()) {
      return new Primitive(json.asText());
    }
    if (depth > MAX_DEPTH) {
      throw tooDeep();
    }
    return switch (json.path("type").asText()) {
      case "struct" ->
          new Struct(json.path("fields").valueStream().map(f -> field(f, depth)).toList());
      case "array" -> new Array(parse(json.path("elementType"), depth + 1));
      case "map" ->
          new MapOf(
              parse(json.path("keyType"), depth + 1), parse(json.path("valueType"), depth + 1));
      case "udt" -> parse(json.path("sqlType"), depth + 1);
      default -> throw UnservableException.brokenLog("the schema has a malformed type");
    };
  }

  private static Field field(JsonNode json, int depth) {
    if (json.path("name").asText("").isEmpty()) {
      throw UnservableException.brokenLog("the schema has a column with no name");
    }
    return new Field(
        json.path("name").asText(), parse(json.path("type"), depth + 1), json.path("metadata"));
  }

  private static UnservableException tooDeep() {
    return new UnservableException(
        "its schema nests more than %d levels deep".formatted(MAX_DEPTH), "Flatten the column");
  }
}
