package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;
import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import io.deltaberg.delta.protocol.DeltaType;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.ColumnIds;
import io.deltaberg.translate.schema.SchemaTranslator;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Stores a column that has one value in all rows of a copy: a default or a partition value. */
final class ConstantColumn {
  private ConstantColumn() {}

  /** The column in Parquet's standard form, with ids; null if some part has no such form. */
  static @Nullable Type type(Column column, ColumnIds ids) {
    Type.Repetition repetition =
        !column.member() && column.name().equals("key") ? REQUIRED : OPTIONAL;
    int id = ids.idOf(column.path());
    if (column.type() instanceof DeltaType.Primitive primitive) {
      return SchemaTranslator.primitive(primitive.name())
          .filter(org.apache.iceberg.types.Type::isPrimitiveType)
          .map(type -> StoredTypes.standard(type, repetition, column.physicalName()).withId(id))
          .orElse(null);
    }
    List<Type> parts = new ArrayList<>();
    for (Column child : column.children()) {
      parts.add(type(child, ids));
    }
    if (parts.isEmpty() || parts.contains(null)) {
      return null;
    }
    Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition).id(id);
    if (column.type() instanceof DeltaType.Struct) {
      return group.addFields(parts.toArray(Type[]::new)).named(column.physicalName());
    }
    boolean list = column.type() instanceof DeltaType.Array;
    return group
        .as(list ? LogicalTypeAnnotation.listType() : LogicalTypeAnnotation.mapType())
        .addField(new GroupType(Type.Repetition.REPEATED, list ? "list" : "key_value", parts))
        .named(column.physicalName());
  }

  /**
   * A row that has only this column.
   *
   * @param value as {@link io.deltaberg.translate.values.ExistenceDefault} gives it
   */
  static Group row(Type column, @Nullable Object value) {
    Group row = new SimpleGroup(new MessageType("row", column));
    add(row, 0, value);
    return row;
  }

  private static void add(Group parent, int field, @Nullable Object value) {
    Type type = parent.getType().getType(field);
    if (value instanceof List<?> parts) {
      Group group = parent.addGroup(field);
      boolean struct = type.getLogicalTypeAnnotation() == null;
      int width = (struct ? type : type.asGroupType().getType(0)).asGroupType().getFieldCount();
      for (int start = 0; start < parts.size(); start += width) {
        Group entry = struct ? group : group.addGroup(0);
        for (int i = 0; i < width; i++) {
          add(entry, i, parts.get(start + i));
        }
      }
    } else if (value != null) {
      ValueRewrite.add(parent, field, stored(type, value));
    }
  }

  /** From Iceberg's internal form of a primitive to Parquet's. */
  static Object stored(Type standard, Object value) {
    if (value instanceof String text) {
      return Binary.fromString(text);
    }
    if (value instanceof ByteBuffer bytes) {
      return Binary.fromConstantByteBuffer(bytes.duplicate());
    }
    if (value instanceof BigDecimal number) {
      var decimal =
          (LogicalTypeAnnotation.DecimalLogicalTypeAnnotation)
              requireNonNull(standard.getLogicalTypeAnnotation());
      return ValueRepair.fixed(decimal.getPrecision(), decimal.getScale(), number);
    }
    return value;
  }
}
