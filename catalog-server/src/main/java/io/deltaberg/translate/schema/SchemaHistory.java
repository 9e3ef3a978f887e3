package io.deltaberg.translate.schema;

import static java.util.Objects.requireNonNull;

import io.deltaberg.delta.protocol.Features;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.UnservableException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The layouts of a run of table definitions, under one set of field ids.
 *
 * <p>An Iceberg table has one name mapping, and its snapshots share manifests. So an old definition
 * can be kept only if it agrees with the later ones on each column's id, type and default.
 */
public final class SchemaHistory {
  private final ColumnIds ids;
  private final Map<TableDefinition, SchemaAndPartitioning> translations = new LinkedHashMap<>();

  /** The newest type of each column that some layout has. */
  private final Map<Integer, Type> types = new HashMap<>();

  private final Map<Integer, String> names = new HashMap<>();
  private final Map<Integer, Column> columns = new HashMap<>();
  private final Map<Integer, Column> byDeclaredId = new HashMap<>();
  private final Set<Integer> mixedFloats = new HashSet<>();
  private final TableDefinition latest;
  private final List<String> excludedColumns;
  private int firstKept;

  /**
   * @param definitions oldest first
   * @param published the schemas that stay in the table beside these
   * @throws UnservableException if the newest definition cannot be served
   */
  public SchemaHistory(
      String table,
      List<TableDefinition> definitions,
      ColumnIds ids,
      List<Schema> published,
      List<String> excludeColumns) {
    this.ids = ids;
    this.latest = definitions.get(definitions.size() - 1);
    Map<TableDefinition, List<Column>> numbered = number(definitions);
    this.excludedColumns = ColumnExclusions.present(latest.metadata(), excludeColumns);
    Set<Integer> excluded = new HashSet<>();
    exclude(requireNonNull(numbered.get(latest)), excludeColumns, excluded);
    for (TableDefinition definition : definitions) {
      List<Column> top = numbered.get(definition);
      if (top != null && !translations.containsKey(definition)) {
        Set<Integer> hidden = new HashSet<>(excluded);
        exclude(top, excludeColumns, hidden);
        try {
          translations.put(
              definition,
              new SchemaTranslator(
                      ids,
                      hidden,
                      name -> Remedies.excludeColumns(table, excludedColumns, List.of(name)))
                  .translate(top, definition.metadata().partitionColumns()));
        } catch (UnservableException e) {
          if (definition.equals(latest)) {
            throw e;
          }
        }
      }
    }
    keepCompatible(definitions, numbered);
    published.forEach(this::noteFloats);
  }

  /** Gives ids to the newest definitions that agree on them, and returns their columns. */
  private Map<TableDefinition, List<Column>> number(List<TableDefinition> definitions) {
    Map<TableDefinition, List<Column>> parsed = new LinkedHashMap<>();
    Map<List<String>, Integer> fixed = new HashMap<>();
    Map<String, List<String>> byDottedName = new HashMap<>();
    for (int i = definitions.size() - 1; i >= 0; i--) {
      TableDefinition definition = definitions.get(i);
      if (parsed.containsKey(definition)) {
        continue;
      }
      try {
        Features.check(definition);
        List<Column> top = Column.of(definition.metadata());
        Map<List<String>, Integer> merged = new HashMap<>(fixed);
        boolean agrees =
            Column.flatten(top)
                .filter(column -> column.deltaId() > 0)
                .allMatch(c -> merged.computeIfAbsent(c.path(), p -> c.deltaId()) == c.deltaId());
        if (!agrees || new HashSet<>(merged.values()).size() < merged.size()) {
          throw UnservableException.brokenLog("two columns have the same column-mapping id");
        }
        for (Column column : Column.flatten(top).toList()) {
          if (!byDottedName
              .computeIfAbsent(ColumnIds.dotted(column.path()), name -> column.path())
              .equals(column.path())) {
            throw new UnservableException(
                "Iceberg cannot tell the column named '%s' from a nested one"
                    .formatted(ColumnIds.dotted(column.path())),
                "Rename the column whose name has a dot");
          }
        }
        fixed.putAll(merged);
        parsed.put(definition, top);
      } catch (UnservableException e) {
        if (parsed.isEmpty()) {
          throw e;
        }
        break;
      }
    }
    ids.assign(parsed.values().stream().flatMap(Column::flatten).toList(), fixed);
    return parsed;
  }

