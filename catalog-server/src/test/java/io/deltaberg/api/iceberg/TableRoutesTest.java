package io.deltaberg.api.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendedCredential;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.catalog.PatientWarehouses;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.catalog.WatchedStorage;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.http.Json;
import io.deltaberg.http.RestServer;
import io.deltaberg.http.RouteTable;
import io.deltaberg.http.Routing;
import io.deltaberg.http.ServerCapacity;
import io.deltaberg.storage.local.LocalStorage;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.rest.responses.LoadCredentialsResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Loads in the cases that need a hand on the store or on the vendor. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TableRoutesTest {
  private static final String WARM = "/v1/namespaces/sales/tables/warm%20one";
  private static final String[] VEND = {Delegation.HEADER, "remote-signing, vended-credentials"};
  private static final int MORE_THAN_THREADS = 300;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final CountDownLatch slowTableMayBePublished = new CountDownLatch(1);
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private volatile Instant credentialExpiry = Instant.EPOCH;
  private volatile boolean cloudIsDown;
  private volatile boolean vendorHasBug;
  private Warehouses catalog;
  private RestServer server;

  @BeforeAll
  void start(@TempDir Path lake) throws IOException {
    SampleLake.orders(lake.resolve("sales/warm one"));
    SampleLake.orders(lake.resolve("sales/slow"));
    Files.createDirectories(lake.resolve("stray/_delta_log"));
    WarehouseSettings warehouse = WarehouseSettings.of("lake", lake.toString(), null);
    Settings settings =
        new Settings(
            List.of(warehouse), null, "127.0.0.1", 0, null, Settings.LogFormat.TEXT, 1 << 26, null);
    WatchedStorage disk =
        new WatchedStorage(new LocalStorage(new WarehouseLocations(warehouse).roots()));
    disk.beforeEachCall(
        call -> {
          if (call.matches("create .*/slow/.*")) {
            Uninterruptibles.awaitUninterruptibly(slowTableMayBePublished);
          }
        });
    catalog = PatientWarehouses.open(settings, disk, meters);
    CredentialVendor vendor = this::vend;
    RouteTable routes = new RouteTable();
    server =
        RestServer.start(
            settings,
            new Routing(
                routes,
                IcebergRoutes.addTo(
                    routes, null, catalog, NativeObjects.NONE, Map.of("lake", vendor))),
            meters,
            new ServerCapacity(4, Duration.ofHours(1), Duration.ofHours(1), 1 << 20, 1 << 20));
  }

  @AfterAll
  void stop() {
    slowTableMayBePublished.countDown();
    server.close();
    catalog.close();
  }

  @Test
  void loadsThatWaitForATranslationHoldUpNoOther() {
    assertThat(get(WARM).join().statusCode()).isEqualTo(200);
    List<CompletableFuture<HttpResponse<byte[]>>> slow =
        Stream.generate(() -> get("/v1/namespaces/sales/tables/slow"))
            .limit(MORE_THAN_THREADS)
            .toList();
    await()
        .atMost(Duration.ofMinutes(5))
        .until(
            () ->
                meters.get("deltaberg.http.requests.active").gauge().value() >= MORE_THAN_THREADS);

    assertThat(get(WARM).join().statusCode()).isEqualTo(200);
    assertThat(slow).noneMatch(CompletableFuture::isDone);
    slowTableMayBePublished.countDown();
    assertThat(slow).allMatch(load -> load.join().statusCode() == 200);
  }

  @Test
  void aCredentialGoesEverywhereThatClientsLookAndOnlyOnRequest() {
    LoadTableResponse load = Json.read(get(WARM, VEND).join().body(), LoadTableResponse.class);
    String refresh = load.config().get("refresh");

    assertThat(refresh).isEqualTo("v1/lake/namespaces/sales/tables/warm%20one/credentials");
    assertThat(load.config().get("folder")).endsWith("/sales/warm one/_deltaberg");
    assertThat(load.credentials())
        .singleElement()
        .matches(only -> only.config().equals(load.config()));
    assertThat(
            Json.read(get("/" + refresh).join().body(), LoadCredentialsResponse.class)
                .credentials())
        .isEqualTo(load.credentials());
    assertThat(Json.read(get(WARM).join().body(), LoadTableResponse.class).config()).isEmpty();
  }

  @Test
  void icebergJavaThatCannotRenewIsNotToldWhereTo() {
    HttpResponse<byte[]> old =
        get(WARM, VEND[0], VEND[1], "X-Client-Version", "Apache Iceberg 1.8.1 (commit 9ce0fcf)")
            .join();

    assertThat(Json.read(old.body(), LoadTableResponse.class).config()).containsOnlyKeys("folder");
    assertThat(old.headers().firstValue("ETag"))
        .isNotEqualTo(get(WARM, VEND).join().headers().firstValue("ETag"));
  }

  @Test
  void aFolderWithAStrayLogGetsNoCredential() {
    assertThat(get("/v1/namespaces/default/tables/stray/credentials").join().statusCode())
        .isIn(400, 404);
  }

  @Test
  void aGzippedReplyHoldsTheCredentialToo() throws IOException {
    byte[] gzipped = get(WARM, VEND[0], VEND[1], "Accept-Encoding", "gzip").join().body();

    assertThat(new GZIPInputStream(new ByteArrayInputStream(gzipped)))
        .hasBinaryContent(get(WARM, VEND).join().body());
  }

  @Test
  void aNewCredentialChangesTheEtag() {
    String etag = get(WARM, VEND).join().headers().firstValue("ETag").orElseThrow();
    String[] revalidation = {VEND[0], VEND[1], "If-None-Match", etag};
    assertThat(get(WARM, revalidation).join().statusCode()).isEqualTo(304);

    credentialExpiry = credentialExpiry.plusSeconds(3600);

    assertThat(get(WARM, revalidation).join().statusCode()).isEqualTo(200);
  }

  @Test
  void aFailureToVendIsWorthARetry() throws IOException {
    cloudIsDown = true;
    HttpResponse<byte[]> reply = get(WARM, VEND).join();
    cloudIsDown = false;

    JsonNode error = new ObjectMapper().readTree(reply.body()).get("error");
    assertThat(error.get("code").intValue()).isEqualTo(503);
    assertThat(reply.headers().firstValue("Retry-After")).isPresent();
  }

  @Test
  void aBugOfOursIsNotBlamedOnTheRequest() {
    vendorHasBug = true;
    HttpResponse<byte[]> reply = get(WARM, VEND).join();
    vendorHasBug = false;

    assertThat(reply.statusCode()).isEqualTo(500);
  }

  private VendedCredential vend(String location, String folder) {
    if (vendorHasBug) {
      throw new IllegalArgumentException("A bug");
    }
    if (cloudIsDown) {
      throw new VendingException("The cloud is down", null);
    }
    return new VendedCredential(location, Map.of("folder", folder), credentialExpiry, "refresh");
  }

  private CompletableFuture<HttpResponse<byte[]>> get(String path, String... headers) {
    HttpRequest.Builder request = HttpRequest.newBuilder(server.uri().resolve(path));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }
}
