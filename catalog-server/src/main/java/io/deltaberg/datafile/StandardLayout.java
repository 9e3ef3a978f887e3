package io.deltaberg.datafile;

import static org.apache.parquet.schema.Type.Repetition.REPEATED;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import io.deltaberg.parquet.ParquetValues;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet schema whose lists and maps are all in today's three-level form, by the format's
 * backward-compatibility rules. It has the file's leaves in the same order and with the same
 * repetition and definition levels, so the file's pages can be read under it.
 *
 * <p>Lists and maps are named by their paths in the new schema.
 */
final class StandardLayout {
  private final Set<List<String>> legacy = new HashSet<>();
  private final Set<List<String>> malformed = new HashSet<>();
  private final MessageType schema;

  StandardLayout(MessageType stored) {
    schema = new MessageType(stored.getName(), fields(stored, List.of()));
  }

  MessageType schema() {
    return schema;
  }

  /** Whether the file has this list or map in an older form. */
  boolean isLegacy(List<String> path) {
    return legacy.contains(path);
  }

  /** Whether the group is marked as a list or map, and is none. It is left as it is. */
  boolean isMalformed(List<String> path) {
    return malformed.contains(path);
  }

  boolean isMalformedAtOrBelow(List<String> path) {
    return malformed.stream()
        .anyMatch(each -> each.size() >= path.size() && each.subList(0, path.size()).equals(path));
  }

  static List<String> below(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }

  private List<Type> fields(GroupType group, List<String> path) {
    List<Type> fields = new ArrayList<>();
    for (Type field : group.getFields()) {
      fields.add(field(field, below(path, field.getName())));
    }
    return fields;
  }

  private Type field(Type field, List<String> path) {
    if (field.isRepetition(REPEATED)) {
      // A repeated field outside a list is itself a list, which can be empty but never NULL.
      return list(REQUIRED, field, element(field, null), path);
    }
    if (field.isPrimitive()) {
      return field;
    }
    GroupType group = field.asGroupType();
    boolean map = ParquetValues.isMap(group);
    if (!map && !ParquetValues.isList(group)) {
      return group.withNewFields(fields(group, path));
    }
    Type repeated = group.getFieldCount() == 1 ? group.getType(0) : null;
    if (repeated == null
        || !repeated.isRepetition(REPEATED)
        || (map && (repeated.isPrimitive() || repeated.asGroupType().getFieldCount() != 2))) {
      malformed.add(path);
      return group;
    }
    if (!map && ParquetValues.isTwoLevelList(group)) {
      return list(group.getRepetition(), group, element(repeated, repeated.getId()), path);
    }
    GroupType entries = repeated.asGroupType();
    entries = entries.withNewFields(fields(entries, below(path, entries.getName())));
    if (map && !LogicalTypeAnnotation.mapType().equals(group.getLogicalTypeAnnotation())) {
      legacy.add(path);
      return group(group.getRepetition(), LogicalTypeAnnotation.mapType(), group, entries);
    }
    return group.withNewFields(entries);
  }

  private Type list(Type.Repetition repetition, Type named, Type element, List<String> path) {
    legacy.add(path);
    Type standard = field(element, below(below(path, "list"), element.getName()));
    return group(
        repetition,
        LogicalTypeAnnotation.listType(),
        named,
        new GroupType(REPEATED, "list", standard));
  }

  private static Type group(
      Type.Repetition repetition, LogicalTypeAnnotation kind, Type named, Type entries) {
    return withId(
        Types.buildGroup(repetition).as(kind).addField(entries).named(named.getName()),
        named.getId());
  }

  private static Type element(Type repeated, Type.@Nullable ID id) {
    return withId(required(repeated, "element"), id);
  }

  /** The same type under a name, as a required field with no id. */
  static Type required(Type field, String name) {
    if (field.isPrimitive()) {
      PrimitiveType primitive = field.asPrimitiveType();
      return Types.primitive(primitive.getPrimitiveTypeName(), REQUIRED)
          .length(primitive.getTypeLength())
          .as(primitive.getLogicalTypeAnnotation())
          .named(name);
    }
    return Types.buildGroup(REQUIRED)
        .as(field.getLogicalTypeAnnotation())
        .addFields(field.asGroupType().getFields().toArray(Type[]::new))
        .named(name);
  }

  static Type withId(Type type, Type.@Nullable ID id) {
    return id == null ? type : type.withId(id.intValue());
  }
}
