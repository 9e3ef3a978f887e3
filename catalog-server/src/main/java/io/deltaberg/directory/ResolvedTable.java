package io.deltaberg.directory;

import io.deltaberg.storage.Storage;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * What a {@link TableDirectory} knows about one name. Locations are canonical.
 *
 * @param name as the directory lists it, which may differ from the spelling that was asked for.
 *     Settings go by this name
 * @param dataRoot the only place besides {@code location} where the table's data files may lie
 * @param storage reads the table, and writes our folder for it
 */
public record ResolvedTable(
    TableIdentifier name, String location, String dataRoot, Storage storage) {}
