package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.config.TableSettings;
import io.deltaberg.demo.SampleLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class ReloadedWarehouseTest extends CatalogFixture {
  private static List<String> columns(CompletableFuture<LoadedTable> load) {
    return load.join().publication().metadata().schema().columns().stream()
        .map(NestedField::name)
        .toList();
  }

  private Warehouse reload(Warehouse earlier, String keys) throws IOException {
    Path file =
        Files.writeString(
            home.resolve("next.yaml"),
            "warehouses: {lake: {location: '%s', %s}}".formatted(lake, keys));
    Warehouse next =
        catalog.with(SettingsFile.read(file, Map.of(), Overrides.NONE)).defaultWarehouse();
    next.putInService(meters, earlier);
    return next;
  }

  @Test
  void aTranslationThatWasUnderWayDoesNotAnswerLaterLoads() throws IOException {
    SampleLake.orders(lake.resolve("sales/orders"));
    Warehouse earlier = open("");
    WatchedStorage.Gate gate = storage.hold("create .*metadata.json");
    CompletableFuture<LoadedTable> underWay = earlier.loadAsync(name("sales.orders"));
    gate.awaitArrival();

    Warehouse next = reload(earlier, "tables: {sales.orders: {exclude-columns: amount}}");
    CompletableFuture<LoadedTable> later = next.loadAsync(name("sales.orders"));
    assertThat(earlier.drain()).isFalse();
    gate.open();

    assertThat(columns(underWay)).contains("amount");
    assertThat(columns(later)).contains("order_id").doesNotContain("amount");
    earlier.close();
    assertThat(columns(next.loadAsync(name("sales.orders")))).doesNotContain("amount");
  }

  @Test
  void aTableThatTheSettingsNowHideIsNotServedFromTheCache() throws IOException {
    SampleLake.orders(lake.resolve("sales/orders"));
    Warehouse earlier = open("max-staleness: 1h");
    earlier.loadAsync(name("sales.orders")).join();

    Warehouse next = reload(earlier, "max-staleness: 1h, exclude: sales.orders");

    assertThatThrownBy(next.loadAsync(name("sales.orders"))::join)
        .hasCauseInstanceOf(NoSuchTableException.class);
  }

  @Test
  void nothingIsTakenOverFromAnotherEndpoint() throws IOException {
    SampleLake.orders(lake.resolve("sales/orders"));
    Warehouse earlier = open("");
    earlier.loadAsync(name("sales.orders")).join();

    Warehouse sameStore = reload(earlier, "storage: {timeout: 5s}");
    Warehouse otherStore = reload(sameStore, "storage: {endpoint: 'http://127.0.0.1:1'}");

    assertThat(sameStore.cached(name("sales.orders"))).isPresent();
    assertThat(otherStore.cached(name("sales.orders"))).isEmpty();
  }

  @Test
  void columnsThatAreLeftOutAreStillCountedAfterAReload() throws IOException {
    SampleLake.orders(lake.resolve("sales/odd"));
    Path first = lake.resolve("sales/odd/_delta_log/%020d.json".formatted(0));
    String fields = "\\\"fields\\\":[";
    String odd = "{'name':'span','type':'teleport','nullable':true},".replace("'", "\\\"");
    Files.writeString(first, Files.readString(first).replace(fields, fields + odd));
    Warehouse earlier = open("unservable-columns: exclude");
    earlier.loadAsync(name("sales.odd")).join();

    reload(earlier, "unservable-columns: exclude, exclude: web")
        .loadAsync(name("sales.odd"))
        .join();

    assertThat(meters.get("deltaberg.columns.left.out").gauge().value()).isOne();
  }

  @Test
  void aTableInheritsFromItsNamespacesAndIsRefusedIfTheirExclusionMissesIt() throws IOException {
    for (String table : List.of("sales/eu/orders", "sales/eu/own", "salesforce/t", "HR/t")) {
      SampleLake.orders(lake.resolve(table));
    }
    Warehouse warehouse =
        open(
            "history: {keep: 9}, tables: {sales.eu.own: {history: {backfill: 1}}}, namespaces: {"
                + "sales.eu: {history: {merge: true}}, sales: {history: {backfill: 5}}, hr: {exclude-columns: amount}}");

    assertThat(Stream.of("sales.eu.orders", "sales.eu.own", "salesforce.t"))
        .extracting(table -> warehouse.source(name(table)).settings().history())
        .containsExactly(
            new TableSettings.History(5, 9, true),
            new TableSettings.History(1, 9, true),
            new TableSettings.History(100, 9, false));
    assertThatThrownBy(warehouse.loadAsync(name("HR.t"))::join)
        .hasMessageContaining("namespace 'hr', which resembles");
  }
}
