package io.deltaberg.directory.metastore;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table as Hive Metastore and Glue both record it. Neither has a field for "Delta", so writers
 * say that, and often where the table is, in parameters.
 *
 * @param type such as {@code EXTERNAL_TABLE} or {@code VIRTUAL_VIEW}
 * @param storageLocation that of the storage descriptor
 */
public record HiveStyleTable(
    String database,
    String name,
    @Nullable String type,
    @Nullable String description,
    Map<String, String> parameters,
    @Nullable String storageLocation,
    Map<String, String> serdeParameters) {

  /** Spark ends a made-up location with this. Without it, the path may be another table's. */
  private static final String PLACEHOLDER = "-__PLACEHOLDER__";

  /**
   * @param restriction the verdict on the table if it is a Delta table; null if it has none
   */
  public MetastoreTable toTable(MetastoreTable.@Nullable Verdict restriction) {
    String location = value(serdeParameters, "path").orElse(storageLocation);
    boolean isPlaceholder = location != null && location.contains(PLACEHOLDER);
    MetastoreTable.Verdict verdict =
        whyNotDelta(location)
            .<MetastoreTable.Verdict>map(MetastoreTable.NotListed::new)
            .orElse(restriction);
    if (verdict == null) {
      verdict =
          isPlaceholder
              ? new MetastoreTable.Refused(
                  "the catalog gives only a placeholder for its location",
                  "Register it again, or set the SerDe parameter `path` to its location")
              : MetastoreTable.SERVED;
    }
    String comment =
        description != null && !description.isEmpty()
            ? description
            : value(parameters, "comment").orElse(null);
    return new MetastoreTable(
        database,
        name,
        null,
        isPlaceholder ? null : location,
        comment,
        /* catalogManaged= */ false,
        verdict);
  }

  private Optional<String> whyNotDelta(@Nullable String location) {
    if (type != null && type.endsWith("VIEW")) {
      return Optional.of("it is a view");
    }
    if (says("table_type", "iceberg")) {
      return Optional.of("it is an Iceberg table");
    }
    if (location != null && location.contains("/_symlink_format_manifest")) {
      return Optional.of("it is a symlink manifest, not a Delta table");
    }
    Optional<String> format =
        value(parameters, "spark.sql.sources.provider")
            .or(() -> value(parameters, "classification"));
    if (says("table_type", "delta") || format.filter("delta"::equalsIgnoreCase).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        format
            .map(other -> "its format is %s, not Delta".formatted(other))
            .orElse("it is not registered as a Delta table"));
  }

  private boolean says(String key, String expected) {
    return value(parameters, key).filter(expected::equalsIgnoreCase).isPresent();
  }

  /** Spark reads these keys in any case. */
  private static Optional<String> value(Map<String, String> map, String key) {
    return Optional.ofNullable(map.get(key))
        .or(() -> map.keySet().stream().filter(key::equalsIgnoreCase).findFirst().map(map::get))
        .filter(value -> !value.isEmpty());
  }
}
