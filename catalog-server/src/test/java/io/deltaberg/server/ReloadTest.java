package io.deltaberg.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.demo.SampleLake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reloads of a running server. The test asks for each, so no timer has a part in it. */
class ReloadTest {
  private static final String ADMIN = "admin-token-0123456789abcdef0123456789";
  private static final String ANALYST = "analyst-token-0123456789abcdef01234567";
  private static final String ORDERS = "/v1/lake/namespaces/sales/tables/orders";
  private static final String CUSTOMERS = "/v1/lake/namespaces/sales/tables/customers";

  /** Clients of object stores have threads of their own. Nothing asks these stores anything. */
  private static final String MORE_WAREHOUSES =
      """
      spare: {location: '${HOME}/spare', refresh: {poll: 1h}}
        s3: {location: 's3://b', vending: {}, storage: {endpoint: 'http://127.0.0.1:1', region: r, access-key-id: a, secret-access-key: b}}
        azure: {location: 'abfss://c@a.dfs.core.windows.net', storage: {endpoint: 'http://127.0.0.1:1/a', account-key: a2V5}}\
      """;

  private static final Duration HANG = Duration.ofMinutes(2);

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  @TempDir private Path folder;
  private Server server;

  @BeforeEach
  void start() throws IOException {
    SampleLake.write(folder.resolve("lake"));
    Files.createDirectory(folder.resolve("spare"));
    server = Server.start(read(settings("", "", "lake")));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private static String settings(String lakeKeys, String otherWarehouse, String analystReads) {
    return """
        warehouses:
          lake: {location: '${HOME}/lake', %s}
          %s
        port: 0
        auth:
          clients: {admin: {tokens: [%s]}, analyst: {tokens: [%s]}}
          grants: [{to: admin, admin: '*'}, {to: analyst, read: [%s]}]
        """
        .formatted(lakeKeys, otherWarehouse, ADMIN, ANALYST, analystReads);
  }

  private Settings read(String yaml) {
    try {
      Path file = Files.writeString(folder.resolve("settings.yaml"), yaml);
      return SettingsFile.read(file, Map.of("HOME", folder.toString()), Overrides.NONE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean reload(String yaml) {
    return server.reloader().reload(() -> read(yaml));
  }

  private HttpResponse<String> get(Server from, String token, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(from.uri() + path))
            .header("Authorization", "Bearer " + token)
            .build();
    return client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }

  private JsonNode json(String path) throws IOException {
    HttpResponse<String> reply = get(server, ADMIN, path);
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return new ObjectMapper().readTree(reply.body());
  }

  private List<String> columns(String table) throws IOException {
    JsonNode metadata = json(table).get("metadata");
    for (JsonNode schema : metadata.get("schemas")) {
      if (schema.get("schema-id").equals(metadata.get("current-schema-id"))) {
        return schema.findValuesAsText("name");
      }
    }
    throw new AssertionError("No current schema");
  }

  private List<String> metrics(String prefix) {
    return get(server, ADMIN, "/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(prefix))
        .toList();
  }

  /** Without the series of routes and statuses, which appear as they are first used. */
  private List<String> series() {
    return metrics("deltaberg_").stream()
        .filter(line -> !line.startsWith("deltaberg_http_requests_seconds"))
        .map(line -> line.substring(0, line.lastIndexOf(' ')))
        .toList();
  }

  /** Jobs, helpers and requests run in pools whose idle threads end by themselves. */
  private static Set<Thread> lastingThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(
            thread ->
                !thread
                    .getName()
                    .matches(
                        "(job|helper|http|HttpClient|ForkJoinPool|Thread|Scheduler|Connector-Scheduler|CompletableFuture).*"))
        .collect(Collectors.toSet());
  }

  private static void eventually(BooleanSupplier condition) {
    Instant limit = Instant.now().plus(HANG);
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).isBefore(limit);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
    }
  }

  @Test
  void twentyReloadsUnderLoadLoseNoRequestLeakNothingAndKeepNoRemovedGrant() throws Exception {
    JsonNode published = json(ORDERS).get("metadata-location");
    json(CUSTOMERS);
    List<String> seriesBefore = series();
    List<String> translations = metrics("deltaberg_loads_total{outcome=\"translated\"");
    Set<Thread> threadsBefore = lastingThreads();
    AtomicBoolean running = new AtomicBoolean(true);
    AtomicInteger loads = new AtomicInteger();
    List<CompletableFuture<Void>> readers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      readers.add(
          CompletableFuture.runAsync(
              () -> {
                while (running.get()) {
                  HttpResponse<String> reply = get(server, ANALYST, ORDERS);
                  assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
                  loads.incrementAndGet();
                }
              },
              task -> new Thread(task).start()));
    }

    try {
      for (int round = 1; round <= 20; round++) {
        boolean granted = round % 2 == 1;
        // Each round opens the lake anew, and adds or removes three warehouses.
        assertThat(
                reload(
                    settings(
                        "tables: {web.clicks: {history: {keep: %d}}}".formatted(round),
                        granted ? MORE_WAREHOUSES : "",
                        granted ? "lake" : "lake.sales.orders")))
            .isTrue();
        assertThat(get(server, ANALYST, CUSTOMERS).statusCode()).isEqualTo(granted ? 200 : 404);
        assertThat(get(server, ADMIN, "/v1/spare/namespaces").statusCode())
            .isEqualTo(granted ? 200 : 404);
        server.generations().closeReplaced();
        int enough = loads.get() + 8;
        eventually(
            () -> loads.get() >= enough || readers.stream().anyMatch(CompletableFuture::isDone));
      }
    } finally {
      running.set(false);
    }
    readers.forEach(CompletableFuture::join);
    eventually(server.generations()::closeReplaced);

    assertThat(series()).containsExactlyInAnyOrderElementsOf(seriesBefore);
    // Libraries start a few threads once. A leak would leave one or more from each of ten openings.
    eventually(() -> Sets.difference(lastingThreads(), threadsBefore).size() < 10);
    assertThat(json(ORDERS).get("metadata-location")).isEqualTo(published);
    assertThat(metrics("deltaberg_loads_total{outcome=\"translated\"")).isEqualTo(translations);
    assertThat(metrics("deltaberg_tables{state=\"current\""))
        .singleElement()
        .asString()
        .endsWith(" 2.0");
    assertThat(metrics("deltaberg_cache_tables ")).containsExactly("deltaberg_cache_tables 2.0");
  }

