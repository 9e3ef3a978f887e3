package io.deltaberg.directory.folder;

import io.deltaberg.directory.Exclusions;
import io.deltaberg.directory.FolderNames;
import io.deltaberg.directory.WarehouseLocations;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Which folders of a warehouse are never looked into, whatever they hold. */
record SkippedFolders(WarehouseLocations locations, Exclusions exclusions) {

  /** Whether a walk from the top would skip no folder of this path. */
  boolean isReachable(List<String> path) {
    return FolderNames.fault(path).isEmpty()
        && IntStream.rangeClosed(1, path.size())
            .allMatch(end -> whySkipped(path.subList(0, end)).isEmpty());
  }

  Optional<String> whySkipped(List<String> path) {
    Optional<String> fault = FolderNames.fault(path);
    if (fault.isPresent()) {
      return fault;
    }
    String folder = locations.locationOf(path);
    if (exclusions.hide(path)) {
      return Optional.of("it is excluded");
    }
    if (locations.isMetadataFolder(folder)) {
      return Optional.of("it is the metadata root");
    }
    if (locations.explicit().containsValue(folder)) {
      return Optional.of("the settings give its table a name");
    }
    return locations.linkTarget(folder).flatMap(this::whyLinkIsSkipped);
  }

  /**
   * A second name would escape the grants and exclusions of the first. A publication also belongs
   * to one location, so the table would look like a fresh copy under each name in turn.
   */
  private Optional<String> whyLinkIsSkipped(List<String> target) {
    if (target.get(0).isEmpty() || target.get(0).equals("..")) {
      return Optional.of("it is a link to the top of the warehouse, or out of it");
    }
    String folder = locations.locationOf(target);
    boolean hasName =
        FolderNames.fault(target).isEmpty()
            || locations.explicit().values().stream()
                .anyMatch(table -> WarehouseLocations.overlap(table, folder));
    return hasName ? Optional.of("it is a link to " + String.join(".", target)) : Optional.empty();
  }
}
