package io.deltaberg.conformance.http;

import static io.restassured.config.DecoderConfig.decoderConfig;
import static io.restassured.config.RestAssuredConfig.config;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.anEmptyMap;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.notNullValue;
import static org.hamcrest.Matchers.nullValue;

import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Servers.class)
class ReadIT {
  private static final String ORDERS = "/v1/namespaces/sales/tables/orders";

  private final Client client;
  private final Lake lake;
  private final Lake spare;

  ReadIT(Servers.Open server) {
    client = server.client;
    lake = server.lake;
    spare = server.spare;
  }

  @Test
  void configGivesAPrefixOnlyForANamedWarehouse() {
    client.get("/v1/config").then().body("overrides", anEmptyMap(), "defaults", anEmptyMap());
    client.get("/v1/config?warehouse=spare").then().body("overrides.prefix", equalTo("spare"));
    client.get("/v1/config?warehouse=nope").then().statusCode(404);
    client.get("/v1/spare/namespaces").then().body("namespaces", contains(List.of("other")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1/namespaces", "/v1/lake/namespaces"})
  void foldersAreNamespacesToAnyDepth(String base) {
    client.get(base).then().body("namespaces", hasItems(List.of("default"), List.of("sales")));
    client.get(base + "?parent=sales").then().body("namespaces", contains(List.of("sales", "eu")));
    client.get(base + "?parent=sales%1Feu").then().body("namespaces", empty());
    client.get(base + "/sales%1Feu").then().body("namespace", contains("sales", "eu"));
    client.get(base + "/sales%1feu/tables").then().body("identifiers.name", contains("returns"));
    client.get(base + "/default/tables").then().body("identifiers.name", contains("top"));
    client.get(base + "/sales/views").then().body("identifiers", empty());
    client.request().head(base + "/sales").then().statusCode(204);
    client.request().head(base + "/nope").then().statusCode(404);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          ?parent=nope,                     NoSuchNamespaceException, Namespace does not exist: nope
          /nope,                            NoSuchNamespaceException, Namespace does not exist: nope
          /nope/tables,                     NoSuchNamespaceException, Namespace does not exist: nope
          /nope/views,                      NoSuchNamespaceException, Namespace does not exist: nope
          /sales/tables/nope,               NoSuchTableException, Table does not exist: sales.nope
          /sales/tables/nope/credentials,   NoSuchTableException, Table does not exist: sales.nope
          /sales%1Forders/tables/snapshots, NoSuchTableException, Table does not exist: sales.orders.snapshots
          /sales/views/orders,              NoSuchViewException,  View does not exist: sales.orders
          """)
  void missingNamesGetTheTypeThatClientsDispatchOn(String path, String type, String message) {
    client
        .get("/v1/namespaces" + path)
        .then()
        .statusCode(404)
        .body("error", equalTo(Map.of("type", type, "message", message, "code", 404)));
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      textBlock =
          """
          two words,  two%20words
          a+b,        a%2Bb
          100%,       100%25
          %41,        %2541
          a.b,        a.b
          a;b=c,      a%3Bb%3Dc
          a?b#c,      a%3Fb%23c
          "$*'{x}",   %24*%27%7Bx%7D
          übung表,    %C3%BCbung%E8%A1%A8
          namespaces, namespaces
          tables,     tables
          """)
  void namesMayHoldAnyOrdinaryCharacter(String name, String encoded) {
    lake.tables(name + "/" + name);
    String tables = "/v1/namespaces/" + encoded + "/tables";

    client.get("/v1/namespaces/" + encoded).then().body("namespace", contains(name));
    client.get("/v1/namespaces?parent=" + encoded).then().statusCode(200);
    client.get(tables).then().body("identifiers.name", contains(name));
    client.get(tables + "/" + encoded).then().statusCode(200);
  }

  @ParameterizedTest
  @CsvSource({
    "curl,                                   x+y,   x+y",
    "PyIceberg 0.11.1,                       x%2By, x+y",
    "PyIceberg 0.11.1,                       x%20y, x y",
    "Apache Iceberg 1.10.0 (commit 2114bf6), x+y,   x y",
    "Apache Iceberg 1.10.0 (commit 2114bf6), x%2By, x+y",
    "Apache Iceberg 1.12.0 (commit 0000000), x%20y, x y"
  })
  void aPlusAndASpaceNameDifferentTables(String clientVersion, String encoded, String name) {
    if (!Files.exists(lake.root().resolve("plus"))) {
      lake.tables("plus/x+y", "plus/x y");
    }

    String location =
        client
            .request()
            .header("X-Client-Version", clientVersion)
            .get("/v1/namespaces/plus/tables/" + encoded)
            .path("metadata.location");

    assertThat(location).endsWith("/plus/" + name);
  }

  @Test
  void pagesOnlyWhenAskedTo() {
    lake.tables("paged/a", "paged/b", "paged/c");
    String url = "/v1/namespaces/paged/tables?pageSize=2";

    client.get(url).then().body("identifiers", hasSize(3), "next-page-token", nullValue());
    Response first = client.get(url + "&pageToken=");
    first.then().body("identifiers.name", contains("a", "b"));
    client
        .get(url + "&pageToken=" + first.path("next-page-token"))
        .then()
        .body("identifiers.name", contains("c"), "next-page-token", nullValue());
  }

  @Test
  void theMetadataLocationIsARealFile() {
    JsonPath reply = client.get(ORDERS).jsonPath();
    Path file = Path.of(reply.getString("metadata-location").replaceFirst("^file:/*", "/"));

    assertThat(JsonPath.from(file.toFile()).getMap("$")).isEqualTo(reply.getMap("metadata"));
  }

  @Test
  void checkingThatATableExistsTranslatesNothing() {
    lake.tables("lazy/t");

    client.request().head("/v1/namespaces/lazy/tables/t").then().statusCode(204);
    client.request().head("/v1/namespaces/lazy/tables/u").then().statusCode(404);
    assertThat(lake.root().resolve("lazy/t/_deltaberg")).doesNotExist();
  }

  @Test
  void anEtagHoldsUntilTheNextCommit() {
    lake.tables("live/t");
    String url = "/v1/namespaces/live/tables/t";
    String etag = client.get(url).header("ETag");

    for (String sent : List.of(etag, "W/" + etag, "\"other\", " + etag)) {
      client
          .request()
          .header("If-None-Match", sent)
          .get(url)
          .then()
          .statusCode(304)
          .header("ETag", etag);
    }
    lake.emptyCommit("live/t", 1);
    client
        .request()
        .header("If-None-Match", etag)
        .get(url)
        .then()
        .statusCode(200)
        .header("ETag", not(etag))
        .body("metadata.current-snapshot-id", equalTo(1));
  }

  @Test
  void refsLeavesOutTheSnapshotsThatNothingNames() {
    lake.tables("history/t").emptyCommit("history/t", 1).emptyCommit("history/t", 2);
    String url = "/v1/namespaces/history/tables/t?snapshots=";
    Response all = client.get(url + "all");

    all.then().body("metadata.snapshots.snapshot-id", hasItems(1, 2));
    client
        .request()
        .header("If-None-Match", all.header("ETag"))
        .get(url + "refs")
        .then()
        .statusCode(200)
        .body("metadata.snapshots.snapshot-id", allOf(hasItems(2), not(hasItems(1))));
  }

  @Test
  void gzipsOnlyIfThatIsAccepted() {
    Response gzipped = client.get(ORDERS);
    gzipped.then().header("Content-Encoding", "gzip");

    for (String accepted : List.of("identity", "gzip;q=0, br")) {
      client
          .request()
          .config(config().decoderConfig(decoderConfig().noContentDecoders()))
          .header("Accept-Encoding", accepted)
          .get(ORDERS)
          .then()
          .header("Content-Encoding", nullValue())
          .body(equalTo(gzipped.asString()));
    }
  }

  @Test
  void aLakeThatDoesNotVendStillServesClientsThatAlwaysAsk() {
    client
        .request()
        .header("X-Iceberg-Access-Delegation", "vended-credentials,remote-signing")
        .get(ORDERS)
        .then()
        .statusCode(200)
        .body("config", anEmptyMap());
    client.get(ORDERS + "/credentials").then().body("storage-credentials", empty());
  }

  @Test
  void acceptsAMetricsReport() {
    client.request().body("{}").post(ORDERS + "/metrics").then().statusCode(204);
  }

  @Test
  void everyWriteIsForbiddenBecauseTheTablesAreDeltas() {
    List<OpenApi.Operation> writes =
        OpenApi.operations().stream().filter(OpenApi.Operation::isWrite).toList();

    assertThat(writes).hasSize(14);
    for (OpenApi.Operation write : writes) {
      for (String prefix : List.of("", "lake")) {
        client
            .request()
            .body("{}")
            .request(write.method(), write.url(prefix, "sales", "orders"))
            .then()
            .statusCode(403)
            .body("error.message", containsString("Delta's"));
      }
    }
  }

  @Test
  void aRefusalNamesTableAndCauseAndSparesTheRest() {
    lake.tableNeeding("future/t", "teleportation");

    client
        .get("/v1/namespaces/future/tables/t")
        .then()
        .statusCode(400)
        .body("error.type", equalTo("TableRefusedException"))
        .body("error.message", allOf(containsString("future.t"), containsString("teleportation")));
    client.get("/v1/namespaces/future/tables/t/credentials").then().statusCode(400);
    client.get(ORDERS).then().statusCode(200);
  }

  @Test
  void aLakeThatHasGoneAwayIsUnavailableRatherThanEmpty() throws IOException {
    Path away = Files.move(spare.root(), spare.root().resolveSibling("unmounted"));
    try {
      for (String path : List.of("", "/other", "/other/tables", "/other/tables/t")) {
        client
            .get("/v1/spare/namespaces" + path)
            .then()
            .statusCode(503)
            .header("Retry-After", notNullValue());
      }
      client.get("/health/ready").then().statusCode(200);
    } finally {
      Files.move(away, spare.root());
    }
    client.get("/v1/spare/namespaces/other/tables/t").then().statusCode(200);
  }
}
