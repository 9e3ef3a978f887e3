package io.deltaberg.server;

import io.deltaberg.api.admin.AdminRoutes;
import io.deltaberg.api.admin.EventRoutes;
import io.deltaberg.api.admin.PageRoutes;
import io.deltaberg.api.admin.ServiceRoutes;
import io.deltaberg.api.iceberg.IcebergRoutes;
import io.deltaberg.api.iceberg.NativeObjects;
import io.deltaberg.api.iceberg.OverlayRoutes;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.Settings;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.http.RequestAuthorizer;
import io.deltaberg.http.RestServer;
import io.deltaberg.http.RouteTable;
import io.deltaberg.refresh.Refresher;
import io.deltaberg.storage.wiring.Vendors;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. All of its parts are wired together here. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** The last part opened is closed first, so requests drain while all else still works. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final CountDownLatch closed = new CountDownLatch(1);
  private final RouteTable routes = new RouteTable();
  private final URI uri;

  private Server(Settings settings) {
    try {
      uri = wire(settings);
    } catch (IOException e) {
      close();
      throw new CannotRunException(String.valueOf(e.getMessage()), e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns once the server listens. */
  public static Server start(Settings settings) {
    return new Server(settings);
  }

  private URI wire(Settings settings) throws IOException {
    settings
        .warehouses()
        .forEach(warehouse -> Preflight.checkReadable(new WarehouseLocations(warehouse)));
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);

    Warehouses catalog = own(Warehouses.open(settings, meters));
    Map<String, CredentialVendor> vendors = new HashMap<>();
    for (Warehouse warehouse : catalog.warehouses()) {
      Preflight.checkWritable(warehouse);
      VendingSettings vending = warehouse.settings().vending();
      if (vending != null) {
        vendors.put(warehouse.name(), own(vendor(warehouse, vending)));
      }
    }

    Refresher refresher = own(new Refresher(catalog, meters));

    AdminRoutes.addTo(routes, catalog);
    EventRoutes.addTo(routes, refresher);
    PageRoutes.addTo(routes);
    NativeObjects natives =
        settings.overlay() == null
            ? NativeObjects.NONE
            : OverlayRoutes.addTo(routes, own(WritableOverlay.open(settings.overlay(), catalog)));

    RequestAuthorizer gate = IcebergRoutes.addTo(routes, settings, catalog, natives, vendors);
    ServiceRoutes.addTo(routes, meters);
    RestServer rest = own(RestServer.start(settings, gate, routes, meters));
    catalog.startMaintenance();
    refresher.start();
    return rest.uri();
  }

  public static CredentialVendor vendor(Warehouse warehouse, VendingSettings vending) {
    WarehouseLocations layout = warehouse.layout();
    return Vendors.open(
        layout.lakes(),
        layout.explicit().values(),
        layout.metadataRoot(),
        warehouse.settings().storage(),
        vending);
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  /** Where the server listens, with no trailing slash. */
  public URI uri() {
    return uri;
  }

  public RouteTable routes() {
    return routes;
  }

  public void awaitClose() throws InterruptedException {
    closed.await();
  }

  /** Lets the requests in progress finish, and then stops. */
  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not stop cleanly", e);
      }
    }
    closed.countDown();
  }
}
