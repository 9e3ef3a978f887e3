package io.deltaberg.api.admin;

import io.deltaberg.auth.AuthSettings;
import io.deltaberg.auth.Principal;
import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.Securable;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.RouteTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows a warehouse's admin who has been granted what, and which tables that comes to. */
public final class AccessRoutes {
  private static final String GRANTEES = "/admin/v1/warehouses/{warehouse}/grantees";

  private record Grant(String privilege, String on) {}

  private record Grantee(String name, List<Grant> grants) {}

  private record ReadableTable(List<String> namespace, String name) {}

  private AccessRoutes() {}

  public static void addTo(RouteTable routes, @Nullable AuthSettings auth) {
    List<Principal> grantees = auth == null ? List.of() : auth.grantees();
    routes.add("GET", GRANTEES, Access.ADMIN, call -> describe(call, grantees));
  }

  private static void describe(Call call, List<Principal> grantees) {
    Warehouse warehouse = call.warehouse();
    String name = call.query("name");
    // The admin of one warehouse does not learn who uses the others.
    boolean seesAll = call.principal().may(Privilege.ADMIN, Securable.EVERYTHING);
    List<Principal> shown =
        grantees.stream()
            .filter(grantee -> seesAll || grantee.sees(Securable.of(warehouse.name())))
            .filter(grantee -> name == null || grantee.name().equals(name))
            .toList();
    Map<String, Object> reply = new LinkedHashMap<>();
    reply.put("grantees", shown.stream().map(grantee -> grantsIn(warehouse, grantee)).toList());
    if (name != null) {
      reply.put("tables", shown.isEmpty() ? List.of() : readable(warehouse, shown.get(0)));
    }
    call.replyHeader("Cache-Control", "no-store").json(reply);
  }

  private static Grantee grantsIn(Warehouse warehouse, Principal grantee) {
    Securable whole = Securable.of(warehouse.name());
    return new Grantee(
        grantee.name(),
        grantee.grants().stream()
            .filter(held -> whole.contains(held.on()) || held.on().contains(whole))
            .map(
                held ->
                    new Grant(
                        held.privilege().name().toLowerCase(Locale.ROOT), held.on().toString()))
            .toList());
  }

  private static List<ReadableTable> readable(Warehouse warehouse, Principal grantee) {
    return warehouse.allTables().stream()
        .filter(table -> grantee.may(Privilege.READ, Caller.securable(warehouse, table)))
        .map(table -> new ReadableTable(List.of(table.namespace().levels()), table.name()))
        .toList();
  }
}
