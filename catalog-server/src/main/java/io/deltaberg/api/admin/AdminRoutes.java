package io.deltaberg.api.admin;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltaberg.auth.Privilege;
import io.deltaberg.catalog.LoadedTable;
import io.deltaberg.catalog.TableStatus.State;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.RouteTable;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** What operators and the web page ask: the state of tables, and a refresh. */
public final class AdminRoutes {
  private static final String WAREHOUSES = "/admin/v1/warehouses";
  private static final String TABLE =
      WAREHOUSES + "/{warehouse}/namespaces/{namespace}/tables/{table}";

  private record Refusal(String reason, String remedy) {}

  private record Details(
      @JsonUnwrapped TableEntry entry,
      boolean mayRefresh,
      @Nullable PublishedTable published,
      @Nullable Refusal refusal) {}

  private record Refreshed(long deltaVersion, String metadataLocation) {}

  private AdminRoutes() {}

  public static void addTo(RouteTable routes, Warehouses catalog) {
    routes
        .add("GET", WAREHOUSES, Access.SIGNED_IN, call -> warehouses(call, catalog))
        .add("GET", WAREHOUSES + "/{warehouse}/tables", Access.SEE, AdminRoutes::tables)
        .add("GET", TABLE, Access.READ, AdminRoutes::details)
        .add("POST", TABLE + "/refresh", Access.ADMIN, AdminRoutes::refresh);
  }

  private static void warehouses(Call call, Warehouses catalog) {
    List<String> names =
        catalog.warehouses().stream().filter(call.caller()::sees).map(Warehouse::name).toList();
    send(call, Map.of("warehouses", names));
  }

  /** Translates nothing, so that opening the page on a large lake sets off no work. */
  private static void tables(Call call) {
    Warehouse warehouse = call.warehouse();
    List<TableEntry> entries =
        warehouse.allTables().stream()
            .filter(table -> call.caller().may(Privilege.READ, warehouse, table))
            .map(table -> TableEntry.of(table, warehouse.status(table)))
            .toList();
    send(call, Map.of("tables", entries));
  }

  private static void details(Call call) throws IOException {
    CompletableFuture<LoadedTable> load = call.warehouse().loadAsync(call.table());
    call.await(load.handle((loaded, failure) -> true), finished -> describe(call, load));
  }

  private static void describe(Call call, CompletableFuture<LoadedTable> load) {
    Warehouse warehouse = call.warehouse();
    TableIdentifier table = call.table();
    Refusal refusal = null;
    LoadedTable loaded = null;
    try {
      loaded = load.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TableRefusedException refused) {
        refusal = new Refusal(refused.reason(), refused.remedy());
      } else if (warehouse.status(table).state() == State.BEHIND) {
        // Shown as it last was, with the reason that it is behind.
        loaded = warehouse.cached(table).orElseThrow(() -> e);
      } else {
        throw e;
      }
    }
    if (loaded != null) {
      call.caller().audit("load", Caller.securable(warehouse, table), null);
    }
    send(
        call,
        new Details(
            TableEntry.of(table, warehouse.status(table)),
            call.caller().may(Privilege.ADMIN, warehouse, table),
            loaded == null ? null : PublishedTable.of(loaded.publication()),
            refusal));
  }

  private static void refresh(Call call) throws IOException {
    Warehouse warehouse = call.warehouse();
    call.caller().audit("refresh", Caller.securable(warehouse, call.table()), null);
    call.await(
        warehouse.refresh(call.table()),
        loaded ->
            send(
                call,
                new Refreshed(
                    loaded.publication().deltaVersion(), loaded.publication().metadataLocation())));
  }

  private static void send(Call call, Object reply) {
    call.replyHeader("Cache-Control", "no-store").json(reply);
  }
}
