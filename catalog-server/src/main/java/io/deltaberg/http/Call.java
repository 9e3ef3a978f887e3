package io.deltaberg.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.auth.Principal;
import io.deltaberg.catalog.Warehouse;
import io.javalin.http.Context;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.RESTRequest;
import org.eclipse.jetty.ee10.servlet.HttpOutput;
import org.eclipse.jetty.util.Fields;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/** One request and its reply, as a route's handler sees them. */
public final class Call {
  /** The rest of a handler, once what it waited for has arrived. */
  @FunctionalInterface
  public interface Continuation<T> {
    void accept(T value) throws IOException;
  }

  /** What a handler left to do later. */
  record Pending(CompletableFuture<?> awaited, Route.Handler rest) {}

  private final Context http;
  private final Map<String, String> rawPathParameters;
  private final Caller caller;
  private final Function<@Nullable String, Warehouse> warehouses;
  private @Nullable Fields query;
  private @Nullable Pending pending;

  Call(
      Context http,
      Map<String, String> rawPathParameters,
      Caller caller,
      Function<@Nullable String, Warehouse> warehouses) {
    this.http = http;
    this.rawPathParameters = rawPathParameters;
    this.caller = caller;
    this.warehouses = warehouses;
  }

  /** Who is calling, with the checks of its grants. */
  public Caller caller() {
    return caller;
  }

  public Principal principal() {
    return caller.principal();
  }

  /** The warehouse that the path names, or the first if the path has no prefix. */
  public Warehouse warehouse() {
    String name = rawPathParameters.getOrDefault("prefix", rawPathParameters.get("warehouse"));
    return warehouses.apply(name == null ? null : UrlNames.decode(name));
  }

  public Namespace namespace() {
    return UrlNames.namespace(pathParameter("namespace"));
  }

  /** The table or view that the path names. */
  public TableIdentifier table() {
    String name = pathParameter(hasPathParameter("view") ? "view" : "table");
    return TableIdentifier.of(namespace(), UrlNames.checked(name));
  }

  public boolean hasPathParameter(String name) {
    return rawPathParameters.containsKey(name);
  }

  public String pathParameter(String name) {
    String raw = rawPathParameters.get(name);
    if (raw == null) {
      throw new IllegalStateException("The route has no {" + name + "}");
    }
    return UrlNames.decode(raw);
  }

  public @Nullable String query(String name) {
    if (query == null) {
      query = fields(requireNonNullElse(http.queryString(), ""), "query");
    }
    return query.getValue(name);
  }

  public @Nullable String header(String name) {
    return http.req().getHeader(name);
  }

  /** The items of a comma-separated header, from all of its lines. None of ours holds a comma. */
  public List<String> headerItems(String name) {
    if (header(name) == null) {
      return List.of();
    }
    return Collections.list(http.req().getHeaders(name)).stream()
        .flatMap(line -> Arrays.stream(line.split(",")))
        .map(String::strip)
        .toList();
  }

  public byte[] body() {
    return body(RequestLimits.BODY_BYTES);
  }

  /** The JSON body. One of Iceberg's request types is also validated. */
  public <T> T body(Class<T> type) {
    T value = Json.read(body(), type);
    if (value instanceof RESTRequest request) {
      request.validate();
    }
    return value;
  }

  public Fields form() {
    return fields(new String(body(RequestLimits.FORM_BYTES), UTF_8), "form");
  }

  /** Sets the reply's status, which is otherwise 200. */
  public Call status(int status) {
    http.status(status);
    return this;
  }

  public Call replyHeader(String name, String value) {
    http.header(name, value);
    return this;
  }

  /** Replies with one of Iceberg's response types, a map, or a record with kebab-case keys. */
  public void json(Object value) {
    reply(Json.MEDIA_TYPE, Json.write(value));
  }

  /** Replies with bytes, which are gzipped if that is accepted and worthwhile. */
  public void reply(String contentType, byte[] body) {
    http.contentType(contentType).result(body);
  }

  public void noContent() {
    status(204);
  }

  /** Hands bytes to the socket as they are, in one write. */
  public void replyVerbatim(String contentType, ByteBuffer body) throws IOException {
    http.contentType(contentType);
    http.res().setContentLength(body.remaining());
    ((HttpOutput) http.res().getOutputStream()).sendContent(body);
  }

  /**
   * Goes on with the future's value, holding no thread until it is there. If the future fails, its
   * exception is the handler's. A handler may do this once, as its last step.
   */
  public <T> void await(CompletableFuture<T> future, Continuation<T> then) throws IOException {
    if (future.isDone()) {
      then.accept(future.join());
    } else {
      pending = new Pending(future, call -> then.accept(future.join()));
    }
  }

  @Nullable Pending pending() {
    return pending;
  }

  private byte[] body(int limit) {
    try {
      if (http.req().getContentLengthLong() <= limit) {
        byte[] body = http.req().getInputStream().readNBytes(limit + 1);
        if (body.length <= limit) {
          return body;
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new BadRequestException(e, "The request's body is cut short or malformed");
    }
    throw new HttpException(413, "The request's body may take at most %d bytes".formatted(limit));
  }

  private static Fields fields(String encoded, String what) {
    Fields fields = new Fields(true);
    try {
      UrlEncoded.decodeUtf8To(encoded, 0, encoded.length(), fields);
    } catch (RuntimeException e) {
      throw new BadRequestException(e, "The %s is not percent-encoded UTF-8", what);
    }
    return fields;
  }
}
