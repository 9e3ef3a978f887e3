package io.deltaberg.publish.format;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * A schema that no snapshot has, in which the table's decimal columns are binary.
 *
 * <p>Polars reads a decimal's negative bound as positive and a missing one as zero, and then skips
 * files that match a filter. Manifests are shared by all readers, and so cannot be changed for it.
 * But it ignores the bounds of a column that has another type in any of the table's schemas.
 */
final class SpareSchema {
  private SpareSchema() {}

  static Schema of(PublishedMetadata table) {
    Map<Integer, Types.NestedField> columns = new TreeMap<>();
    for (Schema schema : table.schemas()) {
      for (Types.NestedField column : schema.columns()) {
        int id = column.fieldId();
        if (column.type() instanceof Types.DecimalType && !isAlwaysPartitioned(table, id)) {
          columns.put(id, Types.NestedField.optional(id, "unused_" + id, Types.BinaryType.get()));
        }
      }
    }
    int highest = table.schemas().stream().mapToInt(Schema::schemaId).max().orElseThrow();
    return new Schema(highest + 1, List.copyOf(columns.values()));
  }

  /**
   * Polars takes such a column's bounds from its partition values, and fails if its type differs.
   */
  private static boolean isAlwaysPartitioned(PublishedMetadata table, int id) {
    return table.specs().values().stream().allMatch(spec -> spec.identitySourceIds().contains(id));
  }
}
