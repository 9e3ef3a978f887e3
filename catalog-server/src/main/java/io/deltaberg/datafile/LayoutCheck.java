package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.DeltaType;
import io.deltaberg.parquet.ArrowSchema;
import io.deltaberg.parquet.FileLayout;
import io.deltaberg.parquet.ParquetValues;
import io.deltaberg.readers.Trait;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.ExistenceDefault;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Compares how Delta's reader and Iceberg's would find and read each column of a file layout. The
 * methods that walk the schema note what they find, and return the field that a copy would have.
 *
 * <p>Iceberg's Java reader finds columns by id alone as soon as a file has any id; PyIceberg goes
 * by the name mapping as soon as one is missing.
 */
final class LayoutCheck {
  /** Ids in a copy for columns that no schema has. They depend on the file alone. */
  private static final int FIRST_SPARE_ID = 2_000_000_000;

  /** Java's readers need a library for these that they do not ship, and PyIceberg lacks LZO. */
  static final List<String> RARE_CODECS = List.of("BROTLI", "LZO");

  private final SchemaHistory history;
  private final FileJudge.Case given;
  private final FileLayout layout;
  private final StandardLayout standard;
  private final Map<List<String>, Integer> columnByPath = new HashMap<>();
  private final @Nullable ZoneId zone;
  private final LegacyCalendar calendar;
  private final boolean hasIds;

  /**
   * Whether a copy must also suit the readers that mishandle INT96, ignore partition values, or
   * fail on a field id that the table lacks.
   */
  private final boolean portable;

  private final Map<Integer, Misreading> misread = new TreeMap<>();
  private final Set<String> readerErrors = new TreeSet<>();
  private final Set<Trait> vectorizationFaults = EnumSet.noneOf(Trait.class);
  private final List<List<String>> unmapped = new ArrayList<>();

  /** The columns that a reader gets wrong if it goes by the name mapping. */
  private final List<Integer> misledByName = new ArrayList<>();

  private final Set<Integer> found = new HashSet<>();
  private final Map<Integer, FileVerdict.Leaf> leaves = new HashMap<>();
  private final Map<Integer, FileVerdict.Leaf> partitionLeaves = new HashMap<>();
  private int highestStrayId;
  private boolean lacksSomeId;
  private boolean servesNested;
  private boolean stopsRowReader;

  private final Map<List<String>, UnaryOperator<Object>> conversions = new HashMap<>();
  private final Map<String, Object> defaults = new HashMap<>();
  private final Map<String, Integer> rewrittenPartitions = new HashMap<>();
  private final Set<String> recipeDetails = new TreeSet<>();
  private int nextSpareId = FIRST_SPARE_ID;
  private boolean keepsData = true;

  private LayoutCheck(
      SchemaHistory history, FileJudge.Case given, @Nullable ZoneId zone, TableSettings.Copy copy) {
    this.history = history;
    this.portable = copy == TableSettings.Copy.PORTABLE;
    this.given = given;
    this.layout = given.layout();
    this.standard = new StandardLayout(layout.schema());
    this.zone = zone;
    this.calendar = LegacyCalendar.of(layout.metadata(), requireNonNullElse(zone, ZoneOffset.UTC));
    this.hasIds =
        layout.schema().getFields().stream()
            .flatMap(LayoutCheck::all)
            .anyMatch(f -> f.getId() != null);
    List<String[]> paths = standard.schema().getPaths();
    for (int column = 0; column < paths.size(); column++) {
      columnByPath.put(List.of(paths.get(column)), column);
    }
  }

  /**
   * @param zone the writer's, if the settings name it
   */
  static FileVerdict check(
      SchemaHistory history, FileJudge.Case given, @Nullable ZoneId zone, TableSettings.Copy copy) {
    return new LayoutCheck(history, given, zone, copy).verdict();
  }

