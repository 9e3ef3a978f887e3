package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;

import io.deltaberg.parquet.FileLayout;
import io.deltaberg.parquet.ParquetValues;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.ColumnIds;
import io.deltaberg.translate.schema.SchemaHistory;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Compares how Delta's reader and Iceberg's would find and read each column of a file layout.
 *
 * <p>Delta goes by physical name, or by id in id mode. Iceberg's Java reader goes by id alone as
 * soon as a file has any id; PyIceberg goes by the name mapping as soon as one is missing.
 */
final class FooterCheck {
  /** Ids in a copy for columns that no schema has. They depend on the file alone. */
  private static final int FIRST_SPARE_ID = 2_000_000_000;

  private final SchemaHistory history;
  private final Set<Integer> partitionColumns;
  private final Set<Integer> legacyColumns;
  private final Map<List<String>, Integer> columnByPath = new HashMap<>();
  private final LegacyCalendar calendar;
  private final boolean idMode;
  private final boolean hasIds;

  private final Map<Integer, Misreading> misread = new TreeMap<>();
  private final Map<List<String>, UnaryOperator<Object>> conversions = new HashMap<>();
  private final List<List<String>> unmapped = new ArrayList<>();
  private final List<Integer> foundOnlyById = new ArrayList<>();
  private final Set<Integer> found = new HashSet<>();
  private final Map<Integer, FileVerdict.Leaf> leaves = new HashMap<>();
  private int nextSpareId = FIRST_SPARE_ID;
  private int highestStrayId;
  private boolean lacksSomeId;
  private boolean hasInt96;

  private FooterCheck(SchemaHistory history, FileJudge.Case given, ZoneId zone) {
    FileLayout layout = given.layout();
    this.history = history;
    this.partitionColumns = given.partitionColumns();
    this.legacyColumns = given.legacyColumns();
    this.calendar = LegacyCalendar.of(layout.metadata(), zone);
    this.idMode = history.latest().metadata().columnMappingMode().equals("id");
    this.hasIds = hasIds(layout.schema());
    for (int column = 0; column < layout.columns().size(); column++) {
      columnByPath.put(List.of(layout.columns().get(column).getPath()), column);
    }
  }

  /**
   * @param zone the writer's, for a legacy file that does not name it
   */
  static FileVerdict check(SchemaHistory history, FileJudge.Case given, ZoneId zone) {
    FooterCheck check = new FooterCheck(history, given, zone);
    MessageType schema = given.layout().schema();
    MessageType repaired =
        new MessageType(schema.getName(), check.members(schema, Place.TOP).getFields());
    if (check.lacksSomeId) {
      check.foundOnlyById.forEach(id -> check.misread.putIfAbsent(id, Misreading.MISSING_ID));
    }
    return new FileVerdict(
        given.layout(),
        check.misread,
        repaired,
        check.conversions,
        check.unmapped,
        check.highestStrayId,
        check.lacksSomeId,
        check.hasInt96,
        check.found,
        check.leaves);
  }

  /**
   * Where a field is, in the file and in the table.
   *
   * @param stored its path in the file
   * @param names its path as a name mapping spells it
   * @param identity the path of the table's column that Delta reads from it
   */
  private record Place(List<String> stored, List<String> names, List<String> identity) {
    static final Place TOP = new Place(List.of(), List.of(), List.of());

    Place through(Type wrapper) {
      return new Place(plus(stored, wrapper.getName()), names, identity);
    }

    Place child(Type field, String name) {
      return new Place(
          plus(stored, field.getName()), plus(names, name), Column.below(identity, name));
    }

    private static List<String> plus(List<String> path, String name) {
      return Stream.concat(path.stream(), Stream.of(name)).toList();
    }
  }

  private static boolean hasIds(GroupType group) {
    return group.getFields().stream()
        .anyMatch(f -> f.getId() != null || (!f.isPrimitive() && hasIds(f.asGroupType())));
  }

