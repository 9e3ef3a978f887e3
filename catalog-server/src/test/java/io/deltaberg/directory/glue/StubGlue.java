package io.deltaberg.directory.glue;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/**
 * Glue's three reading calls, with what moto lacks: pages, empty ones among them, names in lower
 * case, and faults on request.
 */
public final class StubGlue implements AutoCloseable {
  /** A reply. {@code retryAfter} is null for none. */
  public record Reply(int status, String retryAfter, String body) {
    public static Reply error(String code) {
      return new Reply(400, null, "{\"__type\": \"%s\", \"Message\": \"No\"}".formatted(code));
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 50);
  private final Map<String, Map<String, ObjectNode>> databases = new ConcurrentSkipListMap<>();
  private volatile Function<JsonNode, Reply> fault = request -> null;

  public StubGlue() throws IOException {
    server.createContext("/", this::handle);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  /** A warehouse's keys for a Glue on loopback. */
  public static String keys(int port, String moreCatalogKeys) {
    return ("catalog: {type: glue, region: us-east-1, endpoint: 'http://127.0.0.1:%d', timeout: 5m, %s},"
            + " storage: {region: us-east-1, access-key-id: id, secret-access-key: secret}")
        .formatted(port, moreCatalogKeys);
  }

  /** Registers a Delta table as Athena does. The caller may change the record. */
  @CanIgnoreReturnValue
  public ObjectNode register(String dottedName, String location) {
    String[] name = dottedName.split("\\.", 2);
    ObjectNode table = JSON.createObjectNode().put("DatabaseName", name[0]).put("Name", name[1]);
    table.putObject("Parameters").put("table_type", "DELTA");
    table.putObject("StorageDescriptor").put("Location", location);
    databases
        .computeIfAbsent(name[0], database -> new ConcurrentSkipListMap<>())
        .put(name[1], table);
    return table;
  }

  public void drop(String dottedName) {
    String[] name = dottedName.split("\\.", 2);
    databases.get(name[0]).remove(name[1]);
  }

  /** The function answers in the stub's place, unless it gives null for a request. */
  public void setFault(Function<JsonNode, Reply> fault) {
    this.fault = fault;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      JsonNode request = JSON.readTree(exchange.getRequestBody().readAllBytes());
      Reply reply = fault.apply(request);
      if (reply == null) {
        reply = answer(request);
      }
      if (reply.retryAfter() != null) {
        exchange.getResponseHeaders().add("Retry-After", reply.retryAfter());
      }
      // On a connection that stays open, this server's small writes would each wait 40 ms.
      exchange.getResponseHeaders().add("Connection", "close");
      exchange.sendResponseHeaders(reply.status(), 0);
      exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
    }
  }

  private Reply answer(JsonNode request) {
    if (!request.has("DatabaseName")) {
      return page(
          request,
          "DatabaseList",
          databases.keySet().stream()
              .map(
                  name ->
                      JSON.createObjectNode().put("Name", name).put("Description", "About " + name))
              .toList());
    }
    Map<String, ObjectNode> tables =
        databases.get(request.get("DatabaseName").asText().toLowerCase(Locale.ROOT));
    if (tables != null && !request.has("Name")) {
      return page(request, "TableList", List.copyOf(tables.values()));
    }
    ObjectNode table =
        tables == null ? null : tables.get(request.get("Name").asText().toLowerCase(Locale.ROOT));
    return table == null
        ? Reply.error("EntityNotFoundException")
        : new Reply(200, null, JSON.createObjectNode().set("Table", table).toString());
  }

  /** Even pages are empty, and odd ones hold one item. */
  private static Reply page(JsonNode request, String key, List<ObjectNode> items) {
    int number = request.path("NextToken").asInt();
    ObjectNode page = JSON.createObjectNode();
    page.putArray(key).addAll(items.stream().skip(number / 2).limit(number % 2).toList());
    if (number / 2 < items.size()) {
      page.put("NextToken", Integer.toString(number + 1));
    }
    return new Reply(200, null, page.toString());
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
