package io.deltaberg.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.readers.ReaderFault;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.readers.ReaderVersion;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import io.deltaberg.translate.schema.ColumnExclusions;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Whether one reader gets a table's newest version right, and what would make it. Reports show it
 * as it is, and a refusal is worded from it.
 *
 * @param reader as users type it
 * @param historyFrom the oldest Delta version that the reader is offered, if it would misread older
 *     snapshots
 */
public record ReaderFit(
    String reader,
    String title,
    String version,
    Status status,
    List<Finding> faults,
    @Nullable Long historyFrom) {
  private static final int MAX_NAMED = 10;

  public enum Status {
    READS,
    /** Some or all queries end in the reader's own error. */
    FAILS,
    REFUSED,
    /** The server cannot tell this reader from another, or was told to serve it anyway. */
    MISREADS;

    @JsonValue
    public String text() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A fault that the table brings out.
   *
   * @param reader whose fault it is, which may be the library that loads tables for this one
   * @param remedy null if the server's reply is remedy enough
   */
  public record Finding(
      String reader,
      Trait trait,
      ReaderFault.Effect effect,
      String cause,
      @Nullable String remedy,
      @Nullable String link) {}

  /**
   * What decides how readers fare with a table.
   *
   * @param table as users write it
   * @param excluded the table's columns that {@code exclude-columns} names
   * @param accepted the readers that {@code accept-misreads} names
   */
  public record Basis(
      String table,
      Schema schema,
      List<String> excluded,
      Map<Trait, TraitExtent> traits,
      List<KnownReader> accepted) {
    public static Basis of(TableSource table, PublishedMetadata published) {
      return of(
          table,
          published.schema(),
          ColumnExclusions.present(
              published.source().definition().metadata(), table.settings().excludeColumns()),
          published.traits());
    }

    static Basis of(
        TableSource table, Schema schema, List<String> excluded, Map<Trait, TraitExtent> stored) {
      Map<Trait, TraitExtent> traits = new HashMap<>(stored);
      String own = table.folder();
      if (!Locations.isInside(own, /* folder= */ table.location())) {
        traits.put(
            Trait.METADATA_ROOT, new TraitExtent(new TreeSet<>(), TraitExtent.CURRENT, null));
      }
      return new Basis(table.name(), schema, excluded, traits, table.settings().acceptMisreads());
    }

    /** For each known reader, in its reference version. */
    public List<ReaderFit> allFits() {
      return Arrays.stream(KnownReader.values())
          .map(reader -> fit(reader, reader.referenceVersion()))
          .toList();
    }

    public ReaderFit fit(KnownReader reader, String version) {
      KnownReader loader = reader.loadsAs();
      List<ReaderFault> own = ReaderFault.of(reader, ReaderVersion.of(version));
      List<ReaderFault> guarded =
          (loader == reader
                  ? own
                  : ReaderFault.of(loader, ReaderVersion.of(loader.referenceVersion())))
              .stream()
                  .filter(
                      fault ->
                          fault.effect() == ReaderFault.Effect.MISREADS
                              && !accepted.contains(loader))
                  .toList();
      List<Finding> found =
          Stream.concat(guarded.stream(), own.stream())
              .distinct()
              .filter(this::isCurrent)
              .map(this::describe)
              .toList();
      long goneAt =
          guarded.stream()
              .map(fault -> traits.get(fault.trait()))
              .filter(Objects::nonNull)
              .mapToLong(TraitExtent::goneAt)
              .max()
              .orElse(0);
      Status status =
          goneAt == TraitExtent.CURRENT
              ? Status.REFUSED
              : has(found, ReaderFault.Effect.MISREADS)
                  ? Status.MISREADS
                  : has(found, ReaderFault.Effect.FAILS) ? Status.FAILS : Status.READS;
      return new ReaderFit(
          reader.id(),
          reader.title(),
          version,
          status,
          found,
          goneAt == 0 || goneAt == TraitExtent.CURRENT ? null : goneAt);
    }

    /** For a reader that would misread the newest version. */
    public TableRefusedException refusal(ReaderProfile profile) {
      KnownReader reader = requireNonNull(profile.reader());
      List<Finding> found =
          ReaderFault.ALL.stream()
              .filter(
                  fault ->
                      fault.reader() == reader
                          && profile.misread().contains(fault.trait())
                          && isCurrent(fault))
              .map(this::describe)
              .toList();
      return new TableRefusedException(
          table,
          "%s would get wrong results from it, with no error, so it is refused to this reader alone. %s"
              .formatted(reader.title(), found.stream().map(Finding::cause).collect(joining(". "))),
          "%s. If your queries avoid this, send the header `%s: true`, or set %s"
              .formatted(
                  found.stream().map(Finding::remedy).distinct().collect(joining(". ")),
                  ReaderProfile.ACCEPT_MISREADS_HEADER,
                  Remedies.setting(table, "accept-misreads: [%s]".formatted(reader.id()))),
          0,
          null);
    }

    private static boolean has(List<Finding> found, ReaderFault.Effect effect) {
      return found.stream().anyMatch(finding -> finding.effect() == effect);
    }

    private boolean isCurrent(ReaderFault fault) {
      TraitExtent extent = traits.get(fault.trait());
      return extent != null && extent.isCurrent();
    }

    private Finding describe(ReaderFault fault) {
      List<String> columns =
          requireNonNull(traits.get(fault.trait())).columns().stream()
              .map(id -> schema.findColumnName(SchemaHistory.outermostCollection(schema, id)))
              .filter(Objects::nonNull)
              .distinct()
              .toList();
      String where =
          columns.isEmpty()
              ? ""
              : columns.stream()
                  .limit(MAX_NAMED)
                  .collect(joining(", ", " (", columns.size() > MAX_NAMED ? " and more)" : ")"));
      return new Finding(
          fault.reader().id(),
          fault.trait(),
          fault.effect(),
          "The table has %s%s, and %s %s"
              .formatted(
                  fault.trait().description(), where, fault.reader().title(), fault.symptom()),
          switch (fault.effect()) {
            case FAILS, MISREADS -> remedy(fault, columns);
            case NEEDS_ROW_READER, NEEDS_FIXED_CREDENTIAL, NEEDS_SPARE_SCHEMA -> null;
          },
          fault.link());
    }

    private String remedy(ReaderFault fault, List<String> columns) {
      String setting =
          switch (fault.cure()) {
            case NONE -> null;
            case COPY_WHEN_NEEDED -> Remedies.setting(table, "copy: when-needed");
            case COPY_PORTABLE -> Remedies.setting(table, "copy: portable");
            case EXCLUDE_COLUMNS -> Remedies.excludeColumns(table, excluded, columns);
            case NO_METADATA_ROOT -> "no `metadata-root` for the warehouse";
          };
      if (fault.fixedIn() == null) {
        return setting == null ? "Use another reader" : "Set " + setting;
      }
      return "Upgrade to %s %s%s"
          .formatted(
              fault.reader().title(),
              fault.fixedIn(),
              setting == null ? "" : ", or set " + setting);
    }
  }
}
