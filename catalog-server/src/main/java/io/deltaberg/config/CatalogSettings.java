package io.deltaberg.config;

import static io.deltaberg.config.error.InvalidSettingException.require;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The outside catalog that names a warehouse's tables.
 *
 * @param uri Unity: the server's root. Hive: {@code thrift://host:port}
 * @param name Unity: which of the server's catalogs
 * @param token Unity: a bearer token
 * @param clientId Unity: with {@code clientSecret}, an OAuth client in place of a token
 * @param region Glue
 * @param endpoint Glue: replaces AWS's own address
 * @param catalogId Glue: the account that owns the catalog
 * @param cache how long an answer of the catalog is used
 * @param timeout how long the catalog may stay silent
 */
public record CatalogSettings(
    Type type,
    @Nullable URI uri,
    @Nullable String name,
    @Nullable String token,
    @Nullable String clientId,
    @Nullable String clientSecret,
    @Nullable String region,
    @Nullable URI endpoint,
    @Nullable String catalogId,
    @Nullable Duration cache,
    @Nullable Duration timeout) {

  private static final String HTTP_URL = "https?://[^/@?#]+(/[^?#]*)?";

  /** The kinds of catalog. */
  public enum Type {
    UNITY,
    GLUE,
    HIVE
  }

  public CatalogSettings {
    require(type != null, "type", "catalog needs a type: unity, glue or hive");
    onlyFor(type, "uri", uri, Type.UNITY, Type.HIVE);
    onlyFor(type, "name", name, Type.UNITY);
    onlyFor(type, "token", token, Type.UNITY);
    onlyFor(type, "client-id", clientId, Type.UNITY);
    onlyFor(type, "client-secret", clientSecret, Type.UNITY);
    onlyFor(type, "region", region, Type.GLUE);
    onlyFor(type, "endpoint", endpoint, Type.GLUE);
    onlyFor(type, "catalog-id", catalogId, Type.GLUE);
    require(
        type != Type.UNITY || (uri != null && uri.toString().matches(HTTP_URL)),
        "uri",
        "a unity catalog needs a uri: an http:// or https:// URL without a user name or query");
    require(
        type != Type.UNITY || (name != null && !name.isBlank()),
        "name",
        "a unity catalog needs a name, such as main");
    require(
        type != Type.HIVE || (uri != null && uri.toString().matches("thrift://[^/@?#,]+/?")),
        "uri",
        "a hive catalog needs one uri, such as thrift://metastore:9083");
    require(
        endpoint == null || endpoint.toString().matches(HTTP_URL),
        "endpoint",
        "endpoint must be an http:// or https:// URL without a user name or query");
    require(
        (clientId == null) == (clientSecret == null),
        clientId != null ? "client-id" : "client-secret",
        "client-id and client-secret go together");
    require(token == null || clientId == null, "token", "give token or client-id, not both");
    // An HTTP client would quote a token that cannot be a header in its error.
    require(
        token == null || token.matches("\\p{Graph}+"),
        "token",
        "token must be printable ASCII, with no space or line break");
    require(
        timeout == null || (timeout.toSeconds() >= 1 && timeout.toSeconds() <= 3600),
        "timeout",
        "timeout must be from 1s to 1h");
  }

  private static void onlyFor(Type type, String key, @Nullable Object value, Type... types) {
    require(
        value == null || List.of(types).contains(type),
        key,
        "a %s catalog takes no %s".formatted(type.name().toLowerCase(Locale.ROOT), key));
  }

  public Duration cacheOrDefault() {
    return requireNonNullElse(cache, Duration.ofSeconds(30));
  }

  public Duration timeoutOrDefault() {
    return requireNonNullElse(timeout, Duration.ofSeconds(10));
  }

  /** Leaves out the secrets. */
  @Override
  public String toString() {
    return "CatalogSettings[type=%s, uri=%s, name=%s]".formatted(type, uri, name);
  }
}
