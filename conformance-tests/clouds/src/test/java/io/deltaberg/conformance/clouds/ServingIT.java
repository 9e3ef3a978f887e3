package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.clouds.Proxy.Fault;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged server on lakes in MinIO, Azurite and a fake of GCS. */
@ExtendWith(CloudLakes.Shared.class)
final class ServingIT {
  private static CloudLakes lakes;

  @BeforeAll
  static void start(CloudLakes shared) {
    lakes = shared;
  }

  @AfterEach
  void clearFaults() {
    List.of("s3", "azure", "gcs").forEach(warehouse -> lakes.proxy(warehouse).reset());
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "azure", "gcs"})
  void servesATableAndFollowsItsWriter(String warehouse) throws IOException {
    String table = lakes.create(warehouse, "followed", 2);

    JsonNode load = lakes.first.json(table);
    assertThat(load.at("/metadata/location").asText())
        .isEqualTo(lakes.location(warehouse, "followed"));
    assertThat(plannedRows(warehouse, load)).isEqualTo(20);
    assertThat(
            lakes
                .first
                .json("/v1/%s/namespaces/sales/tables".formatted(warehouse))
                .findValuesAsText("name"))
        .contains("followed");
    assertThat(lakes.first.get(Client.table(warehouse, "absent")).statusCode()).isEqualTo(404);

    lakes.commit(warehouse, "followed", 3);
    assertThat(plannedRows(warehouse, lakes.first.json(table))).isEqualTo(30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "azure", "gcs"})
  void aWarmLoadMakesAtMostTwoRequests(String warehouse) throws IOException {
    lakes.create(warehouse, "unchanged", 2);
    TableIdentifier table = TableIdentifier.of("sales", "unchanged");
    Warehouse quiet = lakes.withoutTimers(warehouse);
    quiet.loadAsync(table).join();

    for (int load = 0; load < 3; load++) {
      lakes.proxy(warehouse).reset();
      quiet.loadAsync(table).join();
      assertThat(requestsFor(warehouse, "unchanged")).hasSizeBetween(1, 2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "azure", "gcs"})
  void storageCallsAreMetered(String warehouse) {
    assertThat(lakes.first.get(Client.table(warehouse, "absent")).statusCode()).isEqualTo(404);

    assertThat(lakes.first.get("/metrics").body())
        .containsPattern(
            "deltaberg_storage_calls_total\\{operation=\"stat\",warehouse=\"%s\"} [1-9]"
                .formatted(warehouse));
  }

  @Test
  void listingThreeThousandKnownTablesMakesAHandfulOfRequests() throws IOException {
    Storage storage = lakes.storage("gcs");
    Content commit =
        Content.of(Files.readAllBytes(lakes.orders.folder().resolve(UploadedOrders.commitFile(0))));
    Concurrently.map(
        3000,
        i ->
            storage.create(
                "gs://lake/gcs/many/t%d/%s".formatted(i, UploadedOrders.commitFile(0)), commit));
    Warehouse quiet = lakes.withoutTimers("gcs");
    quiet.listTables(Namespace.of("many"));
    lakes.proxy("gcs").reset();

    assertThat(quiet.listTables(Namespace.of("many"))).hasSize(3000);

    assertThat(requestsFor("gcs", "many")).hasSizeBetween(3, 12);
  }

  /** The replicas' timers make requests too, but only about tables that they have loaded. */
  private static List<String> requestsFor(String warehouse, String name) {
    return lakes.proxy(warehouse).requests().stream().filter(line -> line.contains(name)).toList();
  }

  @ParameterizedTest
  @CsvSource({"s3, THROTTLE", "s3, DISCONNECT", "azure, THROTTLE", "gcs, DISCONNECT"})
  void aFailingStoreGives503AndThenRecovers(String warehouse, Fault fault) throws IOException {
    String warm = lakes.create(warehouse, "warm_" + fault, 1);
    lakes.first.json(warm);
    String namespaces = "/v1/%s/namespaces".formatted(warehouse);
    List<String> paths =
        List.of(
            warm,
            lakes.create(warehouse, "cold_" + fault, 1),
            namespaces,
            namespaces + "/sales/tables");

    lakes.proxy(warehouse).always(fault);
    for (HttpResponse<String> reply : Concurrently.map(4, i -> lakes.first.get(paths.get(i)))) {
      assertThat(reply.statusCode()).as("%s: %s", reply.uri(), reply.body()).isEqualTo(503);
      assertThat(reply.body() + lakes.first.server().output())
          .doesNotContain(
              Minio.ACCESS_KEY, Minio.SECRET_KEY, AzuriteStore.KEY, FakeGcs.SERVER_TOKEN);
    }

    lakes.proxy(warehouse).reset();
    paths.forEach(lakes.first::json);
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "azure", "gcs"})
  void racingReplicasAgree(String warehouse) throws IOException {
    String table = lakes.create(warehouse, "raced", 0);

    for (int version = 1; version <= UploadedOrders.LATEST; version++) {
      lakes.commit(warehouse, "raced", version);
      List<JsonNode> loads =
          Concurrently.map(4, i -> (i % 2 == 0 ? lakes.first : lakes.second).json(table));

      assertThat(loads.stream().map(load -> load.get("metadata-location")).distinct()).hasSize(1);
      assertThat(loads.stream().map(load -> load.get("metadata")).distinct()).hasSize(1);
      assertThat(loads.get(0).at("/metadata/current-snapshot-id").asInt()).isEqualTo(version);
    }
    assertThat(plannedRows(warehouse, lakes.second.json(table))).isEqualTo(80);
  }

  @Test
  void aMetadataRootKeepsTheLakeUnwritten() throws IOException {
    String table = lakes.create("apart", "untouched", 2);
    lakes.proxy("apart").reset();

    assertThat(lakes.first.json(table).get("metadata-location").asText())
        .startsWith("s3://metadata/root/");

    assertThat(lakes.proxy("apart").requests())
        .anyMatch(line -> line.startsWith("PUT /metadata/"))
        .noneMatch(line -> line.matches("(PUT|POST|DELETE) /lake/apart.*"));
  }

  @ParameterizedTest
  @CsvSource({
    "bucket, s3://metadata/elsewhere/",
    "folder, s3://lake/elsewhere/",
    "dots, ../../../elsewhere/",
    "encoded, %2E%2E/%2E%2E/%2E%2E/elsewhere/",
    "disk, file:///elsewhere/"
  })
  void refusesALogThatPointsOutsideTheWarehouse(String name, String start) throws IOException {
    String table = lakes.create("s3", name, 1);
    String commit = lakes.location("s3", name) + "/" + UploadedOrders.commitFile(1);
    Storage storage = lakes.storage("s3");
    String actions = new String(storage.read(commit), UTF_8);
    storage.put(
        commit, StorageContract.text(actions.replace("\"path\":\"", "\"path\":\"" + start)));

    HttpResponse<String> reply = lakes.first.get(table);

    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(400);
    assertThat(lakes.proxy("s3").requests()).noneMatch(line -> line.contains("elsewhere"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"location", "manifest-list", "properties"})
  void doesNotServeStoredMetadataThatPointsElsewhere(String field) throws IOException {
    String table = lakes.create("s3", "edited-" + field, 2);
    String stored = lakes.first.json(table).get("metadata-location").asText();
    Storage storage = lakes.storage("s3");
    ObjectNode metadata = (ObjectNode) Client.parse(new String(storage.read(stored), UTF_8));
    if (field.equals("properties")) {
      metadata.withObject("/properties").put("s3.endpoint", "http://127.0.0.1:1/elsewhere");
    } else {
      metadata
          .findParents(field)
          .forEach(node -> ((ObjectNode) node).put(field, "s3://lake/elsewhere"));
    }
    storage.put(stored, StorageContract.text(metadata.toString()));

    JsonNode load = lakes.second.json(table);

    assertThat(load.toString()).doesNotContain("elsewhere");
    assertThat(lakes.proxy("s3").requests()).noneMatch(line -> line.contains("elsewhere"));
    assertThat(plannedRows("s3", load)).isEqualTo(20);
  }

  /**
   * Plans a scan with Iceberg from the stored files alone, and checks that its data files exist.
   */
  private static long plannedRows(String warehouse, JsonNode load) throws IOException {
    Storage storage = lakes.storage(warehouse);
    InMemoryFileIO files = new InMemoryFileIO();
    storage.walk(
        load.at("/metadata/location").asText() + "/_deltaberg",
        file -> files.addFile(file.location(), storage.read(file.location())));
    StaticTableOperations table =
        new StaticTableOperations(load.get("metadata-location").asText(), files);
    long rows = 0;
    try (CloseableIterable<FileScanTask> tasks = new BaseTable(table, "t").newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        assertThat(storage.stat(task.file().location()).orElseThrow().size())
            .isEqualTo(task.file().fileSizeInBytes());
        rows += task.file().recordCount();
      }
    }
    return rows;
  }
}
