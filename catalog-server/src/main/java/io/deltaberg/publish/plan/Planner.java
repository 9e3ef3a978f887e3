package io.deltaberg.publish.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.deltaberg.config.TableSettings;
import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.log.StatsSpool;
import io.deltaberg.delta.protocol.Features;
import io.deltaberg.publish.facts.FactStore;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableColumnsException;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.ColumnExclusions;
import io.deltaberg.translate.schema.ColumnIds;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a run of changes becomes, or refuses it. It writes nothing but the facts of the
 * footers that it reads.
 *
 * @param metrics where the files' metrics wait for the manifests, if any will be written
 */
public record Planner(
    TableSource table,
    @Nullable Publication previous,
    FactStore.Access facts,
    @Nullable StatsSpool metrics) {

  /** For a plan that will be published. */
  public Planner(TableSource table, @Nullable Publication previous, StatsSpool metrics) {
    this(table, previous, FactStore.Access.READ_WRITE, metrics);
  }

  /** For a plan that is only looked at. */
  public Planner(TableSource table, @Nullable Publication previous, FactStore.Access facts) {
    this(table, previous, facts, null);
  }

  /**
   * @param fresh whether the first change is the whole table, to be written from nothing
   * @throws Replan if the published manifests cannot be carried on
   */
  public Plan plan(List<LogDiff> all, boolean fresh) {
    SortedMap<String, String> leftOut = new TreeMap<>();
    if (!fresh && previous != null) {
      leftOut.putAll(previous.table().source().leftOut());
    }
    while (true) {
      FactStore store = new FactStore(table, facts);
      try {
        return plan(all, fresh, leftOut, store);
      } catch (RuntimeException e) {
        store.flush();
        if (!(e instanceof UnservableColumnsException refusal)
            || table.settings().unservableColumns() == TableSettings.UnservableColumns.REFUSE
            || leftOut.keySet().containsAll(refusal.causes().keySet())) {
          throw e;
        }
        leftOut.putAll(refusal.causes());
      }
    }
  }

  /**
   * @param leftOut columns to exclude besides those that the settings name, each with its cause
   */
  private Plan plan(
      List<LogDiff> all, boolean fresh, SortedMap<String, String> leftOut, FactStore store) {
    PublishedMetadata published = previous == null ? null : previous.table();
    PublishedMetadata carried = fresh ? null : published;
    Features.checkCatalog(all.get(all.size() - 1).definition(), table.commits().catalogTableId());
    if (published != null) {
      RenameCheck.requireSettingsKept(
          table, all.get(all.size() - 1).definition().metadata(), published);
    }
    TranslationSettings settings = TranslationSettings.of(table.settings());
    SchemaHistory history =
        new SchemaHistory(
            table.name(),
            all.stream().map(LogDiff::definition).toList(),
            new ColumnIds(
                published == null ? null : NameMappingParser.fromJson(published.nameMapping()),
                published == null ? List.of() : published.schemas()),
            carried == null ? List.of() : carried.schemas(),
            Stream.concat(settings.excludeColumns().stream(), leftOut.keySet().stream()).toList());
    ColumnExclusions.check(
        table.name(),
        all.get(all.size() - 1).definition().metadata(),
        table.settings().columnExclusions());
    List<String> watched = carried == null ? List.of() : carried.source().missingFiles();
    if (carried != null && !canCarryOn(carried, history)) {
      throw Replan.rebuild("a column's id, type or default changed, or a column returned");
    }
    if (touchesAny(all, watched)) {
      throw Replan.rebuild("a commit names a data file that was missing");
    }
    int formatVersion = formatVersion(settings, published, history);
    HistoryCut cut =
        history.firstKept() == 0
            ? HistoryCut.NONE
            : new HistoryCut(
                all.get(history.firstKept()).version(),
                "the schema or partitioning changed in a way that Iceberg cannot follow");
    List<LogDiff> changes = VersionSelector.startingAt(cut.version(), all);
    for (int i = changes.size() - 2; i >= 0 && formatVersion < 3; i--) {
      if (!variants(history.translated(changes.get(i).definition()).schema()).isEmpty()) {
        cut =
            new HistoryCut(changes.get(i + 1).version(), "a variant column needs format version 3");
        changes = VersionSelector.startingAt(cut.version(), changes);
        break;
      }
    }
    EarliestServableVersion earliest = new EarliestServableVersion(changes);
    TraitTally traits = new TraitTally(history, changes, earliest.removals());
    FooterSurvey footers =
        new FooterSurvey(table, settings, history, changes, store, traits, metrics);
    DataFileValidator validator =
        new DataFileValidator(table, settings, history, changes, earliest, footers);
    validator.run(
        carried == null ? 0 : carried.current().count(SnapshotSummary.TOTAL_DATA_FILES_PROP));
    List<FileVerdict> verdicts = footers.verdicts();
    cut = cut.orLater(earliest.cut());
    changes = VersionSelector.startingAt(cut.version(), changes);
    Map<String, AddedFile> toCopy = validator.toCopy(changes);
    long limit = table.settings().maxCopySize();
    long liveBytes = liveCopyBytes(changes, toCopy, carried);
    if (liveBytes > limit) {
      throw new UnservableException(
          "its repaired copies need %d bytes, and max-copy-size is %d".formatted(liveBytes, limit),
          "Allow them with "
              + Remedies.setting(
                  table.name(), "max-copy-size: %dMB".formatted(liveBytes / 1_000_000 + 1)),
          liveBytes,
          null);
    }
    if (toCopy.values().stream().mapToLong(each -> each.file().size()).sum() > limit) {
      cut =
          new HistoryCut(
              changes.get(changes.size() - 1).version(), "its copies would exceed max-copy-size");
      changes = VersionSelector.startingAt(cut.version(), changes);
      toCopy = validator.toCopy(changes);
    }
    return new Plan(
        previous,
        fresh,
        changes,
        cut,
        history,
        settings,
        formatVersion,
        footers,
        validator.missingToWatch(watched),
        toCopy,
        liveBytes,
        traits.finish(carried, changes.get(0).version()),
        ColumnExclusions.present(history.latest().metadata(), leftOut),
        verdicts.stream()
            .mapToInt(FileVerdict::highestStrayId)
            .reduce(carried == null ? 0 : carried.source().highestStrayId(), Math::max));
  }

  /** A missing file that leaves the table is no longer watched, so no snapshot may name it. */
  private static boolean touchesAny(List<LogDiff> changes, List<String> paths) {
    return !paths.isEmpty()
        && changes.stream()
            .anyMatch(
                change ->
                    change.isComplete()
                        || change.files().values().stream()
                            .anyMatch(action -> paths.contains(action.path())));
  }

  /**
   * Published entries hold ids and bounds of a certain width, for files that were checked against
   * the columns of the time.
   */
  private static boolean canCarryOn(PublishedMetadata published, SchemaHistory history) {
    if (history.ids().isRenumbered() || !history.hasDefaultsOf(published.source().definition())) {
      return false;
    }
    for (Schema schema : published.schemas()) {
      for (Types.NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
        Type now = history.type(field.fieldId());
        Type then = published.schema().findType(field.fieldId());
        boolean same =
            now == null
                || (then != null
                    && (now.isPrimitiveType() ? now.equals(then) : now.typeId() == then.typeId()));
        if (!same) {
          return false;
        }
      }
    }
    // Old files may hold a new column, as after a RESTORE, or something else under its id.
    NameMapping mapping = NameMappingParser.fromJson(published.nameMapping());
    boolean returned =
        history.columnsNotIn(published.schema()).stream()
            .anyMatch(id -> mapping.find(id) != null || id <= published.source().highestStrayId());
    return !returned
        && published.specs().values().stream()
            .allMatch(spec -> history.hasPartitionColumns(spec.schema(), spec.identitySourceIds()));
  }

  private int formatVersion(
      TranslationSettings settings, @Nullable PublishedMetadata published, SchemaHistory history) {
    List<String> variants = variants(history.schema());
    Integer fixed = settings.formatVersion();
    if (fixed == null && published != null) {
      fixed = published.formatVersion();
    }
    if (fixed != null && fixed < 3 && !variants.isEmpty()) {
      throw new UnservableColumnsException(
          "the variant column %s needs Iceberg format version 3, and the table has version 2"
              .formatted(String.join(", ", variants)),
          ("Upgrade it with %s (Snowflake then needs the table recreated), or serve the other"
                  + " columns with %s")
              .formatted(
                  Remedies.setting(table.name(), "format-version: 3"),
                  Remedies.excludeColumns(table.name(), history.excludedColumns(), variants)),
          0,
          Maps.toMap(variants, name -> "is a variant, which needs Iceberg format version 3"));
    }
    return requireNonNullElse(fixed, variants.isEmpty() ? 2 : 3);
  }

  private static List<String> variants(Schema schema) {
    return TypeUtil.indexById(schema.asStruct()).values().stream()
        .filter(field -> field.type().isVariantType())
        .map(field -> schema.findColumnName(field.fieldId()))
        .sorted()
        .toList();
  }

  private long liveCopyBytes(
      List<LogDiff> changes, Map<String, AddedFile> toCopy, @Nullable PublishedMetadata carried) {
    Map<String, Long> live = new HashMap<>();
    if (carried != null
        && !toCopy.isEmpty()
        && !changes.get(0).isComplete()
        && table.settings().maxCopySize() < Long.MAX_VALUE) {
      Manifests manifests = Manifests.of(table, carried);
      manifests
          .copies(manifests.current(requireNonNull(previous)))
          .forEach(copy -> live.put(manifests.path(copy), copy.fileSizeInBytes()));
    }
    for (LogDiff change : toCopy.isEmpty() ? List.<LogDiff>of() : changes) {
      change.files().values().forEach(action -> live.remove(action.path()));
      change.adds().stream()
          .filter(file -> toCopy.containsKey(file.path()))
          .forEach(file -> live.put(file.path(), file.size()));
    }
    return live.values().stream().mapToLong(Long::longValue).sum();
  }
}
