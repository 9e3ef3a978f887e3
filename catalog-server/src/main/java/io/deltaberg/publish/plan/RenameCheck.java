package io.deltaberg.publish.plan;

import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.ColumnExclusions;
import java.util.List;
import org.apache.iceberg.types.Types;

/**
 * Settings go by a table's name, which a catalog's users can change without the operator's
 * knowledge. This keeps such a rename from showing excluded columns, or from shifting times.
 */
final class RenameCheck {
  private RenameCheck() {}

  /**
   * The messages leave out the earlier name, which the caller may have no right to know of.
   *
   * @throws UnservableException if the table has lost a setting along with its name
   */
  static void requireSettingsKept(
      TableSource table, DeltaMetadata latest, PublishedMetadata published) {
    String earlierName = published.source().catalogName();
    if (!table.namedByCatalog() || earlierName == null || earlierName.equals(table.name())) {
      return;
    }
    TranslationSettings earlier = published.source().settings();
    TranslationSettings now = TranslationSettings.of(table.settings());
    List<String> shown =
        ColumnExclusions.lifted(latest, earlier.excludeColumns(), now.excludeColumns());
    if (!shown.isEmpty()) {
      throw refusal(
          "exclude-columns hid " + String.join(", ", shown),
          Remedies.excludeColumns(
              table.name(), ColumnExclusions.present(latest, now.excludeColumns()), shown));
    }
    String zone = earlier.partitionTimeZone();
    if (zone != null && !earlier.zone().equals(now.zone()) && hasZonedPartitions(published)) {
      throw refusal(
          "partition-time-zone was " + zone,
          Remedies.setting(table.name(), "partition-time-zone: \"%s\"".formatted(zone)));
    }
  }

  private static boolean hasZonedPartitions(PublishedMetadata published) {
    return published.specs().values().stream()
        .flatMap(spec -> spec.partitionType().fields().stream())
        .anyMatch(field -> field.type().equals(Types.TimestampType.withZone()));
  }

  private static UnservableException refusal(String setting, String keep) {
    return new UnservableException(
        "it was renamed in its catalog, and under its earlier name " + setting,
        "Keep that with %s, or give it up by running `deltaberg purge` on the table"
            .formatted(keep));
  }
}
