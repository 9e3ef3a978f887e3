package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.deltaberg.readers.Trait;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * The traits that all files of one verdict share as they are served, and the columns whose values
 * may give a file more.
 */
final class LayoutTraits {
  /**
   * A list, map or struct that may be NULL.
   *
   * @param nullLevel the definition level of an entry in which it is NULL and its parent is not
   * @param leaves the places of the columns inside it
   */
  record Nested(int id, int nullLevel, List<Integer> leaves) {}

  final Set<FileTraits.Found> shared = new HashSet<>();

  /** The served columns that readers get as INT96, with each one's place in the layout. */
  final Map<Integer, Integer> int96 = new HashMap<>();

  final List<Nested> nested = new ArrayList<>();

  /** The served dates, with each one's place in the layout. */
  final Map<Integer, Integer> dates = new HashMap<>();

  /** The decimals with more than 18 digits that the file holds. */
  final List<Integer> wideDecimals = new ArrayList<>();

  /** The top-level columns whose null counts only the log can give. */
  private final Set<Integer> countedByLog = new HashSet<>();

  /** Most files count the same columns, so the last list that was enough is kept. */
  private volatile int @Nullable [] enoughCounts;

  private final SchemaHistory history;
  private final FileVerdict verdict;
  private final boolean copied;
  private final boolean hasIds;
  private final Map<Integer, Integer> parents;
  private final Map<Integer, Type> copyFields = new HashMap<>();

  /**
   * @param copied whether readers get a repaired copy in place of the file
   */
  LayoutTraits(SchemaHistory history, FileVerdict verdict, boolean copied) {
    this.history = history;
    this.verdict = verdict;
    this.copied = copied;
    // A file with some ids is served as it is only if every served column has one.
    this.hasIds = verdict.repair().source().getFields().stream().anyMatch(f -> f.getId() != null);
    this.parents = TypeUtil.indexParents(history.schema().asStruct());
    visit(verdict.repair().target(), List.of());
    verdict.leaves().forEach(this::examine);
    // Flink fails on such a column, although it takes the values from the manifest.
    verdict.partitionLeaves().keySet().stream()
        .filter(this::holdsPartitionAsInt96)
        .forEach(id -> shared.add(new FileTraits.Found(Trait.INT96, id)));
    verdict.vectorizationFaults().stream()
        .filter(trait -> trait != Trait.INT96)
        .forEach(trait -> shared.add(new FileTraits.Found(trait, FileVerdict.WHOLE_FILE)));
    if (verdict.lacksSomeId() && !copied) {
      shared.add(new FileTraits.Found(Trait.NO_FIELD_IDS, FileVerdict.WHOLE_FILE));
    }
    if (hasUnknownId(copied ? verdict.repair().target() : verdict.repair().source())) {
      shared.add(new FileTraits.Found(Trait.UNKNOWN_FIELD_ID, FileVerdict.WHOLE_FILE));
    }
    history.schema().columns().forEach(this::noteIfAbsentNested);
    history.schema().columns().forEach(field -> countedByLog.add(field.fieldId()));
    history.absentColumns(verdict.found()).forEach(countedByLog::remove);
  }

  /** Whether these columns include all whose null counts only the log can give. */
  boolean areAllCounted(int[] counted) {
    if (Arrays.equals(counted, enoughCounts)) {
      return true;
    }
    boolean enough = new HashSet<>(Ints.asList(counted)).containsAll(countedByLog);
    if (enough) {
      enoughCounts = counted;
    }
    return enough;
  }

  /** Whether the file that readers get has the column. */
  boolean holds(int id) {
    return copied ? copyFields.containsKey(id) : verdict.found().contains(id);
  }

  /** Whether the file that readers get has a partition column as INT96. */
  boolean holdsPartitionAsInt96(int id) {
    FileVerdict.Leaf leaf = verdict.partitionLeaves().get(id);
    return leaf != null && isInt96(id, leaf);
  }

  static boolean isWideDecimal(org.apache.iceberg.types.@Nullable Type type) {
    return type instanceof Types.DecimalType decimal && decimal.precision() > 18;
  }