  private FileVerdict verdict() {
    MessageType source = standard.schema();
    List<Type> fields = members(ColumnMatch.root(source));
    history.existenceDefaults().keySet().forEach(id -> addDefault(id, fields));
    if (portable) {
      given.partitionColumns().forEach(id -> addPartitionColumn(id, fields));
    }
    String arrowType = layout.metadata().getOrDefault(ArrowSchema.KEY, "");
    if (!arrowType.isEmpty()) {
      // No copy has that schema, so a new footer is repair enough.
      readerErrors.add("the embedded Arrow schema (%s)".formatted(arrowType));
    }
    if (lacksSomeId) {
      misledByName.forEach(id -> note(id, Misreading.MISSING_ID));
    }
    // Only the row reader serves these tables, so none of its queries would succeed.
    if (stopsRowReader && (servesNested || !vectorizationFaults.isEmpty())) {
      note(FileVerdict.WHOLE_FILE, Misreading.UNSUPPORTED_TYPE);
    }
    Repair repair =
        new Repair(
            source,
            new MessageType(source.getName(), fields),
            keepsData,
            conversions,
            defaults,
            rewrittenPartitions,
            String.join(" ", recipeDetails));
    return new FileVerdict(
        layout,
        misread,
        readerErrors,
        vectorizationFaults,
        repair,
        unmapped,
        highestStrayId,
        lacksSomeId,
        found,
        leaves,
        partitionLeaves);
  }

  /** A column keeps its first fault, unless a later one is beyond repair. */
  private void note(int id, Misreading fault) {
    misread.merge(id, fault, (first, later) -> later.isRepairable() ? first : later);
  }

  private void noteError(ColumnMatch match, Object what) {
    Column column = history.type(match.id()) == null ? null : history.column(match.id());
    String name = column == null ? String.join(".", match.names()) : history.name(match.id());
    readerErrors.add("%s (%s)".formatted(name, what));
    keepsData = false;
  }

  private List<Type> members(ColumnMatch struct) {
    List<ColumnMatch> matches =
        struct.field().asGroupType().getFields().stream()
            .map(field -> struct.member(field, hasIds, history))
            .toList();
    Map<Integer, List<ColumnMatch>> byId =
        matches.stream().collect(Collectors.groupingBy(ColumnMatch::id));
    List<Type> fields = new ArrayList<>();
    for (ColumnMatch match : matches) {
      boolean served = history.type(match.id()) != null;
      List<ColumnMatch> twins = requireNonNull(byId.get(match.id()));
      boolean passedOver = served && twins.size() > 1 && !isPreferred(match, twins);
      Type field = visit(passedOver ? match.unmatched() : match);
      // A struct keeps its last field, which alone tells whether the struct is NULL.
      boolean needed = fields.isEmpty() && match.equals(matches.get(matches.size() - 1));
      if (passedOver || (!served && (stopsReaders(match) || portable) && !needed)) {
        keepsData = false;
      } else {
        fields.add(field);
      }
    }
    return fields;
  }

  /** Of fields that differ only in case, Iceberg reads the last and delta-rs the exact one. */
  private boolean isPreferred(ColumnMatch match, List<ColumnMatch> twins) {
    String exact = requireNonNull(history.column(match.id())).physicalName();
    long exactTwins = twins.stream().filter(twin -> twin.field().getName().equals(exact)).count();
    note(match.id(), exactTwins == 1 ? Misreading.SECOND_SPELLING : Misreading.AMBIGUOUS_NAME);
    return match.field().getName().equals(exact);
  }

  /** Readers look at the type of every column in a file, also of those that are not served. */
  private boolean stopsReaders(ColumnMatch match) {
    if (standard.isMalformedAtOrBelow(match.path())) {
      note(FileVerdict.WHOLE_FILE, Misreading.UNSUPPORTED_TYPE);
      return true;
    }
    List<PrimitiveType> stoppers =
        all(match.field())
            .filter(Type::isPrimitive)
            .map(Type::asPrimitiveType)
            .filter(StoredTypes::stopsSomeReader)
            .toList();
    stopsRowReader |= stoppers.stream().anyMatch(StoredTypes::stopsRowReader);
    stoppers.stream().findFirst().ifPresent(type -> noteError(match, describe(type)));
    return !stoppers.isEmpty();
  }

  private Type visit(ColumnMatch match) {
    Type field = match.field();
    int id = match.id();
    noteName(match);
    found.add(id);
    boolean partition = given.partitionColumns().contains(id);
    // Java's readers take a partition column's values from the manifest, whatever its id.
    checkId(match, !partition && history.type(id) != null);
    Type repaired;
    if (partition) {
      repaired = partitionColumn(match);
    } else if (field.isPrimitive()) {
      repaired = history.type(id) == null ? field : leaf(match);
    } else {
      repaired = group(match);
    }
    return repaired.withId(id != 0 ? id : nextSpareId++);
  }

