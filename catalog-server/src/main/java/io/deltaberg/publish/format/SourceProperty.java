package io.deltaberg.publish.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of the table property {@code deltaberg.source}, in formats 1 and 2.
 *
 * <p>The components of these records are the stored names, so none may be renamed. They serve no
 * other purpose, which leaves the server's own records free to change. Unknown fields are ignored,
 * and a field that is added must be nullable, because older files lack it.
 */
record SourceProperty(
    String fingerprint,
    StoredDefinition definition,
    StoredSettings shape,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String catalogName,
    StoredHistory history,
    long maxCopySize,
    long graceSeconds,
    SortedMap<String, Integer> partitionFieldIds,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable SortedMap<String, StoredTrait> traits,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable SortedMap<String, String> leftOut,
    int highestStrayId,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<String> missingFiles,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<StoredEvent> events) {

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

  static String write(PublicationState state) throws IOException {
    return JSON.writeValueAsString(
        new SourceProperty(
            state.fingerprint(),
            new StoredDefinition(
                StoredDeltaMetadata.of(state.definition().metadata()),
                StoredProtocol.of(state.definition().protocol())),
            StoredSettings.of(state.settings()),
            state.catalogName(),
            StoredHistory.of(state.history()),
            state.maxCopySize(),
            state.graceSeconds(),
            state.partitionFieldIds(),
            StoredTrait.ofAll(state.traits()),
            state.leftOut(),
            state.highestStrayId(),
            state.missingFiles(),
            state.events().stream().map(StoredEvent::of).toList()));
  }

  /** Throws if a part is missing or has no meaning. */
  static PublicationState read(int format, String json) throws IOException {
    SourceProperty stored = JSON.readValue(json, SourceProperty.class);
    return new PublicationState(
        format,
        requireNonNull(stored.fingerprint),
        new TableDefinition(stored.definition.metadata.read(), stored.definition.protocol.read()),
        stored.shape.read(format),
        stored.catalogName,
        stored.history.read(),
        stored.maxCopySize,
        stored.graceSeconds,
        requireNonNull(stored.partitionFieldIds),
        StoredTrait.readAll(requireNonNullElse(stored.traits, Map.of())),
        requireNonNullElse(stored.leftOut, new TreeMap<>()),
        stored.highestStrayId,
        requireNonNullElse(stored.missingFiles, List.of()),
        stored.events == null
            ? List.of()
            : stored.events.stream().flatMap(StoredEvent::read).toList());
  }

  record StoredDefinition(StoredDeltaMetadata metadata, StoredProtocol protocol) {}

  record StoredDeltaMetadata(
      String id,
      String description,
      String schemaString,
      List<String> partitionColumns,
      Map<String, String> properties) {

    static StoredDeltaMetadata of(DeltaMetadata metadata) {
      return new StoredDeltaMetadata(
          metadata.id(),
          metadata.description(),
          metadata.schemaString(),
          metadata.partitionColumns(),
          metadata.properties());
    }

    DeltaMetadata read() {
      return new DeltaMetadata(
          requireNonNull(id),
          requireNonNull(description),
          requireNonNull(schemaString),
          partitionColumns,
          properties);
    }
  }

  record StoredProtocol(
      int readerVersion, List<String> readerFeatures, List<String> writerFeatures) {

    static StoredProtocol of(DeltaProtocol protocol) {
      return new StoredProtocol(
          protocol.readerVersion(), protocol.readerFeatures(), protocol.writerFeatures());
    }

    DeltaProtocol read() {
      return new DeltaProtocol(
          readerVersion, List.copyOf(readerFeatures), List.copyOf(writerFeatures));
    }
  }

  record StoredSettings(
      List<String> excludeColumns,
      @Nullable Integer formatVersion,
      String copy,
      @Nullable String partitionTimeZone,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean excludesUnservable) {

    static StoredSettings of(TranslationSettings settings) {
      return new StoredSettings(
          settings.excludeColumns(),
          settings.formatVersion(),
          name(settings.copy()),
          settings.partitionTimeZone(),
          settings.unservableColumns() == TableSettings.UnservableColumns.EXCLUDE);
    }

    private static String name(TableSettings.Copy copy) {
      return switch (copy) {
        case NEVER -> "NEVER";
        case WHEN_NEEDED -> "WHEN_NEEDED";
        case FOR_FIELD_IDS -> "FOR_FIELD_IDS";
        case PORTABLE -> "PORTABLE";
      };
    }

    TranslationSettings read(int format) {
      // Format 1 wrote UTC also where no zone had been set, so there it does not count as a choice.
      boolean unset = format == 1 && "Z".equals(partitionTimeZone);
      return new TranslationSettings(
          excludeColumns,
          formatVersion,
          Arrays.stream(TableSettings.Copy.values())
              .filter(mode -> name(mode).equals(copy))
              .findFirst()
              .orElseThrow(),
          unset ? null : partitionTimeZone,
          excludesUnservable
              ? TableSettings.UnservableColumns.EXCLUDE
              : TableSettings.UnservableColumns.REFUSE);
    }
  }

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  record StoredTrait(
      @Nullable SortedSet<Integer> columns,
      @Nullable Long goneAt,
      @Nullable SortedSet<String> files) {
    static SortedMap<String, StoredTrait> ofAll(Map<Trait, TraitExtent> traits) {
      SortedMap<String, StoredTrait> stored = new TreeMap<>();
      traits.forEach(
          (trait, extent) ->
              stored.put(
                  trait.name(),
                  new StoredTrait(
                      extent.columns(),
                      extent.isCurrent() ? null : extent.goneAt(),
                      extent.files())));
      return stored;
    }

    /** Leaves out the traits that a later release added. */
    static SortedMap<Trait, TraitExtent> readAll(Map<String, StoredTrait> stored) {
      SortedMap<Trait, TraitExtent> traits = new TreeMap<>();
      for (Trait trait : Trait.values()) {
        StoredTrait extent = stored.get(trait.name());
        if (extent != null) {
          traits.put(
              trait,
              new TraitExtent(
                  requireNonNullElse(extent.columns, new TreeSet<>()),
                  requireNonNullElse(extent.goneAt, TraitExtent.CURRENT),
                  extent.files));
        }
      }
      return traits;
    }
  }

  record StoredHistory(int backfill, int keep, boolean merge) {
    static StoredHistory of(TableSettings.History history) {
      return new StoredHistory(history.backfill(), history.keep(), history.merge());
    }

    TableSettings.History read() {
      return new TableSettings.History(Math.max(0, backfill), Math.max(1, keep), merge);
    }
  }

  record StoredEvent(long timeMs, long deltaVersion, String kind, String reason) {
    static StoredEvent of(PublicationEvent event) {
      return new StoredEvent(
          event.timeMillis(), event.deltaVersion(), event.kind().text(), event.reason());
    }

    /** Empty for a kind that a later release added. */
    Stream<PublicationEvent> read() {
      return Arrays.stream(PublicationEvent.Kind.values())
          .filter(known -> known.text().equals(kind))
          .map(known -> new PublicationEvent(timeMs, deltaVersion, known, reason));
    }
  }
}
