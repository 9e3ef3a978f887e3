package io.deltaberg.api.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * Cuts listings of one kind into pages, in name order. Thread-safe.
 *
 * <p>A token holds the last name given, so it works on any replica, and names that come or go
 * between pages make no other name repeat or vanish. It also holds an id for the client's walk
 * through the listing. A replica lists once for each walk, and so never answers from a listing that
 * is older than the walk's first page.
 */
final class Pager<T> {
  private static final int MAX_KEPT_NAMES = 250_000;
  private static final Duration KEEP = Duration.ofMinutes(1);

  /**
   * @param nextToken null on the last page; an empty one would make Java clients start over
   */
  record Page<T>(List<T> items, @Nullable String nextToken) {}

  /**
   * @param subject equal for requests that ask for the same listing
   * @param token if it is null, not even empty, the client cannot page and gets everything
   */
  record Request(Object subject, @Nullable String token, @Nullable String size) {}

  private record Walk(Object subject, UUID id) {}

  private final Function<T, String> name;
  private final Cache<Walk, NavigableMap<String, T>> kept =
      Caffeine.newBuilder()
          .maximumWeight(MAX_KEPT_NAMES)
          .weigher((Walk walk, NavigableMap<String, T> names) -> names.size())
          .expireAfterWrite(KEEP)
          .executor(Runnable::run)
          .build();

  Pager(Function<T, String> name) {
    this.name = name;
  }

  /**
   * @param visible is asked at every page, so a token gives nobody another caller's names
   */
  Page<T> page(Request request, Supplier<Stream<T>> listing, Predicate<T> visible) {
    int limit = request.size() == null ? Integer.MAX_VALUE : parseSize(request.size());
    if (request.token() == null) {
      return new Page<>(sorted(listing).values().stream().filter(visible).toList(), null);
    }
    Token token = Token.parse(request.token());
    Walk walk = new Walk(request.subject(), token.walk());
    NavigableMap<String, T> earlier = kept.getIfPresent(walk);
    NavigableMap<String, T> names = earlier != null ? earlier : sorted(listing);
    List<T> items =
        names.tailMap(token.last(), false).values().stream()
            .filter(visible)
            .limit(limit + 1L)
            .toList();
    if (items.size() <= limit) {
      kept.invalidate(walk);
      return new Page<>(items, null);
    }
    if (earlier == null) {
      kept.put(walk, names);
    }
    Token next = new Token(name.apply(items.get(limit - 1)), token.walk());
    return new Page<>(items.subList(0, limit), next.text());
  }

  private NavigableMap<String, T> sorted(Supplier<Stream<T>> listing) {
    NavigableMap<String, T> byName = new TreeMap<>();
    listing.get().forEach(item -> byName.putIfAbsent(name.apply(item), item));
    return byName;
  }

  private static int parseSize(String size) {
    if (!size.matches("0*[1-9][0-9]{0,17}")) {
      throw new BadRequestException("pageSize must be a whole number of 1 or more");
    }
    return (int) Math.min(Long.parseLong(size), Integer.MAX_VALUE);
  }

  private record Token(String last, UUID walk) {
    /** A token without an id, as the empty one is, starts a walk. */
    static Token parse(String text) {
      String[] parts = text.split("\\.", 2);
      try {
        return new Token(
            new String(Base64.getUrlDecoder().decode(parts[0]), UTF_8),
            parts.length == 1 ? UUID.randomUUID() : UUID.fromString(parts[1]));
      } catch (IllegalArgumentException e) {
        throw new BadRequestException(e, "pageToken must be empty, or a reply's next-page-token");
      }
    }

    String text() {
      return Base64.getUrlEncoder().withoutPadding().encodeToString(last.getBytes(UTF_8))
          + "."
          + walk;
    }
  }
}
