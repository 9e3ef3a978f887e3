package io.deltaberg.directory.unity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.directory.metastore.MetastoreTable;
import io.deltaberg.directory.metastore.MetastoreTable.NotListed;
import io.deltaberg.directory.metastore.MetastoreTable.Refused;
import io.deltaberg.directory.metastore.MetastoreTable.Verdict;
import java.net.URLDecoder;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Unity's record of a table, and decides whether its files may be served. */
final class TableRecords {
  private static final Set<String> SERVED_TYPES = Set.of("MANAGED", "EXTERNAL");
  private static final Set<String> UNLISTED_TYPES = Set.of("VIEW", "METRIC_VIEW", "FOREIGN");
  private static final String EXTERNAL_READS = "HAS_DIRECT_EXTERNAL_ENGINE_READ_SUPPORT";
  private static final String THROUGH_DATABRICKS = "Read it through Databricks";

  /** A space, or a percent sign that begins no escape, shows that a location is not encoded. */
  private static final Pattern NOT_ENCODED = Pattern.compile("\\s|%(?!\\p{XDigit}{2})");

  private TableRecords() {}

  /**
   * @param catalogNotListed why no table of the record's catalog is listed, or null
   */
  static MetastoreTable read(JsonNode record, @Nullable String catalogNotListed) {
    Verdict verdict = catalogNotListed == null ? verdict(record) : new NotListed(catalogNotListed);
    String location = record.path("storage_location").textValue();
    return new MetastoreTable(
        UnityReply.text(record, "schema_name"),
        UnityReply.text(record, "name"),
        verdict.equals(MetastoreTable.SERVED)
            ? UnityReply.text(record, "table_id")
            : record.path("table_id").textValue(),
        location == null || NOT_ENCODED.matcher(location).find()
            ? location
            : URLDecoder.decode(location.replace("+", "%2B"), UTF_8),
        record.path("comment").textValue(),
        isCatalogManaged(record.path("table_type"), record.path("properties")),
        verdict);
  }

  /** Anyone can set the property on an external table, whose commits Unity never tracks. */
  static boolean isCatalogManaged(JsonNode type, JsonNode properties) {
    return !type.asText().equals("EXTERNAL")
        && Stream.of("delta.feature.catalogManaged", "delta.feature.catalogOwned-preview")
            .anyMatch(key -> properties.path(key).asText().equalsIgnoreCase("supported"));
  }

  private static Verdict verdict(JsonNode record) {
    if (record.path("browse_only").asBoolean()) {
      return new NotListed("the server's identity may only browse it");
    }
    String type = UnityReply.text(record, "table_type");
    String format = record.path("data_source_format").asText("");
    if (UNLISTED_TYPES.contains(type)) {
      return new NotListed("its type is " + type);
    }
    // Tables that a pipeline maintains may name no format.
    if (!format.equals("DELTA") && (!format.isEmpty() || SERVED_TYPES.contains(type))) {
      return new NotListed(
          format.isEmpty() ? "it has no format" : "its format is %s, not DELTA".formatted(format));
    }
    if (!SERVED_TYPES.contains(type)) {
      return new Refused(
          "its type is %s, and only MANAGED and EXTERNAL tables are served".formatted(type),
          THROUGH_DATABRICKS + ", or copy it into an ordinary table");
    }
    if (record.hasNonNull("row_filter")) {
      return new Refused(
          "it has a row filter, and its files hold the rows that the filter hides",
          THROUGH_DATABRICKS + ", or drop the filter");
    }
    if (UnityReply.list(record, "columns").valueStream().anyMatch(c -> c.hasNonNull("mask"))) {
      return new Refused(
          "it has a column mask, and its files hold the values that the mask hides",
          THROUGH_DATABRICKS + ", or drop the mask");
    }
    if (record.hasNonNull("securable_kind_manifest")
        && UnityReply.list(record.get("securable_kind_manifest"), "capabilities")
            .valueStream()
            .noneMatch(capability -> capability.asText().equals(EXTERNAL_READS))) {
      return new Refused(
          "Unity Catalog does not let outside engines read it (it lacks %s)"
              .formatted(EXTERNAL_READS),
          THROUGH_DATABRICKS);
    }
    return MetastoreTable.SERVED;
  }
}
