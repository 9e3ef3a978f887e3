package io.deltaberg.conformance.clients;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.DocPage;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ReaderProgram;
import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the pages for Trino, Flink, ClickHouse and Polars as they are printed. */
class EnginePagesIT {
  @TempDir Path folder;

  @Test
  void trino() throws Exception {
    ReaderProgram trino = ReaderProgram.trino();
    try (ServerProcess server = serve(Lake.onDisk(folder))) {
      DocPage page = DocPage.read("clients/trino.md", server.uri());
      // The first block names the catalog, and the second turns on the local disk.
      String createCatalog =
          page.snippets("properties").subList(0, 2).stream()
              .flatMap(String::lines)
              .filter(line -> !line.startsWith("connector.name="))
              .map(line -> "\"" + line.replaceFirst("=", "\" = '") + "'")
              .collect(joining(", ", "CREATE CATALOG lake USING iceberg WITH (", ");"))
              .replace("${ENV:CLIENT_SECRET}", Lake.SECRET);

      assertThat(rows(trino, createCatalog + sql(page)))
          .isEqualTo("[orders] [east,2,3.00] [west,3,2.50] [6] [3] [3] [3] [5] [6]");
    }
  }

  @Test
  void flink() throws Exception {
    ReaderProgram flink = ReaderProgram.flink();
    try (ServerProcess server = serve(Lake.onDisk(folder))) {
      assertThat(rows(flink, sql(DocPage.read("clients/flink.md", server.uri()))))
          .isEqualTo("[OK] [east,2] [west,3] [6] [3]");
    }
  }

  @Test
  void clickHouseAndPolarsWithVendedCredentials() throws Exception {
    ReaderProgram clickHouse = ReaderProgram.clickHouse();
    Path python = Programs.tool("polars/bin/python");
    try (Minio minio = Minio.start(folder);
        ServerProcess server = serve(Lake.on(minio, folder).with("copy: portable"))) {
      List<String> polars = DocPage.read("clients/polars.md", server.uri()).snippets("python");

      assertThat(Scripts.python(python, polars).lines()).containsExactly("[3, 5, 6]", "6", "5");
      assertThat(rows(clickHouse, sql(DocPage.read("clients/clickhouse.md", server.uri()))))
          .isEqualTo("[east,2] [west,3] [6]");
    }
  }

  private static ServerProcess serve(Lake lake) throws Exception {
    lake.orders().commit("append=1", "append=4", "delete=2");
    return lake.serve();
  }

  private static String sql(DocPage page) {
    return String.join("", page.snippets("sql")).replace("CLIENT_SECRET", Lake.SECRET);
  }

  /** The rows of all the statements, none of which may fail. */
  private String rows(ReaderProgram reader, String script) throws Exception {
    List<String> statements = Stream.of(script.replace('\n', ' ').strip().split(";")).toList();
    List<String> rows = new ArrayList<>();
    for (String line : reader.answer(statements, folder)) {
      JsonNode answer = new ObjectMapper().readTree(line);
      assertThat(answer.has("error")).as("%.3000s", line).isFalse();
      answer.get("rows").forEach(row -> rows.add(row.toString().replace("\"", "")));
    }
    return String.join(" ", rows);
  }
}
