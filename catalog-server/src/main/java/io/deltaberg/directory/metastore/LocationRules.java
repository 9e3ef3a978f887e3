package io.deltaberg.directory.metastore;

import static java.util.Objects.requireNonNull;

import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.Exclusions;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.UnservableException;
import java.util.List;

/**
 * Which locations a catalog's table may be served from. Whoever can register a table chooses its
 * path, and we would read that path and vend a credential for it.
 */
record LocationRules(
    WarehouseSettings settings, WarehouseLocations locations, Exclusions exclusions) {
  /** A table that is registered over one of these only shows the Delta table's own files. */
  private static final List<String> OWN_SUBFOLDERS =
      List.of("_symlink_format_manifest", "_delta_log", "_change_data", OutputPaths.FOLDER_NAME);

  /**
   * The table's canonical location.
   *
   * @throws UnservableException if the record or the settings rule it out
   */
  String allowedLocation(Registration registration) {
    MetastoreTable table = registration.table();
    if (table.verdict() instanceof MetastoreTable.Refused refused) {
      throw new UnservableException(refused.reason(), refused.remedy());
    }
    String given = table.location();
    if (given == null || given.isBlank()) {
      throw new UnservableException(
          "the catalog gives no location for it", "Register the table again, with its location");
    }
    String location = registration.location();
    if (location == null) {
      throw new UnservableException(
          "its location %s is not in a store that deltaberg reads"
              .formatted(Locations.withoutPassword(given)),
          "Register the table under an s3:, abfss:, gs: or file: URL, not a dbfs: or hdfs: path");
    }
    if (locations.lakes().stream().noneMatch(lake -> Locations.isAtOrInside(location, lake))) {
      throw new UnservableException(
          "its location %s is outside allowed-locations"
              .formatted(Locations.withoutPassword(location)),
          "Add its folder to allowed-locations, or exclude the table");
    }
    String root = locations.metadataRoot();
    if ((root != null && WarehouseLocations.overlap(location, root))
        || (location + "/").contains("/" + OutputPaths.FOLDER_NAME + "/")) {
      throw new UnservableException(
          "its location %s holds the metadata root, or lies among deltaberg's own files"
              .formatted(location),
          "Give the table and metadata-root separate folders");
    }
    return location;
  }

  /**
   * The messages do not name the other table, which the caller may have no right to know of.
   *
   * @throws UnservableException if serving the table would give away, or disturb, another
   */
  void requireNoConflict(MetastoreTable table, String location, RegistrationIndex index) {
    if (!tablesInside(location, index).isEmpty()) {
      throw new UnservableException(
          "its location %s holds another table of the catalog".formatted(location),
          "Move one of them, or drop it from the catalog; `deltaberg inspect` names the other");
    }
    for (Registration other : index.at(location)) {
      MetastoreTable twin = other.table();
      if (twin.isListed() && !twin.path().equals(table.path())) {
        requireAgreement(table, twin, location);
      }
    }
  }

  /** Two names for one location share our folder for it, and each shows the other's rows. */
  private void requireAgreement(MetastoreTable table, MetastoreTable twin, String location) {
    if (twin.verdict() instanceof MetastoreTable.Refused) {
      throw new UnservableException(
          "its location %s is also that of a table that the catalog restricts".formatted(location),
          "Drop one of the two names from the catalog");
    }
    boolean alike =
        !exclusions.hide(twin.path())
            && settings
                .settingsOf(table.dottedName())
                .translatesLike(settings.settingsOf(twin.dottedName()));
    boolean chosen =
        settings.tables().containsKey(table.dottedName())
            && !settings.tables().containsKey(twin.dottedName());
    if (!alike && !chosen) {
      throw new UnservableException(
          "its location %s is also that of a table that is excluded or has other settings"
              .formatted(location),
          "Give both names the same settings, or list under `tables` only the one that is to be served");
    }
  }

  static List<Registration> tablesInside(String location, RegistrationIndex index) {
    return index.inside(location).stream()
        .filter(
            inner ->
                OWN_SUBFOLDERS.stream()
                    .noneMatch(
                        own ->
                            Locations.isAtOrInside(
                                requireNonNull(inner.location()), location + "/" + own)))
        .toList();
  }
}
