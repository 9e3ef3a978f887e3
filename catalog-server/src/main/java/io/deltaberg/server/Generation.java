package io.deltaberg.server;

import io.deltaberg.api.admin.AccessRoutes;
import io.deltaberg.api.admin.AdminRoutes;
import io.deltaberg.api.admin.EventRoutes;
import io.deltaberg.api.admin.PageRoutes;
import io.deltaberg.api.admin.ServiceRoutes;
import io.deltaberg.api.admin.SettingsStatus;
import io.deltaberg.api.iceberg.IcebergRoutes;
import io.deltaberg.api.iceberg.NativeObjects;
import io.deltaberg.api.iceberg.OverlayRoutes;
import io.deltaberg.auth.AuthSettings;
import io.deltaberg.auth.Authenticator;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.Settings;
import io.deltaberg.http.RequestAuthorizer;
import io.deltaberg.http.RouteTable;
import io.deltaberg.http.Routing;
import io.deltaberg.overlay.Overlays;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One version of the settings, and all that is built from it. It never changes. A reload builds the
 * next one beside it, sharing each part whose settings are the same.
 */
final class Generation {
  private final Settings settings;
  private final Warehouses catalog;
  private final List<RunningWarehouse> running = new ArrayList<>();
  private final RouteTable routes = new RouteTable();
  private final @Nullable Authenticator authenticator;
  private final @Nullable Overlays overlays;
  private final NativeObjects natives;
  private final Routing routing;

  /**
   * What lasts as long as the process.
   *
   * @param databases of the writable overlay; null if there is none
   */
  record Shared(
      PrometheusMeterRegistry meters,
      @Nullable Overlays databases,
      Supplier<SettingsStatus> status) {}

  /** Starts nothing. If it fails, it closes the warehouses that the earlier one does not have. */
  Generation(Settings settings, Warehouses catalog, Shared shared, @Nullable Generation earlier) {
    this.settings = settings;
    this.catalog = catalog;
    try {
      for (Warehouse warehouse : catalog.warehouses()) {
        running.add(
            Optional.ofNullable(earlier)
                .flatMap(generation -> generation.running(warehouse))
                .orElseGet(() -> RunningWarehouse.open(warehouse, catalog.scheduler())));
      }
      if (earlier != null && earlier.running.equals(running)) {
        overlays = earlier.overlays;
      } else {
        overlays =
            shared.databases() == null ? null : WritableOverlay.open(shared.databases(), catalog);
      }
      authenticator =
          authenticator(settings.auth(), earlier == null ? null : earlier.authenticator);
    } catch (RuntimeException e) {
      closeAllBut(earlier);
      throw e;
    }
    Map<String, CredentialVendor> vendors = new HashMap<>();
    for (RunningWarehouse each : running) {
      if (each.vendor() != null) {
        vendors.put(each.warehouse().name(), each.vendor());
      }
    }
    AdminRoutes.addTo(routes, catalog, shared.status());
    AccessRoutes.addTo(routes, settings.auth());
    EventRoutes.addTo(routes, running.stream().map(RunningWarehouse::refresher).toList());
    PageRoutes.addTo(routes);
    natives = overlays == null ? NativeObjects.NONE : OverlayRoutes.addTo(routes, overlays);
    RequestAuthorizer authorizer =
        IcebergRoutes.addTo(routes, authenticator, catalog, natives, vendors);
    ServiceRoutes.addTo(routes, shared.meters());
    routing = new Routing(routes, authorizer);
  }

  private static @Nullable Authenticator authenticator(
      @Nullable AuthSettings auth, @Nullable Authenticator earlier) {
    if (auth == null) {
      return null;
    }
    return earlier == null ? new Authenticator(auth, InstantSource.system()) : earlier.with(auth);
  }

  Settings settings() {
    return settings;
  }

  Warehouses catalog() {
    return catalog;
  }

  RouteTable routes() {
    return routes;
  }

  Routing routing() {
    return routing;
  }

  NativeObjects natives() {
    return natives;
  }

  /** The warehouses that the other generation does not share. */
  List<RunningWarehouse> notIn(@Nullable Generation other) {
    return running.stream().filter(each -> other == null || !other.running.contains(each)).toList();
  }

  void closeAllBut(@Nullable Generation other) {
    notIn(other).forEach(RunningWarehouse::closeParts);
    catalog.warehouses().stream()
        .filter(warehouse -> other == null || other.running(warehouse).isEmpty())
        .forEach(Warehouse::close);
  }

  private Optional<RunningWarehouse> running(Warehouse warehouse) {
    return running.stream().filter(each -> each.warehouse().equals(warehouse)).findAny();
  }
}
