package io.deltaberg.api.admin;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.Streams;
import io.deltaberg.auth.Principal;
import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.Securable;
import io.deltaberg.catalog.LoadedTable;
import io.deltaberg.catalog.TableStatus;
import io.deltaberg.catalog.TableStatus.State;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.TableSettingsText;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.RouteTable;
import io.deltaberg.publish.ReaderFit;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** What operators and the web page ask: the state of tables, and a refresh. */
public final class AdminRoutes {
  private static final String WAREHOUSES = "/admin/v1/warehouses";
  private static final String TABLE =
      WAREHOUSES + "/{warehouse}/namespaces/{namespace}/tables/{table}";

  /** Each check costs two storage calls, and an open page asks for the list twice a minute. */
  private static final int MAX_CHECKS = 500;

  /** The state of the settings is for an admin of everything, as it may name any warehouse. */
  private record Overview(
      List<String> warehouses, List<String> administered, @Nullable SettingsStatus settings) {}

  private record Refusal(String reason, String remedy) {}

  private record Details(
      @JsonUnwrapped TableEntry entry,
      boolean mayRefresh,
      @Nullable Map<String, @Nullable Object> settings,
      List<ReaderFit> readers,
      Map<String, String> leftOut,
      @Nullable PublishedTable published,
      @Nullable Refusal refusal) {}

  private record Refreshed(long deltaVersion, String metadataLocation) {}

  private AdminRoutes() {}

  public static void addTo(
      RouteTable routes, Warehouses catalog, Supplier<SettingsStatus> settings) {
    routes
        .add("GET", WAREHOUSES, Access.SIGNED_IN, call -> warehouses(call, catalog, settings.get()))
        .add("GET", WAREHOUSES + "/{warehouse}/tables", Access.SEE, AdminRoutes::tables)
        .add("GET", TABLE, Access.READ, AdminRoutes::details)
        .add("POST", TABLE + "/refresh", Access.ADMIN, AdminRoutes::refresh);
  }

  private static void warehouses(Call call, Warehouses catalog, SettingsStatus settings) {
    List<String> names =
        catalog.warehouses().stream().filter(call.caller()::sees).map(Warehouse::name).toList();
    Principal caller = call.principal();
    send(
        call,
        new Overview(
            names,
            names.stream().filter(name -> caller.may(Privilege.ADMIN, Securable.of(name))).toList(),
            caller.may(Privilege.ADMIN, Securable.EVERYTHING) ? settings : null));
  }

  /** Translates nothing, so that opening the page on a large lake sets off little work. */
  private static void tables(Call call) {
    long askedAt = System.currentTimeMillis();
    Warehouse warehouse = call.warehouse();
    Map<TableIdentifier, TableStatus> states = new LinkedHashMap<>();
    warehouse.allTables().stream()
        .filter(table -> call.caller().may(Privilege.READ, warehouse, table))
        .forEach(table -> states.put(table, warehouse.status(table)));
    List<TableIdentifier> current =
        states.keySet().stream()
            .filter(table -> warehouse.status(table).state() == State.CURRENT)
            .limit(MAX_CHECKS)
            .toList();
    Streams.forEachPair(current.stream(), warehouse.check(current).stream(), states::put);
    List<TableEntry> entries =
        states.entrySet().stream()
            .map(table -> TableEntry.of(table.getKey(), table.getValue(), askedAt))
            .toList();
    send(call, Map.of("tables", entries));
  }

  private static void details(Call call) throws IOException {
    long askedAt = System.currentTimeMillis();
    CompletableFuture<LoadedTable> load = call.warehouse().loadAsync(call.table());
    call.await(load.handle((loaded, failure) -> true), finished -> describe(call, load, askedAt));
  }

  private static void describe(Call call, CompletableFuture<LoadedTable> load, long askedAt) {
    Warehouse warehouse = call.warehouse();
    TableIdentifier table = call.table();
    Refusal refusal = null;
    LoadedTable loaded = null;
    try {
      loaded = load.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TableRefusedException refused) {
        refusal = new Refusal(refused.reason(), refused.remedy());
        call.caller().audit("refuse", Caller.securable(warehouse, table), refused.reason());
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
    // A load within max-staleness does not look at the log, so this may have to.
    TableEntry entry = TableEntry.of(table, warehouse.status(table), askedAt);
    if (loaded != null && !entry.confirmed()) {
      entry = TableEntry.of(table, warehouse.check(List.of(table)).get(0), askedAt);
    }
    boolean isAdmin = call.caller().may(Privilege.ADMIN, warehouse, table);
    send(
        call,
        new Details(
            refusal == null ? entry : entry.refused(refusal.reason()),
            isAdmin,
            isAdmin
                ? TableSettingsText.of(warehouse.settings().settingsOf(table.toString()))
                : null,
            loaded == null
                ? List.of()
                : ReaderFit.Basis.of(warehouse.source(table), loaded.publication().table())
                    .allFits(),
            loaded == null ? Map.of() : loaded.publication().table().source().leftOut(),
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
