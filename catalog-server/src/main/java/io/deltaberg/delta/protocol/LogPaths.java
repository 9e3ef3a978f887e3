package io.deltaberg.delta.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.storage.Locations;
import io.deltaberg.table.UnservableException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.regex.Pattern;

/** Converts between the paths in a table's log and storage locations. */
public record LogPaths(String table) {
  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*:/");
  private static final String HEX = "0123456789ABCDEF";

  /** No table's own data lies in this folder. */
  private static final String REPEAT = "_deltaberg/repeat-";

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

  /**
   * What sets a logged path apart from others that name the same file. Delta's Spark reader
   * resolves dots and doubled slashes, gives a scheme to a path that begins with a slash, and then
   * goes by the text, escapes included.
   *
   * @param path the result of {@link #decode}
   */
  public Spelling spelling(String encoded, String path) {
    if (!isLocation(encoded) && !encoded.startsWith("/") && !hasDots(encoded) && isUsual(encoded)) {
      return Spelling.USUAL;
    }
    URI uri;
    try {
      boolean local = encoded.startsWith("/") && table.startsWith(Locations.LOCAL);
      uri = new URI(local ? Locations.LOCAL + encoded : encoded);
    } catch (URISyntaxException onlyDeltaRsReadsThis) {
      return Spelling.USUAL.with(encoded);
    }
    uri = uri.normalize();
    String text = uri.toString();
    String rawPath = uri.getRawPath();
    boolean outside = isLocation(path);
    boolean usual =
        rawPath != null
            && uri.isAbsolute() == outside
            && text.endsWith(rawPath)
            && isUsual(rawPath)
            && uri.getPath()
                .equals(outside ? path.substring(Locations.store(path).length()) : path);
    return usual
        ? new Spelling(text.substring(0, text.length() - rawPath.length()).intern())
        : Spelling.USUAL.with(text);
  }

  /** Whether exactly those characters are escaped that must be, and in upper case. */
  private static boolean isUsual(String encoded) {
    for (int i = 0; i < encoded.length(); i++) {
      if (encoded.charAt(i) != '%') {
        if (needsEscape(encoded.charAt(i))) {
          return false;
        }
        continue;
      }
      int high = HEX.indexOf(encoded.charAt(++i));
      int low = HEX.indexOf(encoded.charAt(++i));
      if (high < 0 || low < 0 || !needsEscape(high * 16 + low)) {
        return false;
      }
    }
    return true;
  }

  private static boolean needsEscape(int c) {
    return switch (c) {
      case '"', '#', '%', '<', '>', '?', '[', '\\', ']', '^', '`', '{', '|', '}', 0x7F -> true;
      default -> c <= ' ';
    };
  }

  private static boolean hasDots(String path) {
    return path.contains("./") || path.contains("//") || path.endsWith(".");
  }

  /** One name for each stored file, which is what manifests hold. */
  String normalize(String path) {
    String location;
    if (isLocation(path)) {
      location = path;
    } else if (path.startsWith("/")) {
      location = Locations.store(table) + path;
    } else if (hasDots(path)) {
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

  /**
   * A path of its own for a further listing of one file. Delta reads a file once for each spelling
   * that is live, and an Iceberg snapshot may name a location only once.
   *
   * @param earlier how many listings come before this one
   */
  public static String repeat(String path, int earlier) {
    return earlier == 0 ? path : REPEAT + earlier + "/" + path;
  }

  public static boolean isRepeat(String path) {
    return path.startsWith(REPEAT);
  }

  /** The path of the stored file, which for most paths is the same. */
  public static String original(String path) {
    return isRepeat(path) ? path.substring(path.indexOf('/', REPEAT.length()) + 1) : path;
  }

  public String location(String path) {
    return isLocation(path) ? original(path) : table + "/" + original(path);
  }

  public String path(String location) {
    return Locations.isInside(location, table) ? location.substring(table.length() + 1) : location;
  }

  public static boolean isLocation(String path) {
    return path.contains(":/") && SCHEME.matcher(original(path)).lookingAt();
  }
}
