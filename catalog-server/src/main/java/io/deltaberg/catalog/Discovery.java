package io.deltaberg.catalog;

import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The outcome of walking a whole warehouse.
 *
 * @param tables in name order
 */
public record Discovery(List<TableIdentifier> tables, List<Skipped> skipped) {

  /** A folder that was not looked into. The reason completes "skipped because". */
  public record Skipped(String location, String reason) {}
}
