package io.deltaberg.datafile;

import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.ColumnIds;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.List;
import org.apache.parquet.schema.Type;

/**
 * One field of a data file, and the table's column that Delta's reader takes from it. Delta goes by
 * physical name in any case of letters, or by field id if column mapping is in id mode.
 *
 * @param path the field's, in the file's standard layout
 * @param names its path as a name mapping spells it
 * @param identity the path of the table's column
 * @param id of that column, or 0 if no schema has one
 * @param onlyById whether the field's name would lead to another column, or to none
 */
record ColumnMatch(
    Type field,
    List<String> path,
    List<String> names,
    List<String> identity,
    int id,
    boolean onlyById) {

  /** No column has this path, so nothing inside such a field is matched either. */
  private static final List<String> NOWHERE = List.of("");

  static ColumnMatch root(Type schema) {
    return new ColumnMatch(schema, List.of(), List.of(), List.of(), 0, false);
  }

  /** A field of this struct. */
  ColumnMatch member(Type member, SchemaHistory history) {
    List<String> named = Column.below(identity, member.getName());
    int idByName = history.ids().idOf(named);
    boolean idMode = history.latest().metadata().columnMappingMode().equals("id");
    if (!idMode || member.getId() == null || member.getId().intValue() == idByName) {
      boolean onlyInFiles = idByName >= ColumnIds.HIGH && history.column(idByName) == null;
      return child(path, member, member.getName(), named, onlyInFiles ? 0 : idByName, false);
    }
    int storedId = member.getId().intValue();
    Column column = history.column(storedId);
    return column != null && column.path().subList(0, column.path().size() - 1).equals(identity)
        ? child(path, member, member.getName(), column.path(), storedId, true)
        : child(path, member, member.getName(), NOWHERE, 0, false);
  }

  /**
   * The element, key or value of this list or map, which goes by its position and not its name.
   *
   * @param entries the repeated group that holds it
   */
  ColumnMatch part(Type entries, Type part, String role, SchemaHistory history) {
    List<String> named = Column.below(identity, role);
    int partId = history.column(id) == null ? 0 : history.ids().idOf(named);
    return child(StandardLayout.below(path, entries.getName()), part, role, named, partId, false);
  }

  private ColumnMatch child(
      List<String> parent,
      Type child,
      String name,
      List<String> column,
      int childId,
      boolean byId) {
    return new ColumnMatch(
        child,
        StandardLayout.below(parent, child.getName()),
        StandardLayout.below(names, name),
        column,
        childId,
        byId);
  }

  /** The same field, as one that Delta does not read. */
  ColumnMatch unmatched() {
    return new ColumnMatch(field, path, names, NOWHERE, 0, false);
  }
}
