package io.deltaberg.api.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * A part of a listing, in name order. A token is the last name given, so it works on any replica,
 * and names that come or go between pages make no other name repeat or vanish.
 *
 * @param nextToken null on the last page; an empty one would make Java clients start over
 */
record Page<T>(List<T> items, @Nullable String nextToken) {

  /** With no token, not even an empty one, the client cannot page and gets everything. */
  static <T> Page<T> of(
      Stream<T> listing, Function<T, String> name, @Nullable String token, @Nullable String size) {
    int limit = size == null ? Integer.MAX_VALUE : parseSize(size);
    NavigableMap<String, T> byName = new TreeMap<>();
    listing.forEach(item -> byName.putIfAbsent(name.apply(item), item));
    if (token == null) {
      // Not List.copyOf, which throws when the reply builders ask whether it contains null.
      return new Page<>(byName.values().stream().toList(), null);
    }
    NavigableMap<String, T> rest = byName.tailMap(parseToken(token), false);
    List<T> items = rest.values().stream().limit(limit).toList();
    if (items.size() == rest.size()) {
      return new Page<>(items, null);
    }
    byte[] last = name.apply(items.get(limit - 1)).getBytes(UTF_8);
    return new Page<>(items, Base64.getUrlEncoder().withoutPadding().encodeToString(last));
  }

  private static int parseSize(String size) {
    if (!size.matches("0*[1-9][0-9]{0,17}")) {
      throw new BadRequestException("pageSize must be a whole number of 1 or more");
    }
    return (int) Math.min(Long.parseLong(size), Integer.MAX_VALUE);
  }

  private static String parseToken(String token) {
    try {
      return new String(Base64.getUrlDecoder().decode(token), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new BadRequestException(e, "pageToken must be empty, or a reply's next-page-token");
    }
  }
}
