package io.deltaberg.delta.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.storage.Locations;
import io.deltaberg.table.UnservableException;
import java.net.URLDecoder;
import java.util.regex.Pattern;

/** Converts between the paths in a table's log and storage locations. */
public record LogPaths(String table) {
  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*:/");

  /** Log paths are URL-encoded, once, and a plus sign is itself. */
  public String decode(String encoded) {
    try {
      return normalize(
          encoded.indexOf('%') < 0
              ? encoded
              : URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      throw UnservableException.brokenLog("'%s' is not a valid path".formatted(encoded), e);
    }
  }

  /** One spelling per file, so that a {@code remove} finds its {@code add}. */
  String normalize(String path) {
    String location;
    if (isLocation(path)) {
      location = path;
    } else if (path.startsWith("/")) {
      int root = table.indexOf('/', table.indexOf("://") + 3);
      location = (root < 0 ? table : table.substring(0, root)) + path;
    } else if (path.contains("./") || path.contains("//") || path.endsWith(".")) {
      location = table + "/" + path;
    } else {
      return path;
    }
    try {
      return path(Locations.canonical(location));
    } catch (IllegalArgumentException unknownStore) {
      // It matters only if the file is live, and then it is refused as lying outside the table.
      return "unknown:/" + path;
    }
  }

  public String location(String path) {
    return isLocation(path) ? path : table + "/" + path;
  }

  public String path(String location) {
    return Locations.isInside(location, table) ? location.substring(table.length() + 1) : location;
  }

  public static boolean isLocation(String path) {
    return path.contains(":/") && SCHEME.matcher(path).lookingAt();
  }
}
