package io.deltaberg.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.demo.SampleLake;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventRefreshTest {
  private final MeterRegistry meters = new SimpleMeterRegistry();
  @TempDir Path lake;
  private Warehouses catalog;
  private Warehouse warehouse;
  private EventRefresh refresh;

  @BeforeEach
  void open() {
    catalog = Warehouses.open(SettingsFile.forLocation(lake.toString(), Overrides.NONE), meters);
    warehouse = catalog.defaultWarehouse();
    refresh =
        new EventRefresh(
            warehouse, catalog.scheduler(), new RefreshMeters(meters, "lake", "event"));
  }

  @AfterEach
  void close() {
    refresh.close();
    catalog.close();
  }

  private String commitOf(String table) {
    return "%s/%s/_delta_log/%020d.json".formatted(warehouse.location(), table, 0);
  }

  @Test
  void triesAgainWithNoFurtherEventWhenStorageFails() throws Exception {
    SampleLake.orders(lake.resolve("sales/orders"));
    Path obstacle = Files.createFile(lake.resolve("sales/orders/_deltaberg"));

    refresh.accept(new StorageEvents(List.of(commitOf("sales/orders")), Optional.empty())).join();
    assertThat(meters.get("deltaberg.refresh.failures").counter().count()).isPositive();
    Files.delete(obstacle);

    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> warehouse.cached(TableIdentifier.of("sales", "orders")).isPresent());
  }

  @Test
  void dropsAFloodInPlaceOfHoldingIt() {
    List<String> flood = IntStream.rangeClosed(0, 50_000).mapToObj(i -> commitOf("t" + i)).toList();

    assertThat(refresh.accept(new StorageEvents(flood, Optional.empty()))).isDone();
    assertThat(meters.get("deltaberg.refresh.events").tag("outcome", "dropped").counter().count())
        .isEqualTo(1);
    assertThat(meters.get("deltaberg.refresh.pending").gauge().value()).isZero();
  }
}
