package io.deltaberg.storage;

import java.nio.file.Path;

/** The spellings of a storage location, and the one form that the rest of the server uses. */
public final class Locations {
  private Locations() {}

  /**
   * The form that {@link Storage} takes, with {@code .} and {@code ..} resolved. The text is plain:
   * nothing is URL-decoded.
   *
   * @throws IllegalArgumentException if the text names no supported store
   */
  public static String canonical(String location) {
    if (location.matches("(?s)(?!file:)[a-zA-Z][a-zA-Z0-9+.-]*:/.*")) {
      throw new IllegalArgumentException("Unsupported kind of location: " + location);
    }
    return "file://" + Path.of(location.replaceFirst("^file:/*", "/")).toAbsolutePath().normalize();
  }

  /** Whether one canonical location lies strictly below another. */
  public static boolean isInside(String location, String folder) {
    return location.length() > folder.length() + 1
        && location.startsWith(folder)
        && location.charAt(folder.length()) == '/';
  }
}
