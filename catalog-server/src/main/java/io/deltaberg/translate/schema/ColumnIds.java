package io.deltaberg.translate.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.deltaberg.delta.protocol.DeltaType;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * The field id and the spellings of every physical column that a table has had. It is stored as the
 * table's name mapping. Not thread-safe while it changes.
 */
public final class ColumnIds {
  /** List and map parts, and columns found only in files, are numbered from here. */
  public static final int HIGH = 100_000_000;

  private static final class Entry {
    int id;
    final Set<String> spellings = new LinkedHashSet<>();
  }

  /** Parents come before their children. An id of 0 waits for {@link #assign}. */
  private final Map<List<String>, Entry> entries = new LinkedHashMap<>();

  private final List<Schema> publishedSchemas;
  private int lastLow;
  private int lastHigh = HIGH;
  private boolean renumbered;

  /**
   * @param published the table's name mapping, or null for a new table
   * @param publishedSchemas the schemas that readers have seen under those ids
   */
  public ColumnIds(@Nullable NameMapping published, List<Schema> publishedSchemas) {
    this.publishedSchemas = publishedSchemas;
    if (published != null) {
      load(published.asMappedFields(), List.of());
    }
  }

  private void load(MappedFields fields, List<String> parent) {
    for (MappedField field : fields.fields()) {
      List<String> path = Column.below(parent, field.names().iterator().next());
      Entry entry = entries.computeIfAbsent(path, key -> new Entry());
      entry.spellings.addAll(field.names());
      setId(entry, field.id());
      if (field.nestedMapping() != null) {
        load(field.nestedMapping(), path);
      }
    }
  }

  private void setId(Entry entry, int id) {
    entry.id = id;
    lastLow = id < HIGH ? Math.max(lastLow, id) : lastLow;
    lastHigh = Math.max(lastHigh, id);
  }

  /**
   * Numbers the columns of a run of schemas, newest first.
   *
   * @param fixed the ids that column mapping gives, which win over all others
   */
  void assign(List<Column> columns, Map<List<String>, Integer> fixed) {
    forgetNamesThatClash(columns);
    retireIdsOfChangedTypes(columns, fixed.keySet());
    Set<Integer> taken = new HashSet<>(fixed.values());
    entries.forEach(
        (path, entry) -> {
          Integer id = fixed.get(path);
          if (id != null ? id != entry.id : taken.contains(entry.id)) {
            renumbered = true;
            entry.id = 0;
          }
        });
    for (Column column : columns) {
      Entry entry = entries.computeIfAbsent(column.path(), path -> new Entry());
      entry.spellings.add(column.physicalName());
      setId(entry, fixed.getOrDefault(column.path(), entry.id));
    }
    for (Column column : columns) {
      Entry entry = requireNonNull(entries.get(column.path()));
      if (column.member() && entry.id >= HIGH && !fixed.containsKey(column.path())) {
        // Files already hold this new column, and were never checked against it.
        renumbered = true;
        entry.id = 0;
      }
      if (entry.id == 0) {
        setId(entry, (column.member() ? lastLow : lastHigh) + 1);
      }
    }
    entries.values().stream().filter(e -> e.id == 0).forEach(e -> setId(e, lastHigh + 1));
  }

  /** A served column wins over an older one whose dotted name is the same. */
  private void forgetNamesThatClash(List<Column> columns) {
    Map<String, List<String>> served = new HashMap<>();
    columns.forEach(column -> served.put(dotted(column.path()), column.path()));
    for (List<String> path : List.copyOf(entries.keySet())) {
      boolean orphaned = path.size() > 1 && !entries.containsKey(path.subList(0, path.size() - 1));
      if (orphaned || !served.getOrDefault(dotted(path), path).equals(path)) {
        entries.remove(path);
        renumbered = true;
      }
    }
  }

