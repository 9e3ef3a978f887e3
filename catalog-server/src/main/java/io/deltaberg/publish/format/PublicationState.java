package io.deltaberg.publish.format;

import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a publication records about its origin, so that any replica can carry on from it. {@link
 * SourceProperty} is its stored form.
 *
 * @param format the stored format that it was written in
 * @param fingerprint of the log's file for the last version
 * @param catalogName the name in an outside catalog whose settings gave the shape
 * @param partitionFieldIds by the source column's physical name
 * @param traits what its snapshots have that some reader gets wrong
 * @param leftOut the columns that {@code unservable-columns} excludes, each with its cause
 * @param highestStrayId the highest field id that a file gives to a column that the table lacks
 * @param missingFiles the log's paths of live data files that were absent, and that each load must
 *     look for, because they are published unchecked
 * @param events the latest few, oldest first
 */
public record PublicationState(
    int format,
    String fingerprint,
    TableDefinition definition,
    TranslationSettings settings,
    @Nullable String catalogName,
    TableSettings.History history,
    long maxCopySize,
    long graceSeconds,
    SortedMap<String, Integer> partitionFieldIds,
    SortedMap<Trait, TraitExtent> traits,
    SortedMap<String, String> leftOut,
    int highestStrayId,
    List<String> missingFiles,
    List<PublicationEvent> events) {
  private static final int BEFORE_FIRST_PARTITION_ID = 999;
  private static final int MAX_EVENTS = 8;

  public PublicationState {
    missingFiles = List.copyOf(missingFiles);
    events = List.copyOf(events.subList(Math.max(0, events.size() - MAX_EVENTS), events.size()));
  }

  public static int lastPartitionId(Map<String, Integer> partitionFieldIds) {
    return partitionFieldIds.values().stream().reduce(BEFORE_FIRST_PARTITION_ID, Math::max);
  }

  PublicationState withEvents(List<PublicationEvent> later) {
    return new PublicationState(
        format,
        fingerprint,
        definition,
        settings,
        catalogName,
        history,
        maxCopySize,
        graceSeconds,
        partitionFieldIds,
        traits,
        leftOut,
        highestStrayId,
        missingFiles,
        Stream.concat(events.stream(), later.stream()).toList());
  }
}
