package io.deltaberg.directory;

import io.deltaberg.storage.Storage;
import java.util.Objects;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link TableDirectory} knows about one name. Locations are canonical.
 *
 * @param dataRoot the only place besides {@code location} where the table's data files may lie
 * @param storage reads the table, and writes our folder for it
 * @param comment what a catalog says about the table
 * @param identity what else tells this table from an earlier one with its name and location
 */
public record ResolvedTable(
    TableIdentifier name,
    String location,
    String dataRoot,
    Storage storage,
    @Nullable String comment,
    String identity) {

  /** Whether what was built for another answer about this name still serves. */
  public boolean isSameTable(ResolvedTable other) {
    return location.equals(other.location)
        && identity.equals(other.identity)
        && Objects.equals(comment, other.comment);
  }
}
