package io.deltaberg.server;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.http.RestServer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** The generation that serves, and the earlier ones until their requests and jobs have ended. */
final class Generations implements AutoCloseable {
  private final Generation.Shared shared;
  private final RestServer rest;

  /** Oldest first. The last one serves. */
  private final List<Generation> open = new ArrayList<>();

  private boolean maintains;

  /** Returns once the server listens. */
  Generations(Settings settings, Warehouses catalog, Generation.Shared shared) throws IOException {
    this.shared = shared;
    Generation first = new Generation(settings, catalog, shared, null);
    try {
      rest = RestServer.start(settings, first.routing(), shared.meters());
    } catch (IOException | RuntimeException e) {
      first.closeAllBut(null);
      throw e;
    }
    open.add(first);
    first.notIn(null).forEach(this::startBackgroundWork);
  }

  synchronized void startMaintenance() {
    maintains = true;
    current().catalog().warehouses().forEach(Warehouse::startMaintenance);
  }

  private synchronized void startBackgroundWork(RunningWarehouse running) {
    if (maintains) {
      running.warehouse().startMaintenance();
    }
    running.refresher().start();
  }

  URI uri() {
    return rest.uri();
  }

  synchronized Generation current() {
    if (open.isEmpty()) {
      throw new CannotRunException("the server has stopped");
    }
    return open.get(open.size() - 1);
  }

  /**
   * Serves every request from now on under these settings. If it throws, nothing has changed. Calls
   * must not overlap. The slow part holds no lock, so a silent store cannot hold up a shutdown.
   */
  void advance(Settings settings) {
    Generation earlier = current();
    try {
      settings.warehouses().stream()
          .filter(warehouse -> !earlier.settings().warehouses().contains(warehouse))
          .forEach(warehouse -> Preflight.checkReadable(new WarehouseLocations(warehouse)));
      swap(earlier, new Generation(settings, earlier.catalog().with(settings), shared, earlier));
    } finally {
      forgetGone(settings);
    }
  }

  private synchronized void swap(Generation earlier, Generation next) {
    if (open.isEmpty()) {
      next.closeAllBut(earlier);
      return;
    }
    for (RunningWarehouse added : next.notIn(earlier)) {
      Warehouse warehouse = added.warehouse();
      Warehouse replaced = earlier.catalog().warehouse(warehouse.name()).orElse(null);
      if (replaced == null) {
        // A warehouse of this name may have been removed a moment ago, and still have its gauges.
        forget(warehouse.name(), Gauge.class);
      }
      warehouse.putInService(shared.meters(), replaced);
    }
    open.add(next);
    rest.use(next.routing(), next.catalog().warehouses().size());
    earlier.notIn(next).forEach(RunningWarehouse::stopBackgroundWork);
    next.notIn(earlier).forEach(this::startBackgroundWork);
  }

  /**
   * Closes the replaced generations that nothing uses any more. It goes in order, because a request
   * of an old one may use a warehouse that a later one was the last to have.
   *
   * @return whether none is left
   */
  synchronized boolean closeReplaced() {
    while (open.size() > 1
        && open.get(0).routing().isIdle()
        && open.get(0).notIn(open.get(1)).stream().allMatch(each -> each.warehouse().drain())) {
      Generation oldest = open.remove(0);
      oldest.closeAllBut(open.get(0));
      forgetGone(oldest.settings());
    }
    return open.size() <= 1;
  }

  /** Drops the meters of those of these warehouses that no open generation has. */
  private synchronized void forgetGone(Settings settings) {
    settings.warehouses().stream()
        .map(WarehouseSettings::name)
        .filter(name -> open.stream().allMatch(each -> each.catalog().warehouse(name).isEmpty()))
        .forEach(name -> forget(name, Meter.class));
  }

  private void forget(String warehouse, Class<? extends Meter> kind) {
    shared.meters().getMeters().stream()
        .filter(
            meter -> kind.isInstance(meter) && warehouse.equals(meter.getId().getTag("warehouse")))
        .forEach(shared.meters()::remove);
    rest.forget(warehouse);
  }

  /** Requests drain first, while all else still works. */
  @Override
  public synchronized void close() {
    rest.close();
    current().notIn(null).forEach(RunningWarehouse::stopBackgroundWork);
    current().catalog().scheduler().close();
    while (!open.isEmpty()) {
      open.remove(0).closeAllBut(open.isEmpty() ? null : open.get(0));
    }
  }
}
