package io.deltaberg.api.iceberg;

import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.Route;
import io.deltaberg.http.RouteTable;
import java.util.List;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.Endpoint;

/**
 * What the write and view operations answer without the writable overlay. They are advertised all
 * the same. A client would otherwise fail without asking, with no word of why, and Spark deletes
 * the files of a failed write only after an error that it knows to be final, as a 403 is.
 */
final class ReadOnlyRoutes {
  private static final List<Endpoint> WRITES =
      List.of(
          Endpoint.V1_CREATE_NAMESPACE,
          Endpoint.V1_UPDATE_NAMESPACE,
          Endpoint.V1_DELETE_NAMESPACE,
          Endpoint.V1_CREATE_TABLE,
          Endpoint.V1_UPDATE_TABLE,
          Endpoint.V1_DELETE_TABLE,
          Endpoint.V1_RENAME_TABLE,
          Endpoint.V1_REGISTER_TABLE,
          Endpoint.V1_COMMIT_TRANSACTION,
          Endpoint.V1_CREATE_VIEW,
          Endpoint.V1_UPDATE_VIEW,
          Endpoint.V1_DELETE_VIEW,
          Endpoint.V1_RENAME_VIEW,
          Endpoint.V1_REGISTER_VIEW);

  private ReadOnlyRoutes() {}

  static void addMissingTo(RouteTable routes) {
    addMissing(routes, WRITES, ReadOnlyRoutes::refuseWrite);
    addMissing(
        routes,
        List.of(Endpoint.V1_LOAD_VIEW, Endpoint.V1_VIEW_EXISTS),
        call -> {
          throw Caller.noSuchView(call.table());
        });
  }

  private static void addMissing(RouteTable routes, List<Endpoint> all, Route.Handler handler) {
    for (Endpoint endpoint : all) {
      if (!routes.has(endpoint.httpMethod(), endpoint.path())) {
        routes.add(endpoint, Access.SEE, handler);
      }
    }
  }

  private static void refuseWrite(Call call) {
    boolean onTable = call.hasPathParameter("table");
    throw call.caller()
        .denied(
            onTable ? Caller.securable(call.warehouse(), call.table()) : call.warehouse().name(),
            "read-only",
            new ForbiddenException(
                "%s read-only here: the tables of this catalog are Delta's, and only a Delta writer"
                    + " may change them. To keep Iceberg tables and views beside them, start"
                    + " deltaberg with --writable",
                onTable ? "Table " + call.table() + " is" : "Everything is"));
  }
}
