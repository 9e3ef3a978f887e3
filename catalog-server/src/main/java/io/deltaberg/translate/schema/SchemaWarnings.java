package io.deltaberg.translate.schema;

import static java.util.Objects.requireNonNull;

import io.deltaberg.table.Remedies;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** What a table's owner should know about columns that are served, but not as Delta shows them. */
public final class SchemaWarnings {
  private SchemaWarnings() {}

  /** One sentence or two for each such column of the newest schema. */
  public static List<String> of(String table, SchemaHistory history) {
    Schema schema = history.schema();
    List<String> warnings = new ArrayList<>();
    for (Types.NestedField field : schema.columns()) {
      if (MetadataColumns.isMetadataColumn(field.name())) {
        warnings.add(
            ("Iceberg reserves the name of the column %s, so Spark cannot select it. Rename it in"
                    + " Delta, or serve the other columns with %s")
                .formatted(
                    field.name(),
                    Remedies.excludeColumns(
                        table, history.excludedColumns(), List.of(field.name()))));
      }
    }
    for (int id : new TreeSet<>(schema.idToName().keySet())) {
      Column column = requireNonNull(history.column(id));
      String declared = column.member() ? DeclaredText.of(column) : null;
      if (declared != null) {
        warnings.add(
            ("The column %s is declared as %s. Iceberg readers get its text as it is stored, and"
                    + " compare it byte by byte")
                .formatted(history.name(id), declared));
      }
    }
    return warnings;
  }
}
