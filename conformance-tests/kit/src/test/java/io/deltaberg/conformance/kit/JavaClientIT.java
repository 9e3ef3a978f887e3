package io.deltaberg.conformance.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltaberg.conformance.Orders;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's Java client against Delta and native tables together, with authentication on. */
class JavaClientIT {
  private static final Namespace SALES = Namespace.of("sales");
  private static final TableIdentifier ORDERS = TableIdentifier.of(SALES, "orders");
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  @TempDir static Path lake;
  private static ServerProcess server;
  private static RESTCatalog engineer;
  private static RESTCatalog analyst;

  @BeforeAll
  static void start() throws Exception {
    Orders.in(lake).commit("append=1", "append=4", "delete=2");
    server = Servers.start(lake, "", "1h");
    engineer = Servers.connect(server, "engineer");
    analyst = Servers.connect(server, "analyst");
    engineer.createNamespace(Namespace.of("sandbox"));
    engineer.createNamespace(Namespace.of("private"));
  }

  @AfterAll
  static void stop() throws IOException {
    if (server != null) {
      try (ServerProcess running = server;
          RESTCatalog first = engineer;
          RESTCatalog second = analyst) {
        assertThat(running.output()).doesNotContain("engineer-secret");
      }
    }
  }

  @Test
  void readsDeltaRowsAtEachVersion() throws IOException {
    Table orders = analyst.loadTable(ORDERS);

    assertThat(ids(IcebergGenerics.read(orders))).containsExactlyInAnyOrder(1L, 3L, 4L, 5L, 6L);
    assertThat(ids(IcebergGenerics.read(orders).useSnapshot(1))).hasSize(6);
    assertThat(ids(IcebergGenerics.read(orders).where(Expressions.equal("region", "east"))))
        .containsExactlyInAnyOrder(1L, 4L);
    assertThat(analyst.loadTable(TableIdentifier.of("sales", "orders", "snapshots")).name())
        .endsWith("snapshots");
  }

  @Test
  void deltaTableCannotBeChanged() {
    Table orders = engineer.loadTable(ORDERS);
    String location = ((BaseTable) orders).operations().current().metadataFileLocation();

    Stream.<Runnable>of(
            () -> orders.updateProperties().set("k", "v").commit(),
            () -> engineer.dropTable(ORDERS, false),
            () -> engineer.dropTable(ORDERS, true),
            () -> engineer.renameTable(ORDERS, TableIdentifier.of(SALES, "moved")),
            () -> engineer.commitTransaction(change(orders, ORDERS)))
        .forEach(
            write ->
                assertThatThrownBy(write::run)
                    .isInstanceOf(ForbiddenException.class)
                    .hasMessageContaining("Delta"));
    assertThatThrownBy(() -> engineer.createTable(ORDERS, SCHEMA))
        .isInstanceOf(AlreadyExistsException.class);
    assertThatThrownBy(() -> engineer.registerTable(TableIdentifier.of(SALES, "alias"), location))
        .hasMessageContaining("Cannot register");
  }

  @Test
  void nativeAndDeltaTablesShareANamespace() {
    TableIdentifier totals = TableIdentifier.of(SALES, "totals");
    engineer.createTable(totals, SCHEMA);

    assertThat(analyst.listTables(SALES)).containsExactly(ORDERS, totals);
    assertThat(analyst.loadTable(totals).location()).contains("/_iceberg/");
    assertThatThrownBy(() -> analyst.loadTable(totals).updateProperties().set("k", "v").commit())
        .isInstanceOf(ForbiddenException.class);
  }

  /** The kit skips its own tests of this. */
  @Test
  void namespacesNest() {
    Namespace parent = Namespace.of("sales", "emea");
    Namespace child = Namespace.of("sales", "emea", "north 100%");
    engineer.createNamespace(parent);
    engineer.createNamespace(child);

    assertThat(analyst.listNamespaces(SALES)).containsExactly(parent);
    assertThat(analyst.listNamespaces(parent)).containsExactly(child);
    assertThatThrownBy(() -> engineer.dropNamespace(parent))
        .isInstanceOf(NamespaceNotEmptyException.class);
    assertThat(engineer.dropNamespace(child)).isTrue();
    assertThat(engineer.dropNamespace(parent)).isTrue();
  }

