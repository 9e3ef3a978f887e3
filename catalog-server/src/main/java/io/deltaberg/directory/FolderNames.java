package io.deltaberg.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Which folder paths can be names. A path is the list of folders below a warehouse. */
public final class FolderNames {
  public static final Namespace DEFAULT_NAMESPACE = Namespace.of("default");

  /** Folders from the warehouse down to a table, the table's own included. */
  public static final int MAX_DEPTH = 32;

  /** What file systems allow for one name. */
  static final int MAX_LEVEL_BYTES = 255;

  /** Leaves room for our own files in an object store's 1,024-byte keys. */
  static final int MAX_PATH_BYTES = 700;

  private FolderNames() {}

  public static List<String> path(Namespace namespace) {
    return List.of(namespace.levels());
  }

  public static List<String> path(TableIdentifier table) {
    return child(path(table.namespace()), table.name());
  }

  public static List<String> child(List<String> path, String name) {
    List<String> child = new ArrayList<>(path);
    child.add(name);
    return child;
  }

  public static Namespace namespace(List<String> path) {
    return Namespace.of(path.toArray(String[]::new));
  }

  /** Tables at the top are in the default namespace. */
  public static TableIdentifier table(List<String> path) {
    int last = path.size() - 1;
    return TableIdentifier.of(
        last == 0 ? DEFAULT_NAMESPACE : namespace(path.subList(0, last)), path.get(last));
  }

  /** Why a path is never served, whatever the store holds. */
  public static Optional<String> fault(List<String> path) {
    if (path.size() > MAX_DEPTH) {
      return Optional.of("it is more than %d folders deep".formatted(MAX_DEPTH));
    }
    int total = 0;
    for (String level : path) {
      if (level.isEmpty() || level.startsWith("_") || level.startsWith(".")) {
        return Optional.of("it is hidden");
      }
      if (level.equals("lost+found")) {
        // Only root may look inside, so a probe would fail every listing of a mounted volume.
        return Optional.of("it is the file system's own");
      }
      if (level.codePoints().anyMatch(FolderNames::isForbidden)) {
        return Optional.of("its name has a slash, a backslash or a control character");
      }
      int bytes = level.getBytes(UTF_8).length;
      total += bytes + 1;
      if (bytes > MAX_LEVEL_BYTES || total > MAX_PATH_BYTES + 1) {
        return Optional.of(
            "its name is over %d bytes, or its path over %d"
                .formatted(MAX_LEVEL_BYTES, MAX_PATH_BYTES));
      }
    }
    return Optional.empty();
  }

  /** Azure and Windows read a backslash as a slash. */
  private static boolean isForbidden(int codePoint) {
    return codePoint == '/'
        || codePoint == '\\'
        || Character.isISOControl(codePoint)
        || Character.getType(codePoint) == Character.SURROGATE;
  }
}
