package io.deltaberg.http;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.rest.Endpoint;

/** All that the server answers. A route cannot be added without the access that it needs. */
public final class RouteTable {
  private final Map<String, Route> routes = new LinkedHashMap<>();

  public RouteTable add(String method, String path, Access access, Route.Handler handler) {
    Route route = new Route(method, path, access, handler);
    if (routes.putIfAbsent(route.toString(), route) != null) {
      throw new IllegalArgumentException("Two routes for " + route);
    }
    return this;
  }

  /** Adds an Iceberg operation, which answers both with and without its prefix. */
  public RouteTable add(Endpoint endpoint, Access access, Route.Handler handler) {
    return add(endpoint.httpMethod(), endpoint.path(), access, handler);
  }

  public List<Route> all() {
    return List.copyOf(routes.values());
  }

  public boolean has(String method, String path) {
    return routes.containsKey(method + " " + path);
  }
}