  private void noteName(ColumnMatch match) {
    List<String> names = match.names();
    List<String> path = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    if (!history.ids().isMapped(path, names.get(names.size() - 1))) {
      unmapped.add(names);
    }
    int idByName = history.ids().idOf(path);
    if (idByName != match.id() && history.type(idByName) != null) {
      misledByName.add(idByName);
    }
  }

  private void checkId(ColumnMatch match, boolean served) {
    Type.ID stored = match.field().getId();
    int storedId = stored == null ? 0 : stored.intValue();
    lacksSomeId |= stored == null;
    if (match.onlyById() && history.type(match.id()) != null) {
      misledByName.add(match.id());
    }
    if (hasIds && storedId != match.id()) {
      highestStrayId = Math.max(highestStrayId, storedId);
      if (served) {
        note(match.id(), stored == null ? Misreading.MISSING_ID : Misreading.FOREIGN_ID);
      }
      if (history.type(storedId) != null) {
        note(storedId, Misreading.FOREIGN_ID);
      }
    }
  }

  private Type group(ColumnMatch match) {
    GroupType group = match.field().asGroupType();
    org.apache.iceberg.types.Type wanted = history.type(match.id());
    boolean list = ParquetValues.isList(group);
    boolean map = ParquetValues.isMap(group);
    boolean malformed = standard.isMalformed(match.path());
    keepsData &= !standard.isLegacy(match.path());
    if (wanted != null) {
      servesNested = true;
      if (wanted.isVariantType() && !list && !map) {
        return group;
      }
      if (malformed
          || !(list ? wanted.isListType() : map ? wanted.isMapType() : wanted.isStructType())) {
        note(match.id(), Misreading.WRONG_TYPE);
      } else if (standard.isLegacy(match.path())) {
        note(match.id(), Misreading.LEGACY_LAYOUT);
      }
    }
    if (malformed) {
      return group;
    }
    if (!list && !map) {
      return group.withNewFields(members(match));
    }
    GroupType entries = group.getType(0).asGroupType();
    List<Type> parts = new ArrayList<>();
    for (String role : list ? List.of("element") : List.of("key", "value")) {
      Type part = visit(match.part(entries, entries.getType(parts.size()), role, history));
      if (role.equals("key") && !part.isRepetition(Type.Repetition.REQUIRED)) {
        noteError(match, "optional keys");
        part = StandardLayout.withId(StandardLayout.required(part, part.getName()), part.getId());
      }
      parts.add(part);
    }
    return group.withNewFields(entries.withNewFields(parts));
  }

  private Type leaf(ColumnMatch match) {
    int id = match.id();
    PrimitiveType stored = match.field().asPrimitiveType();
    org.apache.iceberg.types.Type wanted = requireNonNull(history.type(id));
    int column = requireNonNull(columnByPath.get(match.path()));
    boolean legacy = given.legacyColumns().contains(column);
    boolean readAsIs = !legacy && StoredTypes.isReadAsIs(stored, wanted);
    leaves.put(id, new FileVerdict.Leaf(column, stored, readAsIs, calendar.firstSafeValue(stored)));
    if (requireNonNull(history.column(id)).isFixedLengthText()) {
      // Release 0.1.0 padded such text in its copies, which must therefore not be reused.
      recipeDetails.add("unpadded");
    }
    layout.codecs(column).stream()
        .filter(RARE_CODECS::contains)
        .forEach(codec -> noteError(match, codec));
    if (!readAsIs) {
      note(id, legacy ? Misreading.LEGACY_CALENDAR : Misreading.STORED_TYPE);
    } else if (layout.hasBloomFilter(column) && StoredTypes.defeatsBloomFilter(stored)) {
      note(id, Misreading.BLOOM_FILTER);
    } else if (!portable || StoredTypes.isPortable(stored, wanted)) {
      // The vectorized reader takes only top-level columns, but INT96 is noted wherever it lies.
      Trait fault = StoredTypes.vectorizationFault(stored, layout.encodings(column));
      if (fault != null && (match.path().size() == 1 || fault == Trait.INT96)) {
        vectorizationFaults.add(fault);
      }
      if (!StoredTypes.failsInPyIceberg(stored, wanted)) {
        return stored;
      }
      noteError(match, describe(stored));
    }
    String deltaType = deltaType(history, id);
    ValueRepair repair = ValueRepair.of(stored, deltaType, legacy ? calendar : null);
    if (repair == null) {
      note(id, Misreading.WRONG_TYPE);
      return stored;
    }
    // The copy's schema shows neither the calendar's zone nor Delta's narrower integers.
    if (legacy) {
      recipeDetails.add(calendar.zone().getID());
    }
    if (deltaType.equals("byte") || deltaType.equals("short")) {
      recipeDetails.add(id + "=" + deltaType);
    }
    conversions.put(match.path(), repair.convert());
    keepsData = false;
    return repair.type();
  }

