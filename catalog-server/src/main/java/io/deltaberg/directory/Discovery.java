package io.deltaberg.directory;

import java.util.List;
import java.util.SortedMap;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The outcome of walking a whole warehouse.
 *
 * @param locations of the tables, in name order. They are for reports: only a resolved table's
 *     location may be read
 */
public record Discovery(SortedMap<TableIdentifier, String> locations, List<Skipped> skipped) {

  public List<TableIdentifier> tables() {
    return List.copyOf(locations.keySet());
  }

  /**
   * A folder that was not looked into, or a catalog's name that is not listed. The reason completes
   * "skipped because".
   */
  public record Skipped(String location, String reason) {}
}
