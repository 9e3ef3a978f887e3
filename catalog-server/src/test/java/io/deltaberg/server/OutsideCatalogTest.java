package io.deltaberg.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.directory.glue.StubGlue;
import io.deltaberg.server.RunningServer.Answer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A whole server over a catalog. Its cache is off, so that no test waits for time to pass. */
class OutsideCatalogTest {
  private static final String ORDERS = "sales/tables/orders";
  private static final String ADMIN = "/admin/v1/warehouses/lake/tables";

  @TempDir Path home;
  private StubGlue glue;
  private RunningServer server;
  private SampleTable orders;

  @BeforeEach
  void register() throws IOException {
    glue = new StubGlue();
    orders = SampleLake.orders(home.resolve("lake/__hidden/1"));
    glue.register("sales.orders", location(1)).put("Description", "All \"orders\"");
  }

  private String location(int number) {
    return "file://" + home.resolve("lake/__hidden/" + number);
  }

  private void start(String keys) throws IOException {
    server =
        new RunningServer(
            home,
            RunningServer.auth(
                    Map.of(
                        "root",
                        "admin: lake",
                        "lower",
                        "read: lake.sales.orders",
                        "upper",
                        "read: lake.SALES"))
                + "warehouses: {lake: {%s, allowed-locations: '${HOME}/lake', %s}}"
                    .formatted(StubGlue.keys(glue.port(), "cache: 0s"), keys));
  }

  @AfterEach
  void stop() {
    server.close();
    glue.close();
  }

  @Test
  void commentsComeThroughAndARenameTranslatesNothing() throws IOException {
    start("");
    Answer before = server.get("root", ORDERS);
    assertThat(before.text("/metadata/properties/comment")).isEqualTo("All \"orders\"");
    assertThat(server.get("root", "sales").text("/properties/comment")).isEqualTo("About sales");

    glue.drop("sales.orders");
    glue.register("sales.a/b ?%*", location(1)).put("Description", "New");
    Answer after = server.get("root", "sales/tables/a%2Fb%20%3F%25*");

    assertThat(after.text("/metadata/table-uuid")).isEqualTo(before.text("/metadata/table-uuid"));
    assertThat(after.text("/metadata-location")).isEqualTo(before.text("/metadata-location"));
    assertThat(after.text("/metadata/properties/comment")).isEqualTo("New");
    assertThat(server.get("root", ORDERS).status()).isEqualTo(404);
    assertThat(server.get("root", ORDERS + "/credentials").status()).isEqualTo(404);
  }

  @Test
  void aLoadedTableFollowsItsRecord() throws IOException {
    start("max-staleness: 1h");
    server.get("root", ORDERS);
    SampleLake.orders(home.resolve("lake/__hidden/2"));

    ObjectNode record = glue.register("sales.orders", location(2));
    assertThat(server.get("root", ORDERS).text("/metadata/location")).isEqualTo(location(2));

    record.put("IsRegisteredWithLakeFormation", true);
    assertThat(server.get("root", ORDERS + "/credentials").status()).isEqualTo(400);
    assertThat(server.get("root", ADMIN).text("/tables/0/problem")).contains("Lake Formation");

    glue.register("sales.orders", location(3));
    assertThat(server.get("root", ORDERS).text("/error/message")).contains("no Delta log");
  }

  @Test
  void anyCaseFindsATableAndEscapesNothing() throws IOException {
    SampleLake.orders(home.resolve("lake/__hidden/2"));
    glue.register("sales.secret", location(2));
    start("exclude: sales.secret, tables: {sales.orders: {exclude-columns: amount}}");

    assertThat(
            server
                .get("lower", "SALES/tables/Orders")
                .body()
                .at("/metadata/schemas")
                .findValuesAsText("name"))
        .contains("order_id")
        .doesNotContain("amount");
    assertThat(server.get("root", "SALES/tables").text("/identifiers/0/name")).isEqualTo("orders");
    assertThat(server.get("root", "SALES/tables/SECRET").status()).isEqualTo(404);
    assertThat(server.get("upper", "SALES/tables/orders").status()).isEqualTo(404);
  }

  @Test
  void throttlingIs503WithTheCatalogsRetryAfter() throws IOException {
    start("");
    glue.setFault(request -> new StubGlue.Reply(429, "120", ""));

    assertThat(server.get("root", ORDERS).response().headers().firstValue("Retry-After"))
        .contains("120");
    for (String path : List.of(ORDERS, "sales/tables", "sales", "/v1/namespaces", ADMIN)) {
      assertThat(server.get("root", path).status()).as(path).isEqualTo(503);
    }
  }

  @Test
  void pollingPublishesATableBesideARefusedOne() throws IOException {
    glue.register("sales.legacy", "hdfs://node/legacy");
    orders.append(3);
    start("refresh: {poll: 1s}");

    await()
        .atMost(Duration.ofMinutes(3))
        .untilAsserted(
            () ->
                assertThat(server.get("root", ADMIN).body().findValuesAsText("state"))
                    .containsExactly("refused", "current"));
  }
}
