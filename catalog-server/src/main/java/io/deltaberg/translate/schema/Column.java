package io.deltaberg.translate.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaType;
import io.deltaberg.table.UnservableException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node of a Delta schema, with list elements and map keys and values as columns of their own.
 *
 * @param path physical names from the top, in lower case: the column's identity
 * @param deltaId the id that column mapping gives it, or 0 if there is none that can be its field
 *     id
 * @param member whether it is a field of a struct, the top level included
 */
public record Column(
    String name,
    String physicalName,
    List<String> path,
    int deltaId,
    boolean member,
    DeltaType type,
    JsonNode metadata,
    List<Column> children) {

  private static final Pattern NULL_LITERAL =
      Pattern.compile("(?is)\\s*(NULL|CAST\\s*\\(\\s*NULL\\s+AS\\s.*\\))\\s*");

  /** Where a field lists the ids inside its lists and maps: today's key, then the earlier one. */
  private static final List<String> NESTED_ID_KEYS =
      List.of("delta.columnMapping.nested.ids", "parquet.field.nested.ids");

  private static final String ID_KEY = "delta.columnMapping.id";

  /** Higher ids are left to columns that only copies hold, and to Iceberg's reserved ones. */
  private static final int MAX_ID = 1_000_000_000;

  static List<Column> of(DeltaMetadata table) {
    boolean mapped = !table.columnMappingMode().equals("none");
    return members(DeltaType.parse(table.schemaString()), List.of(), mapped);
  }

  /** In Delta's own numbering order: each column, and then those inside it. */
  static Stream<Column> flatten(List<Column> columns) {
    return columns.stream()
        .flatMap(column -> Stream.concat(Stream.of(column), flatten(column.children())));
  }

  /**
   * The SQL text of the value that Delta reads from a file that lacks this column, unless that is
   * NULL. Delta's reader ignores the default of a field inside a struct.
   */
  public @Nullable String existenceDefault() {
    String sql = metadata.path("EXISTS_DEFAULT").textValue();
    return path.size() > 1 || sql == null || NULL_LITERAL.matcher(sql).matches() ? null : sql;
  }

  /** The id that column mapping gives a struct's field, even one that cannot be its field id. */
  public OptionalInt declaredId() {
    return member && metadata.has(ID_KEY)
        ? OptionalInt.of(metadata.get(ID_KEY).asInt())
        : OptionalInt.empty();
  }

  /** Whether this is, or lies in, a field that is declared with {@code char(n)}. */
  public boolean isFixedLengthText() {
    return DeclaredText.hasChar(this);
  }

  /** Delta matches names without regard to case. */
  public static List<String> below(List<String> parent, String name) {
    List<String> path = new ArrayList<>(parent);
    path.add(name.toLowerCase(Locale.ROOT));
    return path;
  }

  private static List<Column> members(
      DeltaType.Struct struct, List<String> parent, boolean mapped) {
    List<Column> columns = new ArrayList<>();
    Set<List<String>> seen = new HashSet<>();
    for (DeltaType.Field field : struct.fields()) {
      JsonNode metadata = field.metadata();
      String physical =
          mapped
              ? metadata.path("delta.columnMapping.physicalName").asText(field.name())
              : field.name();
      List<String> path = below(parent, physical);
      if (!seen.add(path)) {
        throw new UnservableException(
            "it has two columns that are both named '%s' if case is ignored"
                .formatted(field.name()),
            "Rename one of them");
      }
      columns.add(
          new Column(
              field.name(),
              physical,
              path,
              mapped ? usable(metadata.path(ID_KEY).asInt()) : 0,
              true,
              field.type(),
              metadata,
              inside(field.type(), path, physical, metadata, mapped)));
    }
    return columns;
  }

  private static List<Column> inside(
      DeltaType type, List<String> path, String idKey, JsonNode metadata, boolean mapped) {
    BiFunction<String, DeltaType, Column> part =
        (name, partType) -> {
          String key = idKey + "." + name;
          List<String> partPath = below(path, name);
          return new Column(
              name,
              name,
              partPath,
              mapped ? nestedId(metadata, key) : 0,
              false,
              partType,
              metadata,
              inside(partType, partPath, key, metadata, mapped));
        };
    if (type instanceof DeltaType.Struct struct) {
      return members(struct, path, mapped);
    }
    if (type instanceof DeltaType.Array array) {
      return List.of(part.apply("element", array.element()));
    }
    if (type instanceof DeltaType.MapOf map) {
      return List.of(part.apply("key", map.key()), part.apply("value", map.value()));
    }
    return List.of();
  }

  private static int usable(int id) {
    return id > 0 && id <= MAX_ID ? id : 0;
  }

  private static int nestedId(JsonNode metadata, String key) {
    return NESTED_ID_KEYS.stream()
        .mapToInt(ids -> usable(metadata.path(ids).path(key).asInt()))
        .filter(id -> id != 0)
        .findFirst()
        .orElse(0);
  }
}
