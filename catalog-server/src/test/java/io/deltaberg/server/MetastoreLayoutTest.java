package io.deltaberg.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.demo.SampleLake;
import io.deltaberg.server.RunningServer.Answer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A folder lake in which {@code sales.db/orders} is also {@code sales.orders}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MetastoreLayoutTest {
  private RunningServer server;

  @BeforeAll
  void start(@TempDir Path home) throws IOException {
    for (String table :
        List.of(
            "sales.db/orders", "sales.db/secret", "both.db/t", "both/t", "hr.db/t", "ops.db/t")) {
      SampleLake.orders(home.resolve("lake").resolve(table));
    }
    server =
        new RunningServer(
            home,
            RunningServer.auth(
                    Map.of(
                        "root",
                        "admin: lake",
                        "first",
                        "read: 'lake.`sales.db`.orders'",
                        "second",
                        "read: lake.sales"))
                + """
        writable: true
        warehouses:
          lake:
            location: ${HOME}/lake
            exclude: sales.db.secret
            tables: {sales.db.orders: {exclude-columns: amount}}
        """);
  }

  @AfterAll
  void stop() {
    server.close();
  }

  @Test
  void bothNamesGiveTheSameTableUnderTheFirstOnesSettings() {
    Answer second = server.get("root", "sales/tables/orders");

    assertThat(second.body()).isEqualTo(server.get("root", "sales.db/tables/orders").body());
    assertThat(second.body().at("/metadata/schemas").findValuesAsText("name"))
        .contains("order_id")
        .doesNotContain("amount");
    assertThat(server.get("root", "sales/tables/secret").text("/error/message"))
        .isEqualTo("Table does not exist: sales.secret");
  }

  @Test
  void onlyTheFoldersNameIsListedButBothCanBeBrowsed() {
    assertThat(server.get("root", "/v1/namespaces").text("/namespaces/0/0")).isEqualTo("both");
    assertThat(server.get("root", "/v1/namespaces").body().toString())
        .contains("[\"sales.db\"]")
        .doesNotContain("[\"sales\"]");
    assertThat(server.get("root", "sales").text("/namespace/0")).isEqualTo("sales");
    assertThat(server.get("root", "sales/tables").body().get("identifiers"))
        .hasToString("[{\"namespace\":[\"sales\"],\"name\":\"orders\"}]");
    assertThat(server.get("root", "/v1/namespaces?parent=sales").status()).isEqualTo(200);
  }

  @Test
  void onlyAGrantOnTheFoldersNameCounts() {
    assertThat(server.get("first", "sales/tables/orders").status()).isEqualTo(200);
    assertThat(
            server
                .post(
                    "first", "/admin/v1/warehouses/lake/namespaces/sales/tables/orders/refresh", "")
                .status())
        .isEqualTo(403);
    for (String path :
        List.of(
            "sales/tables/orders",
            "sales/tables/orders/credentials",
            "sales/tables",
            "sales",
            "/v1/namespaces?parent=sales")) {
      assertThat(server.get("second", path).status()).as(path).isEqualTo(404);
    }
  }

  @Test
  void aWriteIsNeverRespelled() {
    Answer created =
        server.post(
            "root", "absent/tables", "{'name': 't', 'schema': {'type': 'struct', 'fields': []}}");

    assertThat(created.status()).isEqualTo(404);
    assertThat(created.text("/error/message")).isEqualTo("Namespace does not exist: absent");
  }

  @Test
  void aRealFolderOrANativeTableKeepsItsName() {
    assertThat(server.get("root", "both/tables/t").text("/metadata/location")).endsWith("/both/t");
    assertThat(server.post("root", "/v1/namespaces", "{'namespace': ['hr']}").status())
        .isEqualTo(200);
    for (String namespace : List.of("hr", "ops")) {
      Answer created =
          server.post(
              "root",
              namespace + "/tables",
              "{'name': 't', 'schema': {'type': 'struct', 'fields': []}}");

      assertThat(created.status()).isEqualTo(200);
      assertThat(server.get("root", namespace + "/tables/t").text("/metadata-location"))
          .isEqualTo(created.text("/metadata-location"));
    }
  }
}