  private GroupType members(GroupType struct, Place parent) {
    List<Type> fields = new ArrayList<>();
    for (Type field : struct.getFields()) {
      Place place = parent.child(field, field.getName());
      noteName(place);
      int id = history.ids().idOf(place.identity());
      if (idMode && field.getId() != null && field.getId().intValue() != id) {
        Column column = history.column(field.getId().intValue());
        boolean here =
            column != null
                && column.path().subList(0, column.path().size() - 1).equals(parent.identity());
        id = here ? field.getId().intValue() : 0;
        place =
            new Place(
                place.stored(), place.names(), here ? requireNonNull(column).path() : List.of(""));
        if (history.type(id) != null) {
          foundOnlyById.add(id);
        }
      }
      if (field.isRepetition(Type.Repetition.REPEATED) && history.type(id) != null) {
        misread.put(id, Misreading.WRONG_TYPE);
      }
      fields.add(visit(field, place, id >= ColumnIds.HIGH && history.column(id) == null ? 0 : id));
    }
    return struct.withNewFields(fields);
  }

  private Type part(Type field, Place parent, String name) {
    Place place = parent.child(field, name);
    noteName(place);
    boolean known = history.column(history.ids().idOf(parent.identity())) != null;
    return visit(field, place, known ? history.ids().idOf(place.identity()) : 0);
  }

  private void noteName(Place place) {
    List<String> names = place.names();
    List<String> path = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    if (!history.ids().isMapped(path, names.get(names.size() - 1))) {
      unmapped.add(names);
    }
  }

  /**
   * @param id of the table's column that Delta reads from this field, or 0
   */
  private Type visit(Type field, Place place, int id) {
    // Readers take a partition column's values from the manifest.
    org.apache.iceberg.types.Type wanted = partitionColumns.contains(id) ? null : history.type(id);
    int storedId = field.getId() == null ? 0 : field.getId().intValue();
    found.add(id);
    lacksSomeId |= field.getId() == null;
    if (hasIds && storedId != id) {
      highestStrayId = Math.max(highestStrayId, storedId);
      if (wanted != null) {
        misread.putIfAbsent(
            id, field.getId() == null ? Misreading.MISSING_ID : Misreading.FOREIGN_ID);
      }
      if (history.type(storedId) != null) {
        misread.putIfAbsent(storedId, Misreading.FOREIGN_ID);
      }
    }
    Type repaired;
    if (field.isPrimitive()) {
      repaired = wanted == null ? field : leaf(field.asPrimitiveType(), place, id, wanted);
    } else {
      repaired = group(field.asGroupType(), place, id, wanted);
    }
    return repaired.withId(id != 0 ? id : nextSpareId++);
  }

  private Type group(
      GroupType group, Place place, int id, org.apache.iceberg.types.@Nullable Type wanted) {
    boolean list = ParquetValues.isList(group);
    boolean map = ParquetValues.isMap(group);
    if (wanted != null && wanted.isVariantType() && !list && !map) {
      return group;
    }
    if (wanted != null
        && !(list ? wanted.isListType() : map ? wanted.isMapType() : wanted.isStructType())) {
      misread.put(id, Misreading.WRONG_TYPE);
    }
    if (list && ParquetValues.isTwoLevelList(group)) {
      return group.withNewFields(part(group.getType(0), place, "element"));
    }
    if (list || map) {
      GroupType repeated = group.getType(0).asGroupType();
      List<String> names = list ? List.of("element") : List.of("key", "value");
      List<Type> parts = new ArrayList<>();
      for (Type field : repeated.getFields()) {
        parts.add(part(field, place.through(repeated), names.get(parts.size())));
      }
      return group.withNewFields(repeated.withNewFields(parts));
    }
    return members(group, place);
  }

  private Type leaf(
      PrimitiveType stored, Place place, int id, org.apache.iceberg.types.Type wanted) {
    int column = requireNonNull(columnByPath.get(place.stored()));
    boolean legacy = legacyColumns.contains(column);
    boolean readAsIs = !legacy && ValueRepair.isReadAsIs(stored, wanted);
    leaves.put(id, new FileVerdict.Leaf(column, stored, readAsIs, calendar.firstSafeValue(stored)));
    if (readAsIs) {
      hasInt96 |= stored.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96;
      return stored;
    }
    ValueRepair repair = ValueRepair.of(stored, wanted, legacy ? calendar : null);
    if (repair == null) {
      misread.put(id, Misreading.WRONG_TYPE);
      return stored;
    }
    misread.put(id, legacy ? Misreading.LEGACY_CALENDAR : Misreading.STORED_TYPE);
    conversions.put(place.stored(), repair.convert());
    return repair.type();
  }
}
