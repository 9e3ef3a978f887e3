package io.deltaberg.publish.plan;

import io.deltaberg.datafile.FileTraits;
import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.readers.ReaderFault;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Adds up a table's traits over a run of changes: those of its files, those of its schemas, and
 * those carried from the last publication. Thread-safe.
 */
final class TraitTally {
  /** While at most this many live files have a trait that refuses a reader, they are listed. */
  private static final int MAX_LISTED_FILES = 8;

  private static final Set<Trait> OF_SCHEMA =
      EnumSet.of(
          Trait.DECIMAL,
          Trait.VARIANT,
          Trait.NESTED_VARIANT,
          Trait.RESERVED_NAME,
          Trait.DOTTED_NAME,
          Trait.RENAMED_IN_NESTED_COLLECTION);

  private final SchemaHistory history;
  private final List<LogDiff> changes;
  private final FileRemovals removals;
  private final Map<Trait, Sum> sums = new EnumMap<>(Trait.class);
  private final Set<FileTraits.Found> settled = ConcurrentHashMap.newKeySet();

  private static final class Sum {
    final SortedSet<Integer> columns = new TreeSet<>();
    long goneAt;
    @Nullable SortedSet<String> files;

    Sum(Trait trait) {
      files = ReaderFault.refusesFor(trait) ? new TreeSet<>() : null;
    }

    /**
     * @param path of the file that has the trait; null if that is not known
     */
    void add(long until, @Nullable String path) {
      goneAt = Math.max(goneAt, until);
      if (until == FileRemovals.NEVER
          && files != null
          && (path == null || (files.add(path) && files.size() > MAX_LISTED_FILES))) {
        files = null;
      }
    }
  }

  TraitTally(SchemaHistory history, List<LogDiff> changes, FileRemovals removals) {
    this.history = history;
    this.changes = changes;
    this.removals = removals;
  }

  /** Whether no further file with this trait could change the outcome. */
  boolean isSettled(FileTraits.Found found) {
    return settled.contains(found);
  }

  synchronized void add(AddedFile addition, List<FileTraits.Found> traits) {
    long until = removals.ofKey(addition.file().key(), addition.change().version());
    for (FileTraits.Found found : traits) {
      Sum sum = sum(found.trait());
      sum.add(until, addition.file().path());
      if (found.column() != FileVerdict.WHOLE_FILE) {
        sum.columns.add(found.column());
      }
      if (sum.goneAt == FileRemovals.NEVER && sum.files == null) {
        settled.add(found);
      }
    }
  }

  /**
   * To be called once, after every file has been added.
   *
   * @param carried the publication whose snapshots and manifests go on, if any
   * @param firstVersion of the oldest snapshot that the changes give
   */
  synchronized SortedMap<Trait, TraitExtent> finish(
      @Nullable PublishedMetadata carried, long firstVersion) {
    if (carried != null) {
      carry(carried);
    }
    for (int i = 0; i < changes.size(); i++) {
      boolean last = i == changes.size() - 1;
      if (last || !changes.get(i).definition().equals(changes.get(i + 1).definition())) {
        addSchema(schema(changes.get(i)), last ? FileRemovals.NEVER : changes.get(i + 1).version());
      }
    }
    SortedMap<Trait, TraitExtent> traits = new TreeMap<>();
    sums.forEach(
        (trait, sum) -> {
          long goneAt = Math.min(sum.goneAt, columnsGone(sum.columns));
          if (carried != null || goneAt > firstVersion) {
            traits.put(
                trait,
                new TraitExtent(
                    sum.columns, goneAt, goneAt == FileRemovals.NEVER ? sum.files : null));
          }
        });
    return traits;
  }