  /**
   * Iceberg allows a field id only a few promotions of its type. After any other change, as by
   * {@code CREATE OR REPLACE}, the column and all inside it are new fields. An id from column
   * mapping stays, because the data files hold it.
   */
  private void retireIdsOfChangedTypes(List<Column> newestFirst, Set<List<String>> fixed) {
    Set<List<String>> seen = new HashSet<>(fixed);
    for (Column column : newestFirst) {
      if (seen.add(column.path()) && column.member() && !keepsPublishedType(column)) {
        renumbered = true;
        entries.forEach(
            (path, entry) -> {
              if (Collections.indexOfSubList(path, column.path()) == 0) {
                entry.id = 0;
              }
            });
      }
    }
  }

  private boolean keepsPublishedType(Column column) {
    int id = idOf(column.path());
    return publishedSchemas.stream()
            .map(schema -> schema.findType(id))
            .allMatch(type -> type == null || canBecome(type, column.type()))
        && column.children().stream().allMatch(c -> c.member() || keepsPublishedType(c));
  }

  private static boolean canBecome(Type published, DeltaType type) {
    if (type instanceof DeltaType.Primitive primitive) {
      return SchemaTranslator.primitive(primitive.name())
          .map(now -> SchemaTranslator.isReadableAs(published, now))
          .orElse(true);
    }
    return type instanceof DeltaType.Struct
        ? published.isStructType()
        : type instanceof DeltaType.Array ? published.isListType() : published.isMapType();
  }

  /**
   * Records a column that a file holds, by its physical names from the top. PyIceberg fails on one
   * that is not mapped, and other spellings read as NULL.
   */
  public void meet(List<String> names) {
    List<String> path = List.of();
    for (String name : names) {
      path = Column.below(path, name);
      if (!entries.containsKey(path)
          && entries.keySet().stream().map(ColumnIds::dotted).anyMatch(dotted(path)::equals)) {
        return;
      }
      Entry entry = entries.computeIfAbsent(path, key -> new Entry());
      if (entry.id == 0) {
        setId(entry, lastHigh + 1);
      }
      entry.spellings.add(name);
    }
  }

  /** Iceberg indexes a name mapping by this, so {@code a.b} and {@code b} in {@code a} clash. */
  static String dotted(List<String> path) {
    return String.join(".", path);
  }

  /** The id at a path in lower case, or 0. */
  public int idOf(List<String> path) {
    Entry entry = entries.get(path);
    return entry == null ? 0 : entry.id;
  }

  public boolean isMapped(List<String> path, String spelling) {
    Entry entry = entries.get(path);
    return entry != null && entry.spellings.contains(spelling);
  }

  boolean isSpelledOnly(List<String> path, String spelling) {
    return requireNonNull(entries.get(path)).spellings.equals(Set.of(spelling));
  }

  /** Whether a published column's id has changed, which outdates every manifest. */
  public boolean isRenumbered() {
    return renumbered;
  }

  /** The name mapping, as the table property holds it. */
  public String toJson() {
    try {
      // Iceberg's own text is indented, and would be sent with every load.
      return JsonUtil.mapper().readTree(NameMappingParser.toJson(toMapping())).toString();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public NameMapping toMapping() {
    Map<List<String>, List<List<String>>> children = new HashMap<>();
    for (List<String> path : entries.keySet()) {
      children.computeIfAbsent(path.subList(0, path.size() - 1), p -> new ArrayList<>()).add(path);
    }
    return NameMapping.of(requireNonNull(mapped(List.of(), children)));
  }

  private @Nullable MappedFields mapped(
      List<String> parent, Map<List<String>, List<List<String>>> children) {
    List<MappedField> fields = new ArrayList<>();
    for (List<String> path : children.getOrDefault(parent, List.of())) {
      Entry entry = requireNonNull(entries.get(path));
      fields.add(MappedField.of(entry.id, entry.spellings, mapped(path, children)));
    }
    return fields.isEmpty() ? null : MappedFields.of(fields);
  }
}
