package io.deltaberg.delta.protocol;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A {@code metaData} action.
 *
 * @param properties only those named {@code delta.*} and a catalog's id for the table: clients feed
 *     others to their file I/O
 */
public record DeltaMetadata(
    String id,
    String description,
    String schemaString,
    List<String> partitionColumns,
    Map<String, String> properties) {

  /** Where Unity Catalog's writers put its id for a table, and where their preview did. */
  private static final List<String> CATALOG_ID_KEYS =
      List.of("io.unitycatalog.tableId", "ucTableId");

  private static final Pattern WHOLE_DAYS =
      Pattern.compile("(?i)\\s*(interval\\s+)?[1-9]\\d*\\s+(day|week)s?\\s*");

  public DeltaMetadata {
    partitionColumns = List.copyOf(partitionColumns);
    SortedMap<String, String> own = new TreeMap<>(properties);
    own.keySet().removeIf(key -> !key.startsWith("delta.") && !CATALOG_ID_KEYS.contains(key));
    properties = Collections.unmodifiableSortedMap(own);
  }

  public Optional<String> catalogTableId() {
    return CATALOG_ID_KEYS.stream().map(properties::get).filter(Objects::nonNull).findFirst();
  }

  /** Whether Delta's clean-up is sure to leave a commit alone for a day. By default it waits 30. */
  public boolean keepsCommitsForADay() {
    String retention = properties.get("delta.logRetentionDuration");
    return retention == null || WHOLE_DAYS.matcher(retention).matches();
  }

  public boolean usesInCommitTimestamps() {
    return Boolean.parseBoolean(
        properties.getOrDefault(
            "delta.enableInCommitTimestamps",
            properties.getOrDefault("delta.enableInCommitTimestamps-preview", "false")));
  }

  /**
   * {@code none}, {@code name} or {@code id}. It counts even if the protocol action lacks column
   * mapping, as it does in Delta's Spark reader: the files hold the physical names all the same.
   */
  public String columnMappingMode() {
    return properties.getOrDefault("delta.columnMapping.mode", "none").toLowerCase(Locale.ROOT);
  }
}
