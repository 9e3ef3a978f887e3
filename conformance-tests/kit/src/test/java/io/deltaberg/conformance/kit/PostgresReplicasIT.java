package io.deltaberg.conformance.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltaberg.conformance.Orders;
import io.deltaberg.conformance.Postgres;
import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresReplicasIT {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
  private static final TableIdentifier SHARED = TableIdentifier.of("sales", "shared");
  private static final int WRITERS = 12;

  @TempDir Path lake;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @Test
  void replicasAgreeAndRideOutAnOutage() throws Exception {
    Orders.in(lake).commit("append=1");
    try (Postgres postgres = new Postgres()) {
      Callable<ServerProcess> start = () -> Servers.start(lake, Servers.database(postgres), "1h");
      List<Future<ServerProcess>> starts = threads.invokeAll(List.of(start, start));
      try (ServerProcess one = starts.get(0).get();
          ServerProcess two = starts.get(1).get();
          RESTCatalog first = Servers.connect(one, "engineer");
          RESTCatalog second = Servers.connect(two, "engineer")) {
        raceLosesNoWriteAndSharesNoFolder(List.of(first, second));
        outageHidesNothing(postgres, one);
        assertThat(one.output()).doesNotContain(Postgres.PASSWORD);
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private void raceLosesNoWriteAndSharesNoFolder(List<RESTCatalog> replicas) throws Exception {
    replicas.get(0).createTable(SHARED, SCHEMA);
    String wanted = "file://" + lake + "/_iceberg/wanted";
    List<Future<String>> locations =
        IntStream.range(0, WRITERS)
            .mapToObj(
                i ->
                    threads.submit(
                        () -> {
                          RESTCatalog replica = replicas.get(i % 2);
                          replica.loadTable(SHARED).updateProperties().set("k" + i, "v").commit();
                          return replica
                              .buildTable(TableIdentifier.of("sales", "t" + i), SCHEMA)
                              .withLocation(wanted)
                              .create()
                              .location();
                        }))
            .toList();

    assertThat(locations).map(Future::get).doesNotHaveDuplicates().contains(wanted);
    assertThat(replicas.get(1).loadTable(SHARED).properties().keySet())
        .filteredOn(key -> key.startsWith("k"))
        .hasSize(WRITERS);
  }

  private static void outageHidesNothing(Postgres postgres, ServerProcess server) throws Exception {
    Map<String, String> settings = Servers.settings(server, "engineer");
    settings.put("rest.client.max-retries", "1");
    try (RESTCatalog client = Servers.connect(settings)) {
      postgres.stop();
      try {
        assertThat(client.loadTable(TableIdentifier.of("sales", "orders")).currentSnapshot())
            .isNotNull();
        assertThatThrownBy(() -> client.loadTable(SHARED))
            .isInstanceOf(ServiceUnavailableException.class);
        assertThatThrownBy(() -> client.listTables(Namespace.of("sales")))
            .isInstanceOf(ServiceUnavailableException.class);
      } finally {
        postgres.start();
      }
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreException(ServiceUnavailableException.class)
          .until(() -> client.tableExists(SHARED));
    }
  }
}
