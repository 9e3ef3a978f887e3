package io.deltaberg.publish;

import io.deltaberg.delta.Change;
import io.deltaberg.translate.SchemaHistory;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a translation decides before it writes.
 *
 * @param previous the table's last publication, whose identity and lineage go on
 * @param fresh whether manifests start from nothing, in which case the first change is complete
 * @param changes one for each snapshot to write, oldest first
 * @param footers by path, for the files that were opened
 * @param toCopy by path
 * @param copyBytes the size of the newest version's files that are served from copies
 */
record Plan(
    @Nullable Publication previous,
    boolean fresh,
    List<Change> changes,
    SchemaHistory history,
    Shape shape,
    int formatVersion,
    Map<String, Footer> footers,
    Map<String, Sighting> toCopy,
    long copyBytes,
    boolean openAll,
    boolean int96,
    int highestStrayId) {

  Change last() {
    return changes.get(changes.size() - 1);
  }
}