  @Test
  void anExcludedColumnIsGoneFromTheNextLoadWhateverAnotherReplicaPublishes() throws Exception {
    try (Server stale = Server.start(read(settings("max-staleness: 1h", "", "lake")))) {
      reload(settings("max-staleness: 1h", "", "lake"));
      assertThat(columns(ORDERS)).contains("amount");

      reload(
          settings(
              "max-staleness: 1h, namespaces: {sales: {exclude-columns: amount}}", "", "lake"));
      assertThat(columns(ORDERS)).contains("order_id").doesNotContain("amount");

      // The other replica finds metadata of other settings, and publishes its own over it.
      assertThat(get(stale, ADMIN, ORDERS).body()).contains("\"amount\"");
      server
          .generations()
          .current()
          .catalog()
          .defaultWarehouse()
          .refresh(TableIdentifier.of("sales", "orders"))
          .join();
      assertThat(columns(ORDERS)).doesNotContain("amount");
      assertThat(
              json("/admin/v1/warehouses/lake/namespaces/sales/tables/orders")
                  .at("/settings/exclude-columns"))
          .hasToString("[\"amount\"]");
    }
  }

  @Test
  void aFileWithAnErrorChangesNothingAndSaysWhy() throws Exception {
    List<String> seriesBefore = series();
    String withoutGrant = settings("", "", "");
    Map<String, String> errors =
        Map.of(
            withoutGrant + "tables: {}",
            "line 8: unknown key 'tables'; it belongs under warehouses.NAME",
            withoutGrant.substring(0, withoutGrant.indexOf("auth:")),
            "only a restart can turn it off",
            settings("", "spare: {location: '${HOME}/absent'}", ""),
            "no such folder",
            settings("copy: when-needed", "spare: {location: '${HOME}/spare', vending: true}", ""),
            "vend");

    for (Map.Entry<String, String> error : errors.entrySet()) {
      assertThat(reload(error.getKey())).as(error.getValue()).isFalse();
      assertThat(json("/admin/v1/warehouses").at("/settings/error").asText())
          .containsIgnoringCase(error.getValue());
      assertThat(get(server, ANALYST, ORDERS).statusCode()).isEqualTo(200);
    }
    assertThat(metrics("deltaberg_settings_error "))
        .containsExactly("deltaberg_settings_error 1.0");
    assertThat(series()).noneMatch(name -> name.contains("spare")).containsAll(seriesBefore);
    assertThat(get(server, ANALYST, "/admin/v1/warehouses").body()).contains("\"settings\":null");

    assertThat(reload(withoutGrant + "cache-size: 10MB")).isTrue();
    assertThat(get(server, ANALYST, ORDERS).statusCode()).isEqualTo(404);
    assertThat(metrics("deltaberg_settings_error "))
        .containsExactly("deltaberg_settings_error 0.0");
    assertThat(json("/admin/v1/warehouses").at("/settings/needs-restart"))
        .hasToString("[\"cache-size\"]");
  }