  private void examine(int id, FileVerdict.Leaf leaf) {
    org.apache.iceberg.types.Type wanted = requireNonNull(history.type(id));
    if (isInt96(id, leaf)) {
      int96.put(id, leaf.column());
      shared.add(new FileTraits.Found(Trait.INT96, id));
    }
    if (wanted.equals(Types.DateType.get())
        && leaf.stored().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT32) {
      dates.put(id, leaf.column());
    }
    if (wanted instanceof Types.DecimalType column
        && served(id, leaf).getLogicalTypeAnnotation()
            instanceof DecimalLogicalTypeAnnotation stored
        && stored.getPrecision() < column.precision()) {
      shared.add(new FileTraits.Found(Trait.NARROW_DECIMAL, id));
    }
    if (wanted.equals(Types.DoubleType.get())
        && isServedAs(PrimitiveType.PrimitiveTypeName.FLOAT, id, leaf)) {
      shared.add(new FileTraits.Found(Trait.DOUBLE_STORED_AS_FLOAT, id));
    }
    if (isWideDecimal(wanted)
        && requireNonNull(verdict.layout().columns().get(leaf.column())).getMaxRepetitionLevel()
            == 0) {
      wideDecimals.add(id);
    }
    if (!copied && StoredTypes.failsInPyIceberg(leaf.stored(), wanted)) {
      shared.add(new FileTraits.Found(Trait.UNUSUAL_TYPE, id));
    }
    if (!copied
        && !Collections.disjoint(verdict.layout().codecs(leaf.column()), LayoutCheck.RARE_CODECS)) {
      shared.add(new FileTraits.Found(Trait.RARE_CODEC, id));
    }
  }

  private boolean isInt96(int id, FileVerdict.Leaf leaf) {
    return isServedAs(PrimitiveType.PrimitiveTypeName.INT96, id, leaf);
  }

  private boolean isServedAs(
      PrimitiveType.PrimitiveTypeName physical, int id, FileVerdict.Leaf leaf) {
    return served(id, leaf) instanceof PrimitiveType primitive
        && primitive.getPrimitiveTypeName() == physical;
  }

  private Type served(int id, FileVerdict.Leaf leaf) {
    return copied ? copyFields.getOrDefault(id, leaf.stored()) : leaf.stored();
  }

  private boolean hasUnknownId(Type field) {
    return (field.getId() != null && history.type(field.getId().intValue()) == null)
        || (!field.isPrimitive()
            && field.asGroupType().getFields().stream().anyMatch(this::hasUnknownId));
  }

  /** A column that the file lacks is NULL in all its rows. */
  private void noteIfAbsentNested(Types.NestedField field) {
    if (!field.type().isNestedType()) {
      return;
    }
    if (holds(field.fieldId())) {
      field.type().asNestedType().fields().forEach(this::noteIfAbsentNested);
    } else {
      shared.add(new FileTraits.Found(Trait.NULL_NESTED, field.fieldId()));
    }
  }

  /** Lists and maps are left out as parents, because readers find their parts by position. */
  private void noteIfOtherName(int id, String storedName) {
    Types.NestedField column = history.schema().findField(id);
    Integer parent = parents.get(id);
    if (column != null
        && !column.name().equals(storedName)
        && (parent == null || history.schema().findType(parent).isStructType())) {
      shared.add(new FileTraits.Found(Trait.OTHER_NAME_WITHOUT_ID, id));
    }
  }

  /** Walks the copy's schema, because it has the table's id on every field. */
  private void visit(GroupType group, List<String> parent) {
    for (Type field : group.getFields()) {
      List<String> path = StandardLayout.below(parent, field.getName());
      if (field.getId() != null) {
        copyFields.put(field.getId().intValue(), field);
        if (field.isRepetition(Type.Repetition.OPTIONAL)) {
          noteIfNested(field.getId().intValue(), path);
        }
        if (!copied && !hasIds && verdict.found().contains(field.getId().intValue())) {
          noteIfOtherName(field.getId().intValue(), field.getName());
        }
      }
      if (!field.isPrimitive()) {
        visit(field.asGroupType(), path);
      }
    }
  }

  static boolean isCollectionOfStructs(org.apache.iceberg.types.@Nullable Type type) {
    return (type instanceof Types.ListType list && list.elementType().isStructType())
        || (type instanceof Types.MapType map && map.valueType().isStructType());
  }

  private void noteIfNested(int id, List<String> path) {
    org.apache.iceberg.types.Type type = history.type(id);
    if (type == null || !type.isNestedType() || !verdict.found().contains(id)) {
      return;
    }
    MessageType source = verdict.repair().source();
    List<String[]> paths = source.getPaths();
    List<Integer> leaves =
        IntStream.range(0, paths.size())
            .filter(leaf -> Collections.indexOfSubList(Arrays.asList(paths.get(leaf)), path) == 0)
            .boxed()
            .toList();
    if (!leaves.isEmpty()) {
      nested.add(
          new Nested(id, source.getMaxDefinitionLevel(path.toArray(String[]::new)) - 1, leaves));
    }
  }
}
