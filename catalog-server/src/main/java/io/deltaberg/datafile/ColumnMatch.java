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

  /**
   * A field of this struct.
   *
   * @param fileHasIds whether any field of the file has an id. In id mode, Delta then reads no
   *     field that lacks one
   */
  ColumnMatch member(Type member, boolean fileHasIds, SchemaHistory history) {
    String name = member.getName();
    List<String> named = Column.below(identity, name);
    int idByName = history.ids().idOf(named);
    boolean byId = fileHasIds && history.latest().metadata().columnMappingMode().equals("id");
    Type.ID stored = member.getId();
    Column declared = byId && stored != null ? history.columnDeclaredAs(stored.intValue()) : null;
    if (declared != null
        && declared.path().subList(0, declared.path().size() - 1).equals(identity)) {
      int declaredId = history.ids().idOf(declared.path());
      return child(path, member, name, declared.path(), declaredId, declaredId != idByName);
    }
    Column column = history.column(idByName);
    boolean hasOwnId = stored == null || stored.intValue() == idByName;
    if (byId && (!hasOwnId || (column != null && column.declaredId().isPresent()))) {
      return child(path, member, name, NOWHERE, 0, false);
    }
    boolean onlyInFiles = idByName >= ColumnIds.HIGH && column == null;
    return child(path, member, name, named, onlyInFiles ? 0 : idByName, false);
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
