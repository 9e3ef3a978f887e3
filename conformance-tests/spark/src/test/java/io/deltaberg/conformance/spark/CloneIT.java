package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.DocPage;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads and clones a table from its metadata file alone, as the manual's Databricks page does. */
class CloneIT {
  private static final List<String> COMMITS =
      List.of("DELETE FROM %s WHERE id = 2", "INSERT INTO %s VALUES (4, 'd', 'west')");

  @TempDir Path folder;

  @BeforeAll
  static void skipBeforeSparkStarts() {
    Programs.tool("curl/bin/jq");
  }

  @Test
  void metadataFileAloneGivesTheRowsAndACopyThatFollowsCommits() throws Exception {
    // Iceberg reads paths through this catalog, which by default needs Hive on the classpath.
    String catalog = "spark.sql.catalog.default_iceberg";
    Spark.session().conf().set(catalog + ".type", "hadoop");
    Spark.session().conf().set(catalog + ".warehouse", folder + "/unused");
    Spark.session().conf().set(catalog, "org.apache.iceberg.spark.SparkCatalog");
    create("'delta.enableDeletionVectors' = 'true'");
    for (String commit : COMMITS) {
      Spark.sql(commit.formatted(source()));
      String location = fetchMetadataLocation("never");

      Dataset<Row> rows = Spark.session().read().format("iceberg").load(location);
      rows.write().format("delta").mode("overwrite").save(folder + "/copy");

      assertSameRows(rows);
      assertSameRows(Spark.session().read().format("delta").load(folder + "/copy"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "name"})
  void deltaClonesItWhenEveryFileHasFieldIds(String columnMapping) throws Exception {
    create("'delta.columnMapping.mode' = '%s'".formatted(columnMapping));
    for (String commit : COMMITS) {
      Spark.sql(commit.formatted(source()));

      assertSameRows(cloneFrom(fetchMetadataLocation("for-field-ids")));
      Spark.sql("DELETE FROM delta.`%s/clone`".formatted(folder));
    }
  }

  @Test
  void deltaRefusesToCloneANameMappingOrDeletedRows() throws Exception {
    create("'delta.enableDeletionVectors' = 'true'");
    String mapped = fetchMetadataLocation("never");
    assertThatThrownBy(() -> cloneFrom(mapped))
        .hasStackTraceContaining("Cannot convert Iceberg tables with column name mapping");

    Spark.sql(COMMITS.get(0).formatted(source()));
    String withDeletes = fetchMetadataLocation("for-field-ids");
    assertThatThrownBy(() -> cloneFrom(withDeletes)).hasStackTraceContaining("row-level deletes");
  }

  private String source() {
    return "delta.`%s/lake/sales/orders`".formatted(folder);
  }

  private void create(String properties) {
    Spark.sql(
        "CREATE TABLE %s USING delta PARTITIONED BY (region) TBLPROPERTIES (%s) AS"
                .formatted(source(), properties)
            + " SELECT /*+ REPARTITION(1) */ * FROM VALUES (1, 'a', 'east'), (2, 'b', 'west'), (3, 'c', 'west')"
            + " AS t(id, note, region)");
  }

  /** Starts a server, asks it with the manual's commands, and stops it. */
  private String fetchMetadataLocation(String copy) throws IOException, InterruptedException {
    String settings =
        """
        warehouses: {lake: {location: '%s/lake', copy: %s}}
        auth:
          signing-keys: [a-signing-key-of-at-least-32-characters]
          clients: {analyst: {secrets: [analyst-secret]}}
          grants: [{to: analyst, read: [lake]}]
        """
            .formatted(folder, copy);
    Path file = Files.writeString(folder.resolve("settings.yaml"), settings);
    try (ServerProcess server = ServerProcess.serve("--config", file.toString())) {
      String signIn = DocPage.read("clients/curl.md", server.uri()).snippets("sh").get(0);
      String load = DocPage.read("clients/databricks.md", server.uri()).snippets("sh").get(0);
      return shell(signIn + load).strip();
    }
  }

  private String shell(String script) throws IOException, InterruptedException {
    ProcessBuilder bash = new ProcessBuilder("bash", "-euo", "pipefail", "-c", script);
    bash.environment().put("CLIENT_SECRET", "analyst-secret");
    bash.environment()
        .put("PATH", Programs.tool("curl/bin/jq").getParent() + ":" + System.getenv("PATH"));
    return Command.output(bash.directory(folder.toFile()));
  }

  private Dataset<Row> cloneFrom(String metadataFile) {
    String target = "delta.`%s/clone`".formatted(folder);
    Spark.sql(
        "CREATE OR REPLACE TABLE %s SHALLOW CLONE iceberg.`%s`".formatted(target, metadataFile));
    return Spark.sql("SELECT * FROM " + target);
  }

  private void assertSameRows(Dataset<Row> rows) {
    assertThat(rows.select("id", "note", "region").collectAsList())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            Spark.sql("SELECT * FROM " + source()).collectAsList());
  }
}
