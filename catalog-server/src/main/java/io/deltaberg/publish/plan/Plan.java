package io.deltaberg.publish.plan;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * All that a translation decides before it writes.
 *
 * @param previous the table's last publication, whose identity and lineage go on
 * @param fresh whether manifests start from nothing, in which case the first change is complete
 * @param changes one for each snapshot to write, oldest first
 * @param cut why there are no older ones
 * @param footers what is known of each file that the changes add
 * @param missingFiles the paths of the missing files that loads must look for
 * @param toCopy by path
 * @param copyBytes the size of the newest version's files that are served from copies
 * @param traits of the published snapshots that stay, and of the new ones
 * @param leftOut the columns that {@code unservable-columns} excludes, each with its cause
 */
public record Plan(
    @Nullable Publication previous,
    boolean fresh,
    List<LogDiff> changes,
    HistoryCut cut,
    SchemaHistory history,
    TranslationSettings settings,
    int formatVersion,
    FooterSurvey footers,
    List<String> missingFiles,
    Map<String, AddedFile> toCopy,
    long copyBytes,
    SortedMap<Trait, TraitExtent> traits,
    SortedMap<String, String> leftOut,
    int highestStrayId) {

  public LogDiff last() {
    return changes.get(changes.size() - 1);
  }
}