  @Test
  void warnsOfNamesThatMatchNothingAndShowsWhatAClientMayRead() throws Exception {
    reload(
        settings(
            "namespaces: {sales: {}, wbe: {}}, tables: {sales.orders: {}, sales.order: {}}",
            "",
            "lake.sale, lake.web, lake.sales.orders, sales"));

    eventually(() -> !server.reloader().status().warnings().isEmpty());
    assertThat(server.reloader().status().warnings())
        .containsExactly(
            "The read grant to analyst on sales matches nothing: it must begin with a warehouse's name (lake)",
            "The read grant to analyst on lake.sale matches no namespace or table",
            "The key wbe on line 2 of the settings matches no namespace of lake",
            "The key sales.order on line 2 of the settings matches no table of lake");
    String access = "/admin/v1/warehouses/lake/grantees?name=analyst";
    assertThat(json(access).get("grantees").findValuesAsText("on"))
        .containsExactly("lake.sale", "lake.web", "lake.sales.orders");
    assertThat(json(access).get("tables").findValuesAsText("name"))
        .containsExactly("orders", "clicks");
    assertThat(get(server, ANALYST, access).statusCode()).isEqualTo(403);
  }

  @Test
  void nativeTablesOutliveAReloadOfTheirWarehouse() throws Exception {
    server.close();
    server = Server.start(read(settings("", "", "lake") + "writable: true"));
    HttpRequest create =
        HttpRequest.newBuilder(URI.create(server.uri() + "/v1/lake/namespaces"))
            .header("Authorization", "Bearer " + ADMIN)
            .POST(HttpRequest.BodyPublishers.ofString("{\"namespace\":[\"results\"]}"))
            .build();
    assertThat(client.send(create, HttpResponse.BodyHandlers.ofString()).statusCode())
        .isEqualTo(200);

    assertThat(
            reload(
                settings("exclude: web", "spare: {location: '${HOME}/spare'}", "lake")
                    + "writable: true"))
        .isTrue();
    eventually(server.generations()::closeReplaced);

    assertThat(json("/v1/lake/namespaces").get("namespaces"))
        .hasToString("[[\"results\"],[\"sales\"]]");
    assertThat(json("/v1/spare/namespaces").get("namespaces")).isEmpty();
  }
}
