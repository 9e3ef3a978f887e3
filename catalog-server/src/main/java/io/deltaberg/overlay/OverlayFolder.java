package io.deltaberg.overlay;

import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** The {@code _iceberg} folder of a warehouse, in which each native table has a folder. */
record OverlayFolder(String root, Storage storage) {
  /** With a metadata file's name added, a location must fit {@code JdbcCatalog}'s column. */
  private static final int MAX_LENGTH = 800;

  /**
   * Names that mean the same to every store and policy language. They exclude {@code _delta_log}
   * and the embedded database's folder. Azure drops a final dot.
   */
  private static final Pattern PLAIN_NAME =
      Pattern.compile("[A-Za-z0-9][A-Za-z0-9._=-]{0,254}(?<!\\.)");

  /** The canonical form of a client's location, if it is or lies in a folder. */
  static Optional<String> within(String folder, @Nullable String location) {
    if (location == null || location.length() > 1000) {
      return Optional.empty();
    }
    try {
      return Optional.of(Locations.canonical(location))
          .filter(canonical -> canonical.equals(folder) || Locations.isInside(canonical, folder));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** The canonical form of a client's location, if a table could have its folder there. */
  Optional<String> tableFolder(@Nullable String location) {
    return within(root, location)
        .filter(folder -> !folder.equals(root) && folder.length() <= MAX_LENGTH)
        .filter(
            folder ->
                Arrays.stream(folder.substring(root.length() + 1).split("/", -1))
                    .allMatch(PLAIN_NAME.asMatchPredicate()))
        .filter(folder -> !isDiverted(folder));
  }

  /** A folder that nothing has used, named so that a person can tell whose it is. */
  String newFolder(TableIdentifier name) {
    String plain = name.toString().replaceAll("[^A-Za-z0-9._]", "_").replaceFirst("^[._]", "t$0");
    return "%s/%s-%s"
        .formatted(root, plain.substring(0, Math.min(plain.length(), 100)), UUID.randomUUID());
  }

  List<String> filesIn(String folder) {
    List<String> files = new ArrayList<>();
    storage.walk(folder, file -> files.add(file.location()));
    return files;
  }

  /** Whether the folder is on a disk and is not there. */
  boolean isMissingFromDisk() {
    return Locations.localPath(root).filter(Files::notExists).isPresent();
  }

  /** Whether a symbolic link below the root could lead a location elsewhere. */
  boolean isDiverted(String location) {
    Path top = Locations.localPath(root).orElse(null);
    if (top == null) {
      return false;
    }
    Path path = Locations.localPath(location).orElse(null);
    for (; path != null && path.startsWith(top); path = path.getParent()) {
      if (Files.isSymbolicLink(path)) {
        return true;
      }
    }
    return false;
  }
}