  @Test
  void writesNeedAGrantOnEveryNameThatTheyTouch() {
    TableIdentifier own = TableIdentifier.of("sandbox", "own");
    TableIdentifier secret = TableIdentifier.of("private", "secret");
    TableIdentifier secretView = TableIdentifier.of("private", "view");
    Table ownTable = analyst.createTable(own, SCHEMA);
    Table secretTable = engineer.createTable(secret, SCHEMA);
    createView(engineer, secretView);

    Stream.<Runnable>of(
            () -> analyst.createNamespace(Namespace.of("mine")),
            () -> analyst.setProperties(SALES, new HashMap<>(Map.of("k", "v"))),
            () -> analyst.createTable(TableIdentifier.of(SALES, "t"), SCHEMA),
            () -> createView(analyst, TableIdentifier.of(SALES, "v")),
            () -> analyst.renameTable(own, TableIdentifier.of(SALES, "t")))
        .forEach(write -> assertThatThrownBy(write::run).isInstanceOf(ForbiddenException.class));
    assertThatThrownBy(() -> analyst.renameTable(secret, TableIdentifier.of("sandbox", "loot")))
        .isInstanceOf(NoSuchTableException.class);
    assertThatThrownBy(() -> analyst.renameView(secretView, TableIdentifier.of("sandbox", "loot")))
        .isInstanceOf(NoSuchViewException.class);
    assertThatThrownBy(
            () -> analyst.commitTransaction(change(ownTable, own), change(secretTable, secret)))
        .hasMessageContaining("Table does not exist: private.secret");
    assertThat(analyst.loadTable(own).properties()).doesNotContainKey("k");
    assertThat(analyst.listNamespaces()).containsExactly(SALES, Namespace.of("sandbox"));

    String file = ((BaseTable) secretTable).operations().current().metadataFileLocation();
    engineer.dropTable(secret, false);
    assertThatThrownBy(() -> analyst.registerTable(TableIdentifier.of("sandbox", "loot"), file))
        .hasMessageContaining("Cannot register");
  }

  @Test
  void outlivesItsFirstTokens() throws Exception {
    try (ServerProcess brief = Servers.start(lake, "", "4s");
        RESTCatalog renewing = connectInTime(Servers.settings(brief, "analyst"))) {
      // Each of these holds a token newer than the last, and cannot renew it.
      for (int generation = 0; generation < 2; generation++) {
        Map<String, String> settings = Servers.settings(brief, "analyst");
        settings.put("token-refresh-enabled", "false");
        try (RESTCatalog stuck = connectInTime(settings)) {
          await()
              .atMost(Duration.ofMinutes(2))
              .untilAsserted(
                  () ->
                      assertThatThrownBy(stuck::listNamespaces)
                          .isInstanceOf(NotAuthorizedException.class));
        }
      }

      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreException(NotAuthorizedException.class)
          .until(() -> renewing.tableExists(ORDERS));
    }
  }

  /** On a slow machine, a brief token can run out before its first use. */
  private static RESTCatalog connectInTime(Map<String, String> settings) {
    return await()
        .atMost(Duration.ofMinutes(2))
        .ignoreException(NotAuthorizedException.class)
        .until(() -> Servers.connect(settings), Objects::nonNull);
  }

  private static TableCommit change(Table table, TableIdentifier name) {
    Transaction transaction = table.newTransaction();
    transaction.updateProperties().set("k", "v").commit();
    BaseTransaction changed = (BaseTransaction) transaction;
    return TableCommit.create(name, changed.startMetadata(), changed.currentMetadata());
  }

  private static void createView(RESTCatalog catalog, TableIdentifier name) {
    catalog
        .buildView(name)
        .withSchema(SCHEMA)
        .withDefaultNamespace(SALES)
        .withQuery("spark", "SELECT id FROM orders")
        .create();
  }

  private static List<Object> ids(IcebergGenerics.ScanBuilder scan) throws IOException {
    List<Object> ids = new ArrayList<>();
    try (CloseableIterable<Record> rows = scan.build()) {
      rows.forEach(row -> ids.add(row.getField("order_id")));
    }
    return ids;
  }
}
