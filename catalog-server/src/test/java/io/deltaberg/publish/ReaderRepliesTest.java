package io.deltaberg.publish;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.server.Server;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a running server answers to each reader, given a table's traits. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReaderRepliesTest {
  private static final String TABLES = "/v1/lake/namespaces/db/tables/";
  private static final String VERSION = "X-Client-Version";
  private static final String PYICEBERG = "PyIceberg 0.11.1";
  private static final String FIELD = ",{\"name\":\"%s\",\"type\":\"%s\",\"nullable\":true}";

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private Server server;

  @BeforeAll
  void start(@TempDir Path home) throws IOException {
    Path db = home.resolve("lake/db");
    partitioned(db.resolve("zero"), "0");
    partitioned(db.resolve("accepted"), "0");
    partitioned(db.resolve("seven"), "7");
    TestTable past = partitioned(db.resolve("past"), "0");
    past.commit(TestTable.remove("a"), TestTable.inPartition(past.file("b", 2), "p", "1"));
    TestTable int96 = new TestTable(db.resolve("int96"));
    int96.commit(
        TestTable.PROTOCOL,
        TestTable.metadata("t", "long", FIELD.formatted("time", "timestamp")),
        int96.int96File("a", Instant.parse("2024-05-01T00:00:00Z"), true));
    new TestTable(db.resolve("narrowed"))
        .commit(
            TestTable.PROTOCOL,
            TestTable.metadata("t", "long", FIELD.formatted("span", "interval")));
    Path file =
        Files.writeString(
            home.resolve("s.yaml"),
            """
        warehouses:
          lake:
            location: '%s'
            unservable-columns: exclude
            tables: {db.accepted: {accept-misreads: [pyiceberg]}}
        """
                .formatted(db.getParent()));
    server =
        Server.start(
            SettingsFile.read(
                file, Map.of(), new Overrides("127.0.0.1", 0, null, null, null, false)));
  }

  private static TestTable partitioned(Path folder, String value) throws IOException {
    TestTable table = new TestTable(folder);
    table.commit(
        TestTable.PROTOCOL,
        TestTable.partitioned(
            TestTable.metadata("t", "long", FIELD.formatted("p", "integer")), "p"),
        TestTable.inPartition(table.file("a", 1), "p", value));
    return table;
  }

  @AfterAll
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "zero, PyIceberg/0.11.1, 400",
    "zero/credentials, PyIceberg/0.11.1, 400",
    "zero, PyIceberg/0.12.0, 200",
    "zero, curl/8.5.0, 200",
    "seven, PyIceberg/0.11.1, 200",
    "int96, PyIceberg/0.11.1, 200",
    "accepted, PyIceberg/0.11.1, 200",
    "accepted, ClickHouse/26.7.2.1, 400",
    "seven, duckdb/v1.5.1(linux_amd64), 200"
  })
  void onlyAReaderThatWouldMisreadTheTableIsRefused(String table, String agent, int status) {
    assertThat(send("GET", TABLES + table, "User-Agent", agent).statusCode()).isEqualTo(status);
  }

  @Test
  void aRefusalGivesTheCauseTheCuresAndTheWaysRoundIt() throws IOException {
    assertThat(json(send("GET", TABLES + "zero", VERSION, PYICEBERG)).at("/error/message").asText())
        .contains(
            "db.zero",
            "a partition value of 0",
            "(p)",
            "PyIceberg 0.12.0",
            "`tables: {db.zero: {copy: portable}}`",
            "X-Deltaberg-Accept-Misreads: true",
            "accept-misreads: [pyiceberg]");
    assertThat(send("GET", "/metrics").body())
        .containsPattern(
            "deltaberg_reader_refusals_total\\{reader=\"pyiceberg\",warehouse=\"lake\"} [1-9]");
    assertThat(send("HEAD", TABLES + "zero", VERSION, PYICEBERG).statusCode()).isEqualTo(204);
    assertThat(
            send("GET", TABLES + "zero", VERSION, PYICEBERG, "X-Deltaberg-Accept-Misreads", "true")
                .statusCode())
        .isEqualTo(200);
  }

  @Test
  void aReaderIsNotOfferedOlderSnapshotsThatItWouldMisread() throws IOException {
    JsonNode guarded = json(send("GET", TABLES + "past", VERSION, PYICEBERG)).get("metadata");

    assertThat(TableMetadataParser.fromJson(guarded.toString()).snapshots())
        .map(Snapshot::snapshotId)
        .containsExactly(1L);
    assertThat(guarded.get("refs").has("v0")).isFalse();
    assertThat(json(send("GET", TABLES + "past")).at("/metadata/snapshots")).hasSize(2);
  }

  @Test
  void vectorizedReadsStayOnOnlyWhereTheyAreKnownToBeRight() throws IOException {
    String property = "/metadata/properties/read.parquet.vectorization.enabled";
    HttpResponse<String> unknown = send("GET", TABLES + "int96");
    String etag = unknown.headers().firstValue("ETag").orElseThrow();

    HttpResponse<String> mended =
        send(
            "GET",
            TABLES + "int96",
            VERSION,
            "Apache Iceberg 1.12.0 (commit a)",
            "If-None-Match",
            etag);

    assertThat(json(unknown).at(property).asText()).isEqualTo("false");
    assertThat(mended.statusCode()).isEqualTo(200);
    assertThat(json(mended).at(property).isMissingNode()).isTrue();
    assertThat(mended.headers().firstValue("Vary").orElseThrow()).contains(VERSION, "User-Agent");
    assertThat(
            send(
                    "GET",
                    TABLES + "int96",
                    VERSION,
                    "Apache Iceberg 1.11.0 (commit b)",
                    "If-None-Match",
                    etag)
                .statusCode())
        .isEqualTo(304);
  }

  @Test
  void theAdminRouteSaysHowEachReaderFares() throws IOException {
    Map<String, String> statuses = new HashMap<>();
    for (JsonNode fit : details("zero").get("readers")) {
      statuses.put(fit.get("reader").asText(), fit.get("status").asText());
    }

    assertThat(statuses)
        .containsEntry("spark", "reads")
        .containsEntry("pyiceberg", "refused")
        .containsEntry("polars", "refused")
        .containsEntry("clickhouse", "refused")
        .hasSize(KnownReader.values().length);
    assertThat(details("accepted").get("readers").findValuesAsText("status")).contains("misreads");
  }

  @Test
  void aColumnThatIsLeftOutIsReported() throws IOException {
    assertThat(details("narrowed").at("/left-out/span").asText()).contains("has the type interval");
    assertThat(send("GET", "/metrics").body())
        .contains("deltaberg_columns_left_out{warehouse=\"lake\"} 1");
  }

  private JsonNode details(String table) throws IOException {
    return json(send("GET", "/admin/v1/warehouses/lake/namespaces/db/tables/" + table));
  }

  private static JsonNode json(HttpResponse<String> reply) throws IOException {
    return new ObjectMapper().readTree(reply.body());
  }

  private HttpResponse<String> send(String method, String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(server.uri().resolve(path))
            .method(method, HttpRequest.BodyPublishers.noBody());
    if (headers.length > 0) {
      request.headers(headers);
    }
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }
}