  private void carry(PublishedMetadata carried) {
    long version = carried.current().version();
    // A complete change adds every live file again, and so has had them all examined.
    long examined =
        changes.stream()
            .filter(LogDiff::isComplete)
            .mapToLong(LogDiff::version)
            .min()
            .orElse(FileRemovals.NEVER);
    carried
        .traits()
        .forEach(
            (trait, extent) -> {
              Sum sum = sum(trait);
              sum.columns.addAll(extent.columns());
              if (extent.files() != null) {
                extent
                    .files()
                    .forEach(
                        path -> sum.add(Math.min(examined, removals.ofPath(path, version)), path));
              } else {
                sum.add(
                    Math.min(
                        extent.goneAt(),
                        OF_SCHEMA.contains(trait) ? changes.get(0).version() : examined),
                    null);
              }
            });
    // The entries that are carried were written before a new column had a count of its own.
    if (carried.current().count(SnapshotSummary.TOTAL_DATA_FILES_PROP) > 0
        && hasColumnNotIn(history.schema(), carried.schema())) {
      sum(Trait.UNCOUNTED_NULLS).add(examined, null);
    }
    if (carried.current().count(SnapshotSummary.TOTAL_DATA_FILES_PROP) > 0) {
      // Their files lack a new column, which is therefore NULL.
      TypeUtil.indexById(history.schema().asStruct()).values().stream()
          .filter(field -> field.type().isNestedType())
          .filter(field -> carried.schema().findField(field.fieldId()) == null)
          .forEach(field -> addColumn(Trait.NULL_NESTED, field, examined));
    }
    carried.schemas().forEach(this::addReusedNames);
  }

  private void addSchema(Schema schema, long until) {
    for (Types.NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
      if (field.type().isVariantType()) {
        addColumn(Trait.VARIANT, field, until);
        if (schema.asStruct().field(field.fieldId()) == null) {
          addColumn(Trait.NESTED_VARIANT, field, until);
        }
      }
      if (field.name().contains(".")) {
        addColumn(Trait.DOTTED_NAME, field, until);
      }
      if (isCastByName(field.type()) && hasOtherNameInside(field.type())) {
        addColumn(Trait.RENAMED_IN_NESTED_COLLECTION, field, until);
      }
    }
    schema.columns().stream()
        .filter(field -> MetadataColumns.isMetadataColumn(field.name()))
        .forEach(field -> addColumn(Trait.RESERVED_NAME, field, until));
    schema.columns().stream()
        .filter(field -> field.type() instanceof Types.DecimalType)
        .forEach(field -> addColumn(Trait.DECIMAL, field, until));
    addReusedNames(schema);
    // Entries have metrics for the columns of the newest schema only.
    if (hasColumnNotIn(schema, history.schema())) {
      sum(Trait.UNCOUNTED_NULLS).add(until, null);
    }
  }

  /** Files keep the schema of the snapshot that added them, so this lasts until a rebuild. */
  private void addReusedNames(Schema older) {
    TypeUtil.indexByName(older.asStruct())
        .forEach(
            (name, id) -> {
              Types.NestedField now = history.schema().findField(name);
              if (now != null && now.fieldId() != id) {
                addColumn(Trait.REUSED_NAME, now, FileRemovals.NEVER);
              }
            });
  }

  private void addColumn(Trait trait, Types.NestedField field, long until) {
    sum(trait).columns.add(field.fieldId());
    sum(trait).add(until, null);
  }

  /**
   * PyIceberg rebuilds a list or map of structs by field id. Any other it leaves to Arrow's cast,
   * which goes by the names in the file.
   */
  private static boolean isCastByName(Type type) {
    return (type instanceof Types.ListType list && !list.elementType().isStructType())
        || (type instanceof Types.MapType map && !map.valueType().isStructType());
  }

  private boolean hasOtherNameInside(Type type) {
    return type.isNestedType()
        && type.asNestedType().fields().stream()
            .anyMatch(
                field ->
                    (type.isStructType() && history.mayBeStoredUnderOtherName(field))
                        || hasOtherNameInside(field.type()));
  }

  private static boolean hasColumnNotIn(Schema schema, Schema other) {
    return schema.columns().stream().anyMatch(field -> other.findField(field.fieldId()) == null);
  }

  /** The version from which the table has none of these columns. */
  private long columnsGone(Set<Integer> columns) {
    long version = FileRemovals.NEVER;
    for (int i = changes.size() - 1; i >= 0 && !columns.isEmpty(); i--) {
      Schema schema = schema(changes.get(i));
      if (columns.stream().anyMatch(id -> schema.findField(id) != null)) {
        break;
      }
      version = changes.get(i).version();
    }
    return version;
  }

  private Schema schema(LogDiff change) {
    return history.translated(change.definition()).schema();
  }

  private Sum sum(Trait trait) {
    return sums.computeIfAbsent(trait, Sum::new);
  }
}
