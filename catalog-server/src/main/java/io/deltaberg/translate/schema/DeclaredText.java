package io.deltaberg.translate.schema;

import io.deltaberg.delta.protocol.DeltaType;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names the text types that Delta's engines pad or compare in their own way: {@code char(n)} and
 * strings with a collation. Iceberg has neither, so their values are served as stored.
 */
final class DeclaredText {
  private static final Pattern CHAR = Pattern.compile("(?i)\\bchar\\(");
  private static final Pattern SPECIAL = Pattern.compile("(?i)\\bchar\\(| collate ");

  private DeclaredText() {}

  static boolean hasChar(Column column) {
    String declared = of(column);
    return declared != null && CHAR.matcher(declared).find();
  }

  /** A field's type as it was declared, or null if it holds no such text. */
  static @Nullable String of(Column field) {
    // Spark stores char(n) as a string, and keeps the declared type of the whole field here.
    String withLengths = field.metadata().path("__CHAR_VARCHAR_TYPE_STRING").asText();
    String declared =
        SPECIAL.matcher(withLengths).find() ? withLengths : describe(field, field.name());
    return SPECIAL.matcher(declared).find() ? declared : null;
  }

  /**
   * @param key under which the field's metadata would list a collation of this part of it
   */
  private static String describe(Column column, String key) {
    if (column.type() instanceof DeltaType.Primitive primitive) {
      String collation = column.metadata().path("__COLLATIONS").path(key).asText();
      // The log puts the collation's provider before its name, as in spark.UTF8_LCASE.
      return collation.isEmpty()
          ? primitive.name()
          : primitive.name() + " collate " + collation.substring(collation.indexOf('.') + 1);
    }
    if (column.type() instanceof DeltaType.Struct) {
      // Its members are fields, and are described on their own.
      return "struct";
    }
    return (column.type() instanceof DeltaType.Array ? "array<%s>" : "map<%s>")
        .formatted(
            String.join(
                ", ",
                column.children().stream()
                    .map(part -> describe(part, key + "." + part.name()))
                    .toList()));
  }
}
