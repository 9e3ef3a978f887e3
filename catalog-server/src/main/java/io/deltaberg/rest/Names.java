package io.deltaberg.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.BadRequestException;

/** Names as they are spelled in URLs. */
final class Names {
  private static final String LEVEL_SEPARATOR = "\u001f";

  private Names() {}

  /** Form decoding, since Java clients before 1.12 send a space as +, and all send a + as %2B. */
  static String decode(String segment) {
    try {
      return URLDecoder.decode(segment, UTF_8);
    } catch (IllegalArgumentException e) {
      throw new BadRequestException(e, "The path has a %% that two hex digits do not follow");
    }
  }

  /** A path segment that means the same under form decoding and path decoding. */
  static String encode(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  static String encode(Namespace namespace) {
    return Arrays.stream(namespace.levels()).map(Names::encode).collect(joining("%1F"));
  }

  static Namespace namespace(String decoded) {
    String[] levels = decoded.split(LEVEL_SEPARATOR, -1);
    if (levels.length > Limits.NAMESPACE_DEPTH) {
      throw new BadRequestException(
          "A namespace may have at most %d levels", Limits.NAMESPACE_DEPTH);
    }
    for (String level : levels) {
      checked(level);
    }
    return Namespace.of(levels);
  }

  static String checked(String name) {
    if (name.isEmpty() || name.length() > Limits.NAME_LENGTH || name.indexOf('\0') >= 0) {
      throw new BadRequestException(
          "A name must have 1 to %d characters, none of them NUL", Limits.NAME_LENGTH);
    }
    return name;
  }
}
