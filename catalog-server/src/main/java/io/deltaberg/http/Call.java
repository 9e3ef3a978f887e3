package io.deltaberg.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.auth.Principal;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Futures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.RESTRequest;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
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

  /** With any weight but zero, which forbids it. */
  private static final Predicate<String> GZIP =
      Pattern.compile("(?i)gzip(\\s*;\\s*q=[0.]*[1-9].*)?").asMatchPredicate();

  /** A reply that fits in one packet gains nothing from compression. */
  private static final int WORTH_COMPRESSING = 1500;

  private final Request request;
  private final Response response;
  private final Map<String, String> rawPathParameters;
  private final Caller caller;
  private final RequestAuthorizer authorizer;
  private final BodyReader bodies;
  private @Nullable Fields query;
  private @Nullable CompletableFuture<byte[]> body;
  private @Nullable Pending pending;
  private boolean respelled;
  private List<ByteBuffer> replyBody = List.of();

  Call(
      Response response,
      Map<String, String> rawPathParameters,
      Caller caller,
      RequestAuthorizer authorizer,
      BodyReader bodies) {
    this.request = response.getRequest();
    this.response = response;
    this.rawPathParameters = rawPathParameters;
    this.caller = caller;
    this.authorizer = authorizer;
    this.bodies = bodies;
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
    return authorizer.warehouse(caller, name == null ? null : decode(name));
  }

  /** The namespace that the path names, under the spelling that is listed. */
  public Namespace namespace() {
    Namespace asked = askedNamespace();
    return respelled ? warehouse().directory().listedSpelling(asked).orElse(asked) : asked;
  }

  /** The namespace as the path spells it. */
  public Namespace askedNamespace() {
    return UrlNames.namespace(pathParameter("namespace"));
  }

  /** The table or view that the path names, under the spelling that is listed. */
  public TableIdentifier table() {
    TableIdentifier asked = askedTable();
    return respelled ? warehouse().directory().listedSpelling(asked).orElse(asked) : asked;
  }

  TableIdentifier askedTable() {
    String name = pathParameter(hasPathParameter("view") ? "view" : "table");
    return TableIdentifier.of(askedNamespace(), UrlNames.checked(name));
  }

  /** From now on, the path stands for the name that its warehouse's directory takes it for. */
  void respell() {
    respelled = true;
  }

  boolean isRespelled() {
    return respelled;
  }

  public boolean hasPathParameter(String name) {
    return rawPathParameters.containsKey(name);
  }

  public String pathParameter(String name) {
    String raw = rawPathParameters.get(name);
    if (raw == null) {
      throw new IllegalStateException("The route has no {" + name + "}");
    }
    return decode(raw);
  }

  private String decode(String segment) {
    return UrlNames.decode(segment, header("X-Client-Version"));
  }

  public @Nullable String query(String name) {
    if (query == null) {
      query = fields(requireNonNullElse(request.getHttpURI().getQuery(), ""), "query");
    }
    return query.getValue(name);
  }

  public @Nullable String header(String name) {
    return request.getHeaders().get(name);
  }

  /** The items of a comma-separated header, from all of its lines. None of ours holds a comma. */
  public List<String> headerItems(String name) {
    return headerItems(request, name);
  }

  static List<String> headerItems(Request request, String name) {
    if (!request.getHeaders().contains(name)) {
      return List.of();
    }
    return request.getHeaders().getValuesList(name).stream()
        .flatMap(line -> Arrays.stream(line.split(",")))
        .map(String::strip)
        .toList();
  }

  public boolean acceptsGzip() {
    return headerItems("Accept-Encoding").stream().anyMatch(GZIP);
  }

  /**
   * Goes on once the body has arrived, holding no thread until then. Only the handler of a public
   * route needs this, as it may turn a caller away first. Other handlers start with the body read.
   */
  public void awaitBody(Route.Handler then) {
    awaitBody(RequestLimits.BODY_BYTES, then);
  }

  /** Like {@link #awaitBody}, with the smaller limit of a form. */
  public void awaitForm(Route.Handler then) {
    awaitBody(RequestLimits.FORM_BYTES, then);
  }

  private void awaitBody(int limit, Route.Handler then) {
    body = bodies.read(request, limit);
    pending = new Pending(body, then);
  }

  /** Throws {@link HttpException} if the body was too large, too late or malformed. */
  public byte[] body() {
    return Futures.join(requireNonNull(body, "The body was not awaited"));
  }

  /** The JSON body. One of Iceberg's request types is also validated. */
  public <T> T body(Class<T> type) {
    T value = Json.read(body(), type);
    if (value instanceof RESTRequest typed) {
      typed.validate();
    }
    return value;
  }

  public Fields form() {
    return fields(new String(body(), UTF_8), "form");
  }

  /** Sets the reply's status, which is otherwise 200. */
  public Call status(int status) {
    response.setStatus(status);
    return this;
  }

  public Call replyHeader(String name, String value) {
    response.getHeaders().put(name, value);
    return this;
  }

  /** Replies with one of Iceberg's response types, a map, or a record with kebab-case keys. */
  public void json(Object value) {
    reply(Json.MEDIA_TYPE, Json.write(value));
  }

  /** Replies with bytes, which are gzipped if that is accepted and worthwhile. */
  public void reply(String contentType, byte[] bytes) {
    byte[] sent = bytes;
    if (bytes.length > WORTH_COMPRESSING && acceptsGzip()) {
      replyHeader("Content-Encoding", "gzip").replyHeader("Vary", "Accept-Encoding");
      sent = gzip(bytes);
    }
    replyVerbatim(contentType, List.of(ByteBuffer.wrap(sent)));
  }

  public void noContent() {
    status(204);
  }

  /** Replies with wrapped arrays, which are neither copied nor compressed. */
  public void replyVerbatim(String contentType, List<ByteBuffer> parts) {
    replyHeader("Content-Type", contentType);
    replyBody = parts;
  }

  /**
   * Goes on with the future's value, holding no thread until it is there. If the future fails, its
   * exception is the handler's. This must be the handler's last step.
   */
  public <T> void await(CompletableFuture<T> future, Continuation<T> then) throws IOException {
    if (future.isDone()) {
      then.accept(future.join());
    } else {
      pending = new Pending(future, call -> then.accept(future.join()));
    }
  }

  @Nullable Pending takePending() {
    Pending taken = pending;
    pending = null;
    return taken;
  }

  List<ByteBuffer> replyBody() {
    return replyBody;
  }

  private static byte[] gzip(byte[] bytes) {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(compressed, 8192)) {
      gzip.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return compressed.toByteArray();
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