  private void exclude(List<Column> top, List<String> entries, Set<Integer> into) {
    ColumnExclusions.matching(top, entries).forEach(column -> into.add(ids.idOf(column.path())));
  }

  private void keepCompatible(
      List<TableDefinition> definitions, Map<TableDefinition, List<Column>> numbered) {
    Set<TableDefinition> kept = new HashSet<>();
    Map<Integer, Type> later = new HashMap<>();
    for (int i = definitions.size() - 1; i >= 0; i--) {
      if (i + 1 < definitions.size() && definitions.get(i).equals(definitions.get(i + 1))) {
        firstKept = i;
        continue;
      }
      SchemaAndPartitioning translated = translations.get(definitions.get(i));
      if (translated == null
          || !hasPartitionColumns(translated.schema(), translated.partitionKeys().keySet())) {
        break;
      }
      Collection<Types.NestedField> fields =
          TypeUtil.indexById(translated.schema().asStruct()).values();
      if (!fields.stream()
          .allMatch(
              f ->
                  SchemaTranslator.isReadableAs(
                      f.type(), later.getOrDefault(f.fieldId(), f.type())))) {
        break;
      }
      List<Column> top = requireNonNull(numbered.get(definitions.get(i)));
      if (!top.stream().allMatch(this::hasNewestDefault)) {
        break;
      }
      kept.add(definitions.get(i));
      for (Types.NestedField field : fields) {
        later.put(field.fieldId(), field.type());
        types.putIfAbsent(field.fieldId(), field.type());
        names.computeIfAbsent(field.fieldId(), translated.schema()::findColumnName);
      }
      Column.flatten(top).forEach(column -> columns.putIfAbsent(ids.idOf(column.path()), column));
      Column.flatten(top)
          .forEach(
              column -> column.declaredId().ifPresent(id -> byDeclaredId.putIfAbsent(id, column)));
      noteFloats(translated.schema());
      firstKept = i;
    }
    translations.keySet().retainAll(kept);
  }

  /** A repaired copy holds a column's default, and every snapshot shares that copy. */
  private boolean hasNewestDefault(Column column) {
    Column newest = columns.getOrDefault(ids.idOf(column.path()), column);
    return Objects.equals(column.existenceDefault(), newest.existenceDefault());
  }

  /** Whether files that were checked under an earlier definition read with the same defaults. */
  public boolean hasDefaultsOf(TableDefinition earlier) {
    return defaults(Column.of(earlier.metadata())).equals(defaults(columns.values()));
  }

  private static Map<List<String>, String> defaults(Collection<Column> columns) {
    return columns.stream()
        .filter(column -> column.existenceDefault() != null)
        .collect(Collectors.toMap(Column::path, Column::existenceDefault));
  }

  /** The served columns that do not read as NULL from a file that lacks them, by field id. */
  public SortedMap<Integer, String> existenceDefaults() {
    SortedMap<Integer, String> served = new TreeMap<>();
    defaults(columns.values()).forEach((path, sql) -> served.put(ids.idOf(path), sql));
    served.keySet().retainAll(types.keySet());
    return served;
  }

  private void noteFloats(Schema schema) {
    for (Types.NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
      if (field.type().equals(Types.FloatType.get())
          && Types.DoubleType.get().equals(types.get(field.fieldId()))) {
        mixedFloats.add(field.fieldId());
      }
    }
  }

