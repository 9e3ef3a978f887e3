package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.DocPage;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's Spark page, with authentication on, and looks again after a restart. */
class SparkPageIT {
  private static final String CATALOG = "spark.sql.catalog.";

  @TempDir Path lake;

  @Test
  void readsDeltaAndKeepsAViewAndATableAcrossARestart() throws Exception {
    String orders = "delta.`%s`".formatted(lake.resolve("sales/orders"));
    Spark.sql(
        "CREATE TABLE %s USING delta PARTITIONED BY (region) AS".formatted(orders)
            + " SELECT * FROM VALUES (1, 10, 'east'), (2, 20, 'west') AS t(order_id, amount, region)");
    Spark.sql("INSERT INTO %s VALUES (3, 30, 'west')".formatted(orders));
    Spark.sql("INSERT INTO %s VALUES (4, 40, 'east')".formatted(orders));

    String port = Integer.toString(Daemon.freePort());
    try (ServerProcess server = serve(port)) {
      DocPage page = DocPage.read("clients/spark.md", server.uri());
      configure(page);

      assertThat(run(page.snippets("sql").get(0)))
          .containsExactly("[4]", "[3]", "[2]", "[0,append]", "[1,append]", "[2,append]");
      run(page.snippets("sql").get(1));
      assertThatThrownBy(() -> run("INSERT INTO lake.sales.orders VALUES (9, 90, 'west')"))
          .hasStackTraceContaining("only a Delta writer may change it");
    }

    Spark.sql("INSERT INTO %s VALUES (5, 50, 'west')".formatted(orders));
    try (ServerProcess server = serve(port)) {
      assertThat(run("SELECT order_id FROM lake.results.west ORDER BY order_id"))
          .as(server.output())
          .containsExactly("[2]", "[3]", "[5]");
      assertThat(run("SELECT * FROM lake.results.by_region ORDER BY region"))
          .containsExactly("[east,2]", "[west,2]");
      assertThat(run("SELECT count(*) FROM " + orders)).containsExactly("[5]");
    }
  }

  /** The same port lets one Spark catalog, and its token, outlive the server. */
  private ServerProcess serve(String port) throws IOException, InterruptedException {
    String settings =
        """
        warehouses: {lake: {location: '%s'}}
        auth:
          signing-keys: [a-signing-key-of-at-least-32-characters]
          clients: {analyst: {secrets: [CLIENT_SECRET]}}
          grants: [{to: analyst, write: [lake]}]
        """
            .formatted(lake);
    Path file = Files.writeString(lake.resolve("settings.yaml"), settings);
    return ServerProcess.start(
        List.of("serve", "--config", file.toString(), "--writable", "--port", port), Map.of());
  }

  /** The page's packages and extensions are already in the shared session. */
  private static void configure(DocPage page) throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(page.snippets("properties").get(0)));
    settings.stringPropertyNames().stream()
        .filter(key -> key.startsWith(CATALOG))
        .forEach(key -> Spark.session().conf().set(key, settings.getProperty(key)));
  }

  private static List<String> run(String statements) {
    return Arrays.stream(statements.strip().split(";"))
        .flatMap(statement -> Spark.sql(statement).collectAsList().stream())
        .map(Object::toString)
        .toList();
  }
}
