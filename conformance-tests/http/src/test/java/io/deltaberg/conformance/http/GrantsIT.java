package io.deltaberg.conformance.http;

import static io.deltaberg.conformance.http.Servers.Secured.ADMIN;
import static io.deltaberg.conformance.http.Servers.Secured.NO_GRANTS;
import static io.deltaberg.conformance.http.Servers.Secured.ONE_TABLE;
import static io.deltaberg.conformance.http.Servers.Secured.SECRET_MARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.nullValue;

import io.deltaberg.conformance.http.OpenApi.Operation;
import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The walks here go by the OpenAPI file, which a unit test holds equal to the route table. */
@ExtendWith(Servers.class)
class GrantsIT {
  private final Client client;
  private final Path lake;

  GrantsIT(Servers.Secured server) {
    client = server.client;
    lake = server.lake.root();
  }

  static Stream<Operation> guarded() {
    return OpenApi.operations().stream().filter(operation -> !operation.isPublic());
  }

  static Stream<Operation> inAWarehouse() {
    return OpenApi.operations().stream().filter(Operation::namesWarehouse);
  }

  @Test
  void onlyTheseRoutesArePublic() {
    assertThat(OpenApi.operations().stream().filter(Operation::isPublic).map(Operation::toString))
        .containsExactlyInAnyOrder(
            "POST /v1/oauth/tokens",
            "GET /health/live",
            "GET /health/ready",
            "GET /openapi.yaml",
            "GET /",
            "GET /assets/{file}");
  }

  @ParameterizedTest
  @MethodSource("guarded")
  void everyOtherRouteNeedsAToken(Operation operation) {
    List<String> warehouses =
        operation.path().contains("{prefix}") ? List.of("lake", "") : List.of("lake");
    for (String warehouse : warehouses) {
      String url = operation.url(warehouse, "sales", "t1");
      client.request().request(operation.method(), url).then().statusCode(401);
      client.as("wrong").request(operation.method(), url).then().statusCode(401);
      if (operation.method().equals("GET")) {
        client.request().head(url).then().statusCode(401);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("inAWarehouse")
  void aHiddenNameIsAnsweredAsAMissingOneIs(Operation operation) {
    assertAlike(operation, NO_GRANTS, "lake", operation.url("lake", "sales", "t1"));
    assertAlike(operation, ONE_TABLE, "vault", operation.url("vault", "books", "ledger"));
    if (operation.path().contains("{namespace}")) {
      assertAlike(operation, ONE_TABLE, "hr", operation.url("lake", "hr", "pay"));
    }
    if (operation.path().matches(".*\\{(table|view)}.*")) {
      assertAlike(operation, ONE_TABLE, "t10", operation.url("lake", "sales", "t10"));
    }
  }

  @Test
  void aHiddenNameLooksAsAMissingOneDoesToAnAdmin() {
    for (String url :
        List.of(
            "/v1/config?warehouse=vault",
            "/v1/namespaces?parent=hr",
            "/v1/namespaces/hr/tables",
            "/v1/namespaces/sales/tables/t10")) {
      String hidden = "vault|hr|t10";
      assertThat(client.as(ONE_TABLE).get(url).asString().replaceAll(hidden, "nope"))
          .isEqualTo(client.as(ADMIN).get(url.replaceAll(hidden, "nope")).asString());
    }
  }

  @Test
  void listingsShowOnlyWhatTheCallerMayRead() {
    client
        .as(ONE_TABLE)
        .get("/v1/namespaces")
        .then()
        .body("namespaces", contains(List.of("sales")));
    client.as(ONE_TABLE).get("/v1/namespaces?parent=sales").then().body("namespaces", empty());
    client
        .as(ONE_TABLE)
        .get("/v1/namespaces/sales/tables?pageToken=&pageSize=1")
        .then()
        .body("identifiers.name", contains("t1"), "next-page-token", nullValue());
    client.as(ONE_TABLE).get("/admin/v1/warehouses").then().body("warehouses", contains("lake"));
    client
        .as(ONE_TABLE)
        .get("/admin/v1/warehouses/lake/tables")
        .then()
        .body("tables.name", contains("t1"));
  }

  @Test
  void aListingThatFailsNamesNoFile() throws IOException {
    Path away = Files.move(lake, lake.resolveSibling("unmounted"));
    try {
      for (String url :
          List.of("/v1/namespaces/sales/tables", "/admin/v1/warehouses/lake/tables")) {
        Response reply = client.as(ONE_TABLE).get(url);
        assertThat(reply.statusCode()).isEqualTo(503);
        assertThat(reply.asString()).contains(reply.header("X-Request-Id")).doesNotContain("file:");
      }
    } finally {
      Files.move(away, lake);
    }
  }

  @Test
  void aReaderMayReportMetricsButNotRefresh() {
    String table = "/lake/namespaces/sales/tables/t1";

    client.as(ONE_TABLE).body("{}").post("/v1" + table + "/metrics").then().statusCode(204);
    client.as(ONE_TABLE).post("/admin/v1/warehouses" + table + "/refresh").then().statusCode(403);
    client.as(ADMIN).post("/admin/v1/warehouses" + table + "/refresh").then().statusCode(200);
  }

  @Test
  void auditsEachLoadAndDenialOnOneLine() throws IOException {
    String tables = "/v1/namespaces/sales/tables/";
    client
        .as(ONE_TABLE)
        .header("X-Request-Id", "audited")
        .get(tables + "t1")
        .then()
        .statusCode(200);
    client.as(ONE_TABLE).header("X-Request-Id", "audited").get(tables + "t10");
    client.request().header("X-Request-Id", "audited").get(tables + "t1");

    await().atMost(Duration.ofMinutes(1)).until(() -> auditLines().size() >= 3);
    assertThat(auditLines())
        .containsExactly(
            "load one-table lake.sales.t1",
            "deny one-table lake.sales.t10",
            "deny anonymous GET /v1/{prefix}/namespaces/{namespace}/tables/{table}");
  }

  @Test
  void noReplyOrLogHoldsASecret() throws IOException {
    for (Operation operation : OpenApi.operations()) {
      Response reply =
          client.as(ADMIN).request(operation.method(), operation.url("lake", "sales", "t1"));
      assertThat(reply.headers() + reply.asString())
          .as("%s", operation)
          .doesNotContain(SECRET_MARK);
    }
    assertThat(client.server().output()).doesNotContain(SECRET_MARK);
  }

  private List<String> auditLines() throws IOException {
    return client
        .server()
        .output()
        .lines()
        .filter(line -> line.endsWith("\"request-id\":\"audited\"}"))
        .map(JsonPath::from)
        .map(
            line ->
                String.join(
                    " ",
                    line.getString("audit"),
                    line.getString("principal"),
                    line.getString("target")))
        .toList();
  }

  private void assertAlike(Operation operation, String token, String hiddenName, String url) {
    Response hidden = client.as(token).request(operation.method(), url);
    Response missing =
        client.as(token).request(operation.method(), url.replace(hiddenName, "nope"));

    assertThat(List.of(hidden.statusCode(), missing.statusCode())).as(url).containsOnly(404);
    assertThat(hidden.asString().replace(hiddenName, "nope")).isEqualTo(missing.asString());
  }
}