  /** PyIceberg prefers a partition column in the file to the value in the manifest. */
  private Type partitionColumn(ColumnMatch match) {
    int id = match.id();
    org.apache.iceberg.types.Type wanted = requireNonNull(history.type(id));
    PrimitiveType stored = match.field().isPrimitive() ? match.field().asPrimitiveType() : null;
    if (stored != null && ValueRepair.of(stored, deltaType(history, id), null) != null) {
      int column = requireNonNull(columnByPath.get(match.path()));
      partitionLeaves.put(id, new FileVerdict.Leaf(column, stored, false, Long.MIN_VALUE));
    }
    stopsRowReader |= stored != null && StoredTypes.stopsRowReader(stored);
    if (given.disagreeing().contains(id)) {
      note(id, Misreading.PARTITION_VALUE);
    } else if (stored == null
        || !StoredTypes.isReadAsIs(stored, wanted)
        || StoredTypes.failsInPyIceberg(stored, wanted)) {
      noteError(match, stored == null ? "a group" : describe(stored));
    } else if (!portable || (StoredTypes.isPortable(stored, wanted) && !hasOtherId(match))) {
      return stored;
    }
    return rewrittenPartition(id, match.field().getName());
  }

  private static boolean hasOtherId(ColumnMatch match) {
    return match.field().getId() != null && match.field().getId().intValue() != match.id();
  }

  private void addPartitionColumn(int id, List<Type> fields) {
    if (!found.contains(id)) {
      String name = requireNonNull(history.column(id)).physicalName();
      // In id mode, a field of this name may belong to no column.
      fields.removeIf(field -> field.getName().equals(name));
      fields.add(rewrittenPartition(id, name).withId(id));
    }
  }

  /** The field in which a copy holds the partition value that the log gives. */
  private Type rewrittenPartition(int id, String name) {
    rewrittenPartitions.put(name, given.partitionColumns().indexOf(id));
    keepsData = false;
    return StoredTypes.standard(requireNonNull(history.type(id)), Type.Repetition.OPTIONAL, name);
  }

  /** Iceberg reads a column that a file lacks as NULL, and Delta as its existence default. */
  private void addDefault(int id, List<Type> fields) {
    if (found.contains(id) || given.partitionColumns().contains(id)) {
      return;
    }
    Column column = requireNonNull(history.column(id));
    Type type = ConstantColumn.type(column, history.ids());
    Object value = ExistenceDefault.of(column, zone).orElse(null);
    if (type == null || value == null) {
      note(id, Misreading.UNKNOWN_DEFAULT);
      return;
    }
    note(id, Misreading.ABSENT_DEFAULT);
    // In id mode, a field of this name may belong to no column.
    fields.removeIf(field -> field.getName().equals(type.getName()));
    fields.add(type);
    defaults.put(type.getName(), value);
    recipeDetails.add("%d=%s/%s".formatted(id, column.existenceDefault(), zone));
    keepsData = false;
  }

  /** Delta's name for the type of a served column; empty if it is not a primitive. */
  static String deltaType(SchemaHistory history, int id) {
    return requireNonNull(history.column(id)).type() instanceof DeltaType.Primitive primitive
        ? primitive.name()
        : "";
  }

  private static Object describe(PrimitiveType type) {
    return requireNonNullElse(type.getLogicalTypeAnnotation(), type.getPrimitiveTypeName());
  }

  /** A field, and all those inside it. */
  private static Stream<Type> all(Type field) {
    return field.isPrimitive()
        ? Stream.of(field)
        : Stream.concat(
            Stream.of(field), field.asGroupType().getFields().stream().flatMap(LayoutCheck::all));
  }
}
