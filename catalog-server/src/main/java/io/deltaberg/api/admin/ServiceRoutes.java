package io.deltaberg.api.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.Route;
import io.deltaberg.http.RouteTable;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.apache.iceberg.exceptions.ForbiddenException;

/** What the server says about itself: health, metrics and the description of its API. */
public final class ServiceRoutes {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private ServiceRoutes() {}

  public static void addTo(RouteTable routes, PrometheusMeterRegistry meters) {
    // Readiness asks no store: an outage there would take every replica out at once, and with them
    // the warehouses that still work. Once the server is stopping, Jetty answers 503 for it.
    Route.Handler up = call -> call.json(Map.of("status", "up"));
    routes.add("GET", "/health/live", Access.PUBLIC, up);
    routes.add("GET", "/health/ready", Access.PUBLIC, up);
    routes.add(
        "GET",
        "/metrics",
        Access.SIGNED_IN,
        call -> {
          Caller caller = call.caller();
          if (!caller.principal().isListed()) {
            throw caller.denied(
                "/metrics",
                "no grant",
                new ForbiddenException("No grant is to %s", caller.principal()));
          }
          call.reply(PROMETHEUS_TEXT, meters.scrape().getBytes(UTF_8));
        });
    routes.add("GET", "/openapi.yaml", Access.PUBLIC, ServiceRoutes::describeApi);
  }

  private static void describeApi(Call call) throws IOException {
    try (InputStream yaml = ServiceRoutes.class.getResourceAsStream("/openapi/deltaberg.yaml")) {
      call.reply("application/yaml", requireNonNull(yaml, "openapi/deltaberg.yaml").readAllBytes());
    }
  }
}
