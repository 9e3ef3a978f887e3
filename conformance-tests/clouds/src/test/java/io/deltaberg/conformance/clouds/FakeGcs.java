package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The part of Cloud Storage's JSON API that the server uses, for one bucket named {@code lake},
 * with Google's two token services. It records access boundaries but does not enforce them.
 */
final class FakeGcs implements AutoCloseable {
  static final String SERVER_TOKEN = "token-of-the-server";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern OBJECTS =
      Pattern.compile("(/upload|/download)?/storage/v1/b/([^/]+)/o(?:/([^/]+))?");
  private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");
  private static final Pattern CHUNK = Pattern.compile("bytes (?:(\\d+)-\\d+|\\*)/(\\d+|\\*)");

  private final NavigableMap<String, Blob> objects = new ConcurrentSkipListMap<>();
  private final Map<String, Upload> uploads = new ConcurrentHashMap<>();
  private final List<Map<String, String>> exchanges = new CopyOnWriteArrayList<>();
  private final AtomicLong generations = new AtomicLong();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private volatile boolean refuseExchanges;

  FakeGcs() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The forms of all token exchanges so far. */
  List<Map<String, String>> exchanges() {
    return exchanges;
  }

  void refuseExchanges(boolean refuse) {
    refuseExchanges = refuse;
  }

  private void handle(HttpExchange http) throws IOException {
    try (http) {
      byte[] body = http.getRequestBody().readAllBytes();
      String path = http.getRequestURI().getRawPath();
      Map<String, String> query = form(http.getRequestURI().getRawQuery());
      Matcher route = OBJECTS.matcher(path);
      boolean downscoped = header(http, "Authorization").startsWith("Bearer downscoped-");
      if (path.equals("/token")) {
        token(http, SERVER_TOKEN);
      } else if (path.equals("/v1/token") && refuseExchanges) {
        json(http, 400, JSON.createObjectNode().put("error", "invalid_request"));
      } else if (path.equals("/v1/token")) {
        exchanges.add(form(new String(body, UTF_8)));
        token(http, "downscoped-" + exchanges.size());
      } else if (!route.matches()) {
        error(http, 400, "Invalid path");
      } else if (downscoped && !http.getRequestMethod().equals("GET")) {
        error(http, 403, "The caller may only read.");
      } else if (!downscoped && !("Bearer " + SERVER_TOKEN).equals(header(http, "Authorization"))) {
        error(http, 401, "Invalid Credentials");
      } else if (!route.group(2).equals("lake")) {
        error(http, 404, "The specified bucket does not exist.");
      } else if ("/upload".equals(route.group(1))) {
        upload(http, query, body);
      } else if (route.group(3) == null) {
        list(http, query);
      } else {
        object(http, URLDecoder.decode(route.group(3).replace("+", "%2B"), UTF_8), query);
      }
    }
  }

  private void object(HttpExchange http, String name, Map<String, String> query)
      throws IOException {
    boolean delete = http.getRequestMethod().equals("DELETE");
    Blob blob = delete ? objects.remove(name) : objects.get(name);
    if (blob == null) {
      error(http, 404, "No such object: lake/" + name);
    } else if (delete) {
      reply(http, 204, new byte[0]);
    } else if ("media".equals(query.get("alt"))) {
      http.getResponseHeaders().set("x-goog-generation", Long.toString(blob.generation()));
      download(http, blob.bytes());
    } else {
      json(http, 200, describe(name, blob));
    }
  }

  private static void download(HttpExchange http, byte[] bytes) throws IOException {
    Matcher range = RANGE.matcher(header(http, "Range"));
    if (!range.matches()) {
      reply(http, 200, bytes);
      return;
    }
    long first = Long.parseLong(range.group(1));
    long last = range.group(2).isEmpty() ? bytes.length : Long.parseLong(range.group(2));
    if (first >= bytes.length) {
      error(http, 416, "The requested range cannot be satisfied.");
    } else {
      int end = (int) Math.min(last, bytes.length - 1) + 1;
      http.getResponseHeaders()
          .set("Content-Range", "bytes %d-%d/%d".formatted(first, end - 1, bytes.length));
      reply(http, 206, Arrays.copyOfRange(bytes, (int) first, end));
    }
  }

