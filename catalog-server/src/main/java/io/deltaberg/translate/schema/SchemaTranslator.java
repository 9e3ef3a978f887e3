package io.deltaberg.translate.schema;

import io.deltaberg.delta.protocol.DeltaType;
import io.deltaberg.table.UnservableColumnsException;
import io.deltaberg.table.UnservableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns Delta columns into an Iceberg schema. */
public final class SchemaTranslator {
  private static final Pattern DECIMAL =
      Pattern.compile("decimal\\(\\s*(\\d{1,2})\\s*,\\s*(\\d{1,2})\\s*\\)");
  private static final Pattern TEXT =
      Pattern.compile("string( collate .*)?|(var)?char\\(\\s*\\d+\\s*\\)");

  private final ColumnIds ids;
  private final Set<Integer> excluded;
  private final UnaryOperator<String> settingToExclude;

  SchemaTranslator(ColumnIds ids, Set<Integer> excluded, UnaryOperator<String> settingToExclude) {
    this.ids = ids;
    this.settingToExclude = settingToExclude;
    this.excluded = excluded;
  }

  SchemaAndPartitioning translate(List<Column> columns, List<String> partitionColumns) {
    Map<Integer, String> partitionKeys = new LinkedHashMap<>();
    for (String name : partitionColumns) {
      Column column =
          columns.stream()
              .filter(each -> each.name().equalsIgnoreCase(name))
              .filter(
                  each ->
                      each.type() instanceof DeltaType.Primitive type
                          && !type.name().equals("variant"))
              .findFirst()
              .orElseThrow(
                  () ->
                      UnservableException.brokenLog(
                          "the partition column '%s' is not a plain column of the schema"
                              .formatted(name)));
      partitionKeys.put(ids.idOf(column.path()), column.physicalName());
    }

    List<Types.NestedField> fields = fields(columns, "");
    if (fields.isEmpty()) {
      throw new UnservableException(
          "it has no column to serve",
          "Add a column, shorten exclude-columns, or set `unservable-columns: refuse` to see why columns are left out");
    }
    try {
      Schema schema = new Schema(fields);
      partitionKeys.keySet().removeIf(id -> schema.findField(id) == null);
      return new SchemaAndPartitioning(schema, partitionKeys);
    } catch (ValidationException e) {
      throw new UnservableException(
          "Iceberg cannot tell two of its columns apart (%s)".formatted(e.getMessage()),
          "Rename the column whose name has a dot");
    }
  }

  /**
   * Every field is optional. Iceberg readers answer IS NULL from "required" alone, while a Delta
   * column that is NOT NULL can still read as NULL: in older files and versions, and in a
   * partition.
   */
  private List<Types.NestedField> fields(List<Column> columns, String prefix) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (Column column : columns) {
      int id = ids.idOf(column.path());
      Type type = excluded.contains(id) ? null : type(column, prefix + column.name());
      if (type != null) {
        String doc = column.member() ? doc(column) : null;
        fields.add(Types.NestedField.optional(id, column.name(), type, doc));
      }
    }
    return fields;
  }

  private static @Nullable String doc(Column column) {
    String comment = column.metadata().path("comment").textValue();
    String declared = DeclaredText.of(column);
    if (declared == null) {
      return comment;
    }
    String note = "Delta type: " + declared;
    return comment == null || comment.isEmpty() ? note : "%s (%s)".formatted(comment, note);
  }

  /** Null if nothing is left of the column. */
  private @Nullable Type type(Column column, String name) {
    if (column.type() instanceof DeltaType.Primitive primitive) {
      // Before 3.2, Spark called that type null.
      if (primitive.name().equals("void") || primitive.name().equals("null")) {
        return null;
      }
      return primitive(primitive.name())
          .orElseThrow(
              () ->
                  new UnservableColumnsException(
                      "the column %s has the type %s, which deltaberg cannot serve"
                          .formatted(name, primitive.name()),
                      "To serve the other columns, set " + settingToExclude.apply(name),
                      0,
                      Map.of(
                          name,
                          "has the type %s, which deltaberg cannot serve"
                              .formatted(primitive.name()))));
    }
    List<Types.NestedField> parts = fields(column.children(), name + ".");
    if (column.type() instanceof DeltaType.Struct) {
      return parts.isEmpty() ? null : Types.StructType.of(parts);
    }
    if (parts.size() < column.children().size()) {
      return null;
    }
    Types.NestedField first = parts.get(0);
    return parts.size() == 1
        ? Types.ListType.ofOptional(first.fieldId(), first.type())
        : Types.MapType.ofOptional(
            first.fieldId(), parts.get(1).fieldId(), first.type(), parts.get(1).type());
  }

  public static Optional<Type> primitive(String deltaName) {
    Matcher decimal = DECIMAL.matcher(deltaName);
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = Integer.parseInt(decimal.group(2));
      boolean valid = precision >= 1 && precision <= 38 && scale <= precision;
      return valid ? Optional.of(Types.DecimalType.of(precision, scale)) : Optional.empty();
    }
    return Optional.ofNullable(
        switch (deltaName) {
          case "boolean" -> Types.BooleanType.get();
          case "byte", "short", "integer" -> Types.IntegerType.get();
          case "long" -> Types.LongType.get();
          case "float" -> Types.FloatType.get();
          case "double" -> Types.DoubleType.get();
          case "decimal" -> Types.DecimalType.of(10, 0);
          case "binary" -> Types.BinaryType.get();
          case "date" -> Types.DateType.get();
          case "timestamp", "timestamp_ltz" -> Types.TimestampType.withZone();
          case "timestamp_ntz" -> Types.TimestampType.withoutZone();
          case "variant" -> Types.VariantType.get();
          default -> TEXT.matcher(deltaName).matches() ? Types.StringType.get() : null;
        });
  }

  /** Whether Iceberg readers read values of one type as the other, with no copy. */
  static boolean isReadableAs(Type from, Type to) {
    boolean primitives = from.isPrimitiveType() && to.isPrimitiveType();
    return primitives
        ? TypeUtil.isPromotionAllowed(from, to.asPrimitiveType())
        : from.typeId() == to.typeId();
  }
}
