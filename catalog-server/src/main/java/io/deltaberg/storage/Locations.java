package io.deltaberg.storage;

import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The spellings of a storage location, and the one form that the rest of the server uses. */
public final class Locations {
  public static final String LOCAL = "file://";

  private static final Pattern URL = Pattern.compile("(?s)([a-zA-Z][a-zA-Z0-9+.-]*):(/.*)");
  private static final Pattern AUTHORITY = Pattern.compile("(?s)//([^/]*)(.*)");
  private static final Pattern BUCKET = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9._-]*");
  private static final Pattern CONTAINER =
      Pattern.compile(
          "([a-z0-9$][a-z0-9-]*)@([a-z0-9]+(?:\\.z\\d+)?)\\.(?:dfs|blob)\\.([a-z0-9.-]+)");

  private Locations() {}

  /**
   * The form that {@link Storage} takes, with {@code .} and {@code ..} resolved. The text is plain:
   * nothing is URL-decoded.
   *
   * @throws IllegalArgumentException if the text names no supported store
   */
  public static String canonical(String location) {
    if (location.isEmpty() || location.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("A location cannot be empty or hold a NUL character");
    }
    Matcher url = URL.matcher(location);
    if (!url.matches()) {
      String path = location.startsWith("file:") ? location.substring("file:".length()) : location;
      return local(path.startsWith("/") ? path : System.getProperty("user.dir") + "/" + path);
    }
    Matcher parts = AUTHORITY.matcher(url.group(2));
    boolean hasAuthority = parts.matches();
    String authority = hasAuthority ? parts.group(1) : "";
    String path = hasAuthority ? parts.group(2) : url.group(2);
    return switch (url.group(1).toLowerCase(Locale.ROOT)) {
      case "file" -> {
        if (!authority.isEmpty() && !authority.equalsIgnoreCase("localhost")) {
          throw misspelled(location, "file:///folder");
        }
        yield local(path);
      }
      case "s3", "s3a", "s3n" -> bucket("s3://", authority, location) + resolveDots(path);
      case "gs", "gcs" -> bucket("gs://", authority, location) + resolveDots(path);
      case "abfs", "abfss", "wasb", "wasbs" -> container(authority, location) + azurePath(path);
      case "azure" -> {
        // Snowflake's spelling: azure://account.blob.core.windows.net/container/folder
        String[] split = path.replaceFirst("^/", "").split("/", 2);
        yield container(split[0] + "@" + authority, location)
            + azurePath(split.length == 2 ? split[1] : "");
      }
      default ->
          throw new IllegalArgumentException(
              "Unsupported kind of location: %s. Use a path, or an s3:, abfss: or gs: URL"
                  .formatted(withoutPassword(location)));
    };
  }

  /** Whether one canonical location lies strictly below another. */
  public static boolean isInside(String location, String folder) {
    // Only the root of the local disk ends in a slash.
    int slash = folder.endsWith("/") ? folder.length() - 1 : folder.length();
    return location.length() > slash + 1
        && location.startsWith(folder)
        && location.charAt(slash) == '/';
  }

  public static boolean isAtOrInside(String location, String folder) {
    return location.equals(folder) || isInside(location, folder);
  }

  /** Whether a canonical location is on a local or mounted disk, and not in an object store. */
  public static boolean isLocal(String location) {
    return location.startsWith(LOCAL);
  }

  /** Empty for a location in an object store. */
  public static Optional<Path> localPath(String location) {
    return isLocal(location)
        ? Optional.of(Path.of(location.substring(LOCAL.length())))
        : Optional.empty();
  }

  /** The bucket, container or disk of a canonical location: all that comes before its path. */
  public static String store(String location) {
    int slash = location.indexOf('/', location.indexOf("://") + "://".length());
    return slash < 0 ? location : location.substring(0, slash);
  }

  private static String local(String path) {
    String resolved = resolveDots(path);
    return LOCAL + (resolved.isEmpty() ? "/" : resolved);
  }

  private static String bucket(String scheme, String name, String location) {
    if (!BUCKET.matcher(name).matches()) {
      throw misspelled(location, scheme + "bucket/folder");
    }
    return scheme + name;
  }

  private static String container(String authority, String location) {
    Matcher parts = CONTAINER.matcher(authority.toLowerCase(Locale.ROOT));
    if (!parts.matches() && authority.toLowerCase(Locale.ROOT).endsWith(".fabric.microsoft.com")) {
      throw new IllegalArgumentException("OneLake is not supported: " + withoutPassword(location));
    }
    if (!parts.matches()) {
      throw misspelled(location, "abfss://container@account.dfs.core.windows.net/folder");
    }
    return "abfss://%s@%s.dfs.%s".formatted(parts.group(1), parts.group(2), parts.group(3));
  }

  /** Azure reads a backslash as a slash, so {@code ..\} climbs there. */
  private static String azurePath(String path) {
    return resolveDots(path.replace('\\', '/'));
  }

  /** Drops empty names too, as the Hadoop paths that Delta's writers use do. */
  private static String resolveDots(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/")) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.addLast(name);
      }
    }
    return names.isEmpty() ? "" : "/" + String.join("/", names);
  }

  private static IllegalArgumentException misspelled(String location, String example) {
    return new IllegalArgumentException(
        "The location %s must look like %s".formatted(withoutPassword(location), example));
  }

  /** Old Hadoop URLs carry keys, as in {@code s3a://id:secret@bucket}; others end in a SAS. */
  public static String withoutPassword(String location) {
    return location
        .replaceFirst("(?s)^([^/]*//)[^/@:]*:.*@", "$1***@")
        .replaceFirst("(?s)\\?.*", "?***");
  }
}