  private void list(HttpExchange http, Map<String, String> query) throws IOException {
    String prefix = query.getOrDefault("prefix", "");
    String start = query.getOrDefault("pageToken", query.getOrDefault("startOffset", prefix));
    int room = Math.min(1000, Integer.parseInt(query.getOrDefault("maxResults", "1000")));
    ObjectNode page = JSON.createObjectNode().put("kind", "storage#objects");
    String lastFolder = null;
    for (Map.Entry<String, Blob> object : objects.tailMap(start).entrySet()) {
      String name = object.getKey();
      if (!name.startsWith(prefix)) {
        break;
      }
      if (lastFolder != null && name.startsWith(lastFolder)) {
        continue;
      }
      if (room-- == 0) {
        page.put("nextPageToken", name);
        break;
      }
      int slash = query.containsKey("delimiter") ? name.indexOf('/', prefix.length()) : -1;
      if (slash < 0) {
        page.withArray("items").add(describe(name, object.getValue()));
      } else {
        lastFolder = name.substring(0, slash + 1);
        page.withArray("prefixes").add(lastFolder);
      }
    }
    json(http, 200, page);
  }

  private void upload(HttpExchange http, Map<String, String> query, byte[] body)
      throws IOException {
    if (query.containsKey("upload_id")) {
      addChunk(http, uploads.get(query.get("upload_id")), body);
    } else if (query.get("uploadType").equals("resumable")) {
      String id = UUID.randomUUID().toString();
      uploads.put(id, new Upload(query, new ByteArrayOutputStream()));
      String session =
          "http://%s%s&upload_id=%s".formatted(header(http, "Host"), http.getRequestURI(), id);
      http.getResponseHeaders().set("Location", session);
      reply(http, 200, new byte[0]);
    } else {
      commit(http, query, body);
    }
  }

  private void addChunk(HttpExchange http, Upload upload, byte[] chunk) throws IOException {
    Matcher range = CHUNK.matcher(header(http, "Content-Range"));
    ByteArrayOutputStream received = upload.received();
    if (!range.matches()
        || (range.group(1) != null && Integer.parseInt(range.group(1)) != received.size())
        || (range.group(2).equals("*") && chunk.length % (256 * 1024) != 0)) {
      error(http, 400, "Invalid chunk");
      return;
    }
    received.writeBytes(chunk);
    if (range.group(2).equals(Integer.toString(received.size()))) {
      commit(http, upload.query(), received.toByteArray());
      return;
    }
    if (received.size() > 0) {
      http.getResponseHeaders().set("Range", "bytes=0-" + (received.size() - 1));
    }
    reply(http, 308, new byte[0]);
  }

  private void commit(HttpExchange http, Map<String, String> query, byte[] bytes)
      throws IOException {
    String name = query.get("name");
    Blob blob = new Blob(bytes, generations.incrementAndGet(), Instant.now());
    if (!"0".equals(query.get("ifGenerationMatch"))) {
      objects.put(name, blob);
    } else if (objects.putIfAbsent(name, blob) != null) {
      error(http, 412, "At least one of the pre-conditions you specified did not hold.");
      return;
    }
    json(http, 200, describe(name, blob));
  }

  private static ObjectNode describe(String name, Blob blob) {
    return JSON.createObjectNode()
        .put("name", name)
        .put("size", Integer.toString(blob.bytes().length))
        .put("generation", Long.toString(blob.generation()))
        .put("updated", blob.updated().truncatedTo(ChronoUnit.MILLIS).toString());
  }

  private static void token(HttpExchange http, String token) throws IOException {
    json(
        http,
        200,
        JSON.createObjectNode()
            .put("access_token", token)
            .put("issued_token_type", "urn:ietf:params:oauth:token-type:access_token")
            .put("token_type", "Bearer")
            .put("expires_in", 3600));
  }

  private static void error(HttpExchange http, int status, String message) throws IOException {
    ObjectNode body = JSON.createObjectNode();
    body.putObject("error").put("code", status).put("message", message);
    json(http, status, body);
  }

  private static void json(HttpExchange http, int status, ObjectNode body) throws IOException {
    http.getResponseHeaders().set("Content-Type", "application/json; charset=UTF-8");
    reply(http, status, JSON.writeValueAsBytes(body));
  }

  private static void reply(HttpExchange http, int status, byte[] body) throws IOException {
    http.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    if (body.length > 0) {
      http.getResponseBody().write(body);
    }
  }

  private static String header(HttpExchange http, String name) {
    return http.getRequestHeaders().getOrDefault(name, List.of("")).get(0);
  }

  private static Map<String, String> form(String text) {
    Map<String, String> fields = new HashMap<>();
    for (String field : text == null ? new String[0] : text.split("&")) {
      String[] pair = field.split("=", 2);
      fields.put(pair[0], pair.length == 1 ? "" : URLDecoder.decode(pair[1], UTF_8));
    }
    return fields;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private record Blob(byte[] bytes, long generation, Instant updated) {}

  private record Upload(Map<String, String> query, ByteArrayOutputStream received) {}
}
