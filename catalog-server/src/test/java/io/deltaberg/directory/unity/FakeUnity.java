package io.deltaberg.directory.unity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;

/**
 * Unity Catalog's API on loopback, with one catalog, {@code main}. It does what the real server
 * cannot be made to: Databricks' fields, short and empty pages, and faults.
 */
public final class FakeUnity implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String BASE = "/api/2.1/unity-catalog";

  /** The path is decoded, and has lost the API's prefix. */
  public record Request(
      String path, Map<String, String> query, Map<String, String> headers, String body) {}

  /** Single quotes in the body become double ones. */
  public record Reply(int status, String body, Map<String, String> headers) {
    public static Reply of(int status, String body) {
      return new Reply(status, body.replace('\'', '"'), Map.of());
    }
  }

  /** A table's record, and the commits that the catalog has ratified for it. */
  public static final class Table {
    public final ObjectNode record = JSON.createObjectNode();
    public final NavigableMap<Long, Map.Entry<String, Long>> staged = new TreeMap<>();
    public volatile long latest;

    public String id() {
      return record.get("table_id").asText();
    }

    public Table manage() {
      record.put("table_type", "MANAGED");
      record.withObjectProperty("properties").put("delta.feature.catalogManaged", "supported");
      return this;
    }

    /** Sets fields of the record, given as JSON with single quotes. */
    public Table with(String fields) {
      record.setAll((ObjectNode) parse(("{" + fields + "}").replace('\'', '"')));
      return this;
    }
  }

  private final HttpServer server;
  private final Set<String> schemas = new TreeSet<>();
  private final Map<String, Table> tables = new TreeMap<>();
  private final List<Request> requests = new ArrayList<>();
  private Function<Request, Reply> override = request -> null;

  public FakeUnity() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.start();
  }

  public String uri() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Registers an external Delta table under {@code schema.table}. */
  public synchronized Table add(String name, String location) {
    Table table = new Table();
    table
        .record
        .put("table_id", UUID.randomUUID().toString())
        .put("table_type", "EXTERNAL")
        .put("data_source_format", "DELTA")
        .put("storage_location", location);
    return name(name, table);
  }

  private Table name(String name, Table table) {
    String[] parts = name.split("\\.");
    table.record.put("schema_name", parts[0]).put("name", parts[1]);
    schemas.add(parts[0]);
    tables.put(name, table);
    return table;
  }

  public synchronized void rename(String from, String to) {
    name(to, tables.remove(from));
  }

  public synchronized void drop(String name) {
    tables.remove(name);
  }

  /** Answers in place of the catalog, wherever the function gives no null. */
  public synchronized void override(Function<Request, Reply> replies) {
    override = replies;
  }

  public List<Request> requestsDuring(Runnable work) {
    int before = requests().size();
    work.run();
    List<Request> after = requests();
    return after.subList(before, after.size());
  }

  public synchronized List<Request> requests() {
    return List.copyOf(requests);
  }

  private synchronized void handle(HttpExchange exchange) throws IOException {
    Map<String, String> query = new HashMap<>();
    String rawQuery = exchange.getRequestURI().getRawQuery();
    for (String pair : rawQuery == null ? new String[0] : rawQuery.split("&")) {
      String[] parts = pair.split("=", 2);
      query.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
    }
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    exchange.getRequestHeaders().forEach((name, values) -> headers.put(name, values.get(0)));
    Request request =
        new Request(
            exchange.getRequestURI().getPath().replace(BASE, ""),
            query,
            headers,
            new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    requests.add(request);
    Reply reply = override.apply(request);
    reply = reply == null ? answer(request) : reply;
    reply.headers().forEach(exchange.getResponseHeaders()::set);
    // On a connection that stays open, this server's small replies each wait 40 ms for an ACK.
    exchange.getResponseHeaders().set("Connection", "close");
    try (exchange) {
      exchange.sendResponseHeaders(reply.status(), 0);
      exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
    }
  }

  private Reply answer(Request request) {
    String path = request.path();
    String schema = request.query().get("schema_name");
    if (path.startsWith("/tables/main.")) {
      Table table = tables.get(path.substring("/tables/main.".length()));
      return table == null ? missing("TABLE_NOT_FOUND") : ok(table.record);
    }
    if (path.startsWith("/delta/v1/catalogs/main/schemas/")) {
      String[] parts = path.split("/");
      return load(tables.get(parts[6] + "." + parts[8]));
    }
    return switch (path) {
      case "/catalogs/main" -> Reply.of(200, "{'name': 'main'}");
      case "/schemas" ->
          page(
              request,
              "schemas",
              schemas.stream().map(name -> JSON.createObjectNode().put("name", name)).toList());
      case "/tables" ->
          schemas.contains(schema)
              ? page(
                  request,
                  "tables",
                  tables.values().stream()
                      .map(table -> table.record)
                      .filter(record -> record.get("schema_name").asText().equals(schema))
                      .toList())
              : missing("SCHEMA_NOT_FOUND");
      case "/temporary-table-credentials" -> Reply.of(200, "{'expiration_time': null}");
      case "/delta/v1/config" -> Reply.of(200, "{'protocol-version': '1.0'}");
      case "/delta/preview/commits" -> preview(parse(request.body()));
      default -> Reply.of(404, "Status: 404");
    };
  }

  /** One item a page, in reverse order, with an empty page before and after each. */
  private static Reply page(Request request, String field, List<ObjectNode> items) {
    int page = Integer.parseInt(request.query().getOrDefault("page_token", "&+0").substring(2));
    ObjectNode reply = JSON.createObjectNode();
    if (page % 2 == 1 && page / 2 < items.size()) {
      reply.putArray(field).add(items.get(items.size() - 1 - page / 2));
    }
    if (page < 2 * items.size()) {
      reply.put("next_page_token", "&+" + (page + 1));
    }
    return ok(reply);
  }

  private static Reply load(Table table) {
    if (table == null) {
      return Reply.of(404, "{'error': {'type': 'NoSuchTableException', 'code': 404}}");
    }
    ObjectNode reply = JSON.createObjectNode().put("latest-table-version", table.latest);
    reply
        .putObject("metadata")
        .put("table-uuid", table.id())
        .put("table-type", table.record.get("table_type").asText())
        .set("properties", table.record.get("properties"));
    ArrayNode commits = reply.putArray("commits");
    table
        .staged
        .descendingMap()
        .forEach(
            (version, file) ->
                commits
                    .addObject()
                    .put("version", version)
                    .put("file-name", file.getKey())
                    .put("file-size", file.getValue()));
    return ok(reply);
  }

  /** One commit a page. */
  private Reply preview(JsonNode request) {
    Table table =
        tables.values().stream()
            .filter(each -> each.id().equals(request.get("table_id").asText()))
            .findAny()
            .orElseThrow();
    ObjectNode reply = JSON.createObjectNode().put("latest_table_version", table.latest);
    var commit = table.staged.ceilingEntry(request.get("start_version").asLong());
    if (commit != null) {
      reply
          .putArray("commits")
          .addObject()
          .put("version", commit.getKey())
          .put("file_name", commit.getValue().getKey())
          .put("file_size", commit.getValue().getValue());
    }
    return ok(reply);
  }

  private static Reply ok(JsonNode body) {
    return new Reply(200, body.toString(), Map.of());
  }

  private static Reply missing(String code) {
    return Reply.of(404, "{'error_code': '%s'}".formatted(code));
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
