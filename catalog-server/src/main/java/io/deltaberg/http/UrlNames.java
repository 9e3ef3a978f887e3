package io.deltaberg.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/** Names as they are spelled in URLs. */
public final class UrlNames {
  private static final String LEVEL_SEPARATOR = "\u001f";

  private UrlNames() {}

  /** Decodes a path segment, in which a + is a plus (RFC 3986). */
  public static String decode(String segment) {
    return decode(segment, null);
  }

  /**
   * Decodes a path segment as its client meant it. Iceberg's Java client sends a space as + before
   * 1.12, and always sends a plus as %2B. From any other client, a + is a plus.
   *
   * @param clientVersion the request's {@code X-Client-Version} header
   */
  static String decode(String segment, @Nullable String clientVersion) {
    boolean plusIsSpace = clientVersion != null && clientVersion.startsWith("Apache Iceberg ");
    try {
      return URLDecoder.decode(plusIsSpace ? segment : segment.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new BadRequestException(e, "The path has a %% that two hex digits do not follow");
    }
  }

  /** A path segment that means the same under form decoding and path decoding. */
  public static String encode(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  public static String encode(Namespace namespace) {
    return Arrays.stream(namespace.levels()).map(UrlNames::encode).collect(joining("%1F"));
  }

  public static Namespace namespace(String decoded) {
    String[] levels = decoded.split(LEVEL_SEPARATOR, -1);
    if (levels.length > RequestLimits.NAMESPACE_DEPTH) {
      throw new BadRequestException(
          "A namespace may have at most %d levels", RequestLimits.NAMESPACE_DEPTH);
    }
    for (String level : levels) {
      checked(level);
    }
    return Namespace.of(levels);
  }

  static String checked(String name) {
    if (name.isEmpty() || name.length() > RequestLimits.NAME_LENGTH || name.indexOf('\0') >= 0) {
      throw new BadRequestException(
          "A name must have 1 to %d characters, none of them NUL", RequestLimits.NAME_LENGTH);
    }
    return name;
  }
}
