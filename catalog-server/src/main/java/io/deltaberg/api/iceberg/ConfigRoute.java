package io.deltaberg.api.iceberg;

import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.RequestAuthorizer;
import io.deltaberg.http.Route;
import io.deltaberg.http.RouteTable;
import io.deltaberg.http.UrlNames;
import java.util.List;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.responses.ConfigResponse;

/** A client's first request, which tells it its prefix and which operations there are. */
final class ConfigRoute {
  private final RequestAuthorizer gate;

  ConfigRoute(RequestAuthorizer gate) {
    this.gate = gate;
  }

  void addTo(RouteTable routes) {
    routes.add("GET", "/v1/config", Access.SIGNED_IN, call -> config(call, routes));
  }

  private void config(Call call, RouteTable routes) {
    List<Endpoint> endpoints =
        routes.all().stream()
            .filter(Route::isIcebergEndpoint)
            .map(route -> Endpoint.create(route.method(), route.path()))
            .toList();
    ConfigResponse.Builder config = ConfigResponse.builder().withEndpoints(endpoints);
    String name = call.query("warehouse");
    if (name != null && !name.isEmpty()) {
      config.withOverride("prefix", UrlNames.encode(gate.warehouse(call.caller(), name).name()));
    }
    call.json(config.build());
  }
}