  /** Readers bind every partition spec to the newest schema. */
  public boolean hasPartitionColumns(Schema old, Collection<Integer> sourceIds) {
    return sourceIds.stream().allMatch(id -> old.findType(id).equals(schema().findType(id)));
  }

  /** The index of the oldest definition that can stay in the table's history. */
  public int firstKept() {
    return firstKept;
  }

  public SchemaAndPartitioning translated(TableDefinition definition) {
    return requireNonNull(translations.get(definition));
  }

  /** The newest schema. */
  public Schema schema() {
    return translated(latest).schema();
  }

  public TableDefinition latest() {
    return latest;
  }

  /** The exclusions that name a column of the newest definition. */
  public List<String> excludedColumns() {
    return excludedColumns;
  }

  public ColumnIds ids() {
    return ids;
  }

  /** The newest type of a column; null if no layout serves it. */
  public @Nullable Type type(int id) {
    return types.get(id);
  }

  /** The newest logical name of a column that some layout serves. */
  public String name(int id) {
    return requireNonNull(names.get(id));
  }

  /** The name of a column of the newest schema or, if it lies in a list or map, that one's. */
  public String outermostCollection(int id) {
    return name(outermostCollection(schema(), id));
  }

  /** The id of the outermost list or map that holds a column, or else its own. */
  public static int outermostCollection(Schema schema, int id) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    int outermost = id;
    for (Integer parent = parents.get(id); parent != null; parent = parents.get(parent)) {
      outermost = schema.findType(parent).isStructType() ? outermost : parent;
    }
    return outermost;
  }

  /** What Delta's writers add to some data files, mapped before any file has it. */
  public List<String> hiddenColumns() {
    Map<String, String> properties = latest.metadata().properties();
    return Stream.of(
            "_change_type",
            "__is_cdc",
            properties.get("delta.rowTracking.materializedRowIdColumnName"),
            properties.get("delta.rowTracking.materializedRowCommitVersionColumnName"))
        .filter(Objects::nonNull)
        .toList();
  }

  /** The columns that some layout serves and a schema lacks. */
  public List<Integer> columnsNotIn(Schema schema) {
    return types.keySet().stream().filter(id -> schema.findField(id) == null).toList();
  }

  /**
   * The primitive columns outside lists and maps, in the newest schema, that a file lacks. They are
   * NULL in every row, unless they are partition columns.
   *
   * @param stored the ids of the columns that the file holds
   */
  public List<Integer> absentColumns(Set<Integer> stored) {
    Set<Integer> defaulted = existenceDefaults().keySet();
    return schema().columns().stream()
        // The members of a struct that has a default read as parts of that default.
        .filter(
            column -> stored.contains(column.fieldId()) || !defaulted.contains(column.fieldId()))
        .flatMap(SchemaHistory::countable)
        .filter(id -> !stored.contains(id))
        .toList();
  }

  private static Stream<Integer> countable(Types.NestedField field) {
    if (field.type().isStructType()) {
      return field.type().asStructType().fields().stream().flatMap(SchemaHistory::countable);
    }
    return field.type().isPrimitiveType() ? Stream.of(field.fieldId()) : Stream.of();
  }

  /** Null if no definition that is kept has the column. */
  public @Nullable Column column(int id) {
    return columns.get(id);
  }

  /** The column to which column mapping gives an id; null if no definition that is kept has it. */
  public @Nullable Column columnDeclaredAs(int id) {
    return byDeclaredId.get(id);
  }

  /** For a struct's field in some layout. In id mode, a file's names can be any. */
  public boolean mayBeStoredUnderOtherName(Types.NestedField field) {
    return latest.metadata().columnMappingMode().equals("id")
        || !ids.isSpelledOnly(requireNonNull(column(field.fieldId())).path(), field.name());
  }

  /** Whether snapshots disagree on the width of the column's bounds, in a way that garbles them. */
  public boolean isMixedFloat(int id) {
    return mixedFloats.contains(id);
  }
}
