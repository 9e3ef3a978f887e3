package io.deltaberg.server;

import static java.util.Objects.requireNonNull;

import io.deltaberg.api.admin.SettingsStatus;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.InputFiles;
import io.deltaberg.config.Settings;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.http.RouteTable;
import io.deltaberg.overlay.Overlays;
import io.deltaberg.storage.wiring.Vendors;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running server. It owns what outlasts a reload of the settings; {@link Generation} has the
 * rest.
 */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private static final Duration POLL = Duration.ofSeconds(1);

  /** The last part opened is closed first, so requests drain while all else still works. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Generations generations;
  private final Reloader reloader;
  private final Scheduler.Queue timers;

  private Server(Settings settings) {
    settings
        .warehouses()
        .forEach(warehouse -> Preflight.checkReadable(new WarehouseLocations(warehouse)));
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    AtomicReference<SettingsStatus> status =
        new AtomicReference<>(
            new SettingsStatus(System.currentTimeMillis(), null, List.of(), List.of()));
    Warehouses catalog = Warehouses.open(settings, meters);
    Scheduler scheduler = own(catalog.scheduler());
    try {
      Overlays databases =
          settings.overlay() == null ? null : own(new Overlays(settings.overlay()));
      generations =
          own(
              new Generations(
                  settings,
                  catalog,
                  new Generation.Shared(meters, databases, () -> requireNonNull(status.get()))));
    } catch (IOException e) {
      close();
      throw new CannotRunException(String.valueOf(e.getMessage()), e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    reloader = new Reloader(generations, status, meters);
    timers = scheduler.queue(3);
    timers.repeat(POLL, POLL, generations::closeReplaced);
  }

  /** Returns once the server listens. */
  public static Server start(Settings settings) {
    return new Server(settings);
  }

  /**
   * Reads the settings again whenever one of their files changes.
   *
   * @param files those that the server's settings came from
   * @return what has the settings read again at once, in the background
   */
  public Runnable watch(InputFiles files, Function<InputFiles, Settings> reader) {
    SettingsWatcher watcher = new SettingsWatcher(files, reader, reloader::reload);
    timers.repeat(POLL, POLL, watcher::poll);
    return () ->
        timers.submit(
            watcher,
            watcher,
            heap -> {
              watcher.reloadNow();
              return true;
            });
  }

  /** Starts rechecks and clean-up, also for the warehouses of later settings. */
  public void startMaintenance() {
    generations.startMaintenance();
  }

  /** Has the JVM compile the translation in the background, ahead of the first large table. */
  public synchronized void warmUp() {
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    own(new WarmUp(generations.current().catalog().scheduler(), temporary)).start();
  }

  Reloader reloader() {
    return reloader;
  }

  Generations generations() {
    return generations;
  }

  public static CredentialVendor vendor(Warehouse warehouse, VendingSettings vending) {
    WarehouseLocations locations = warehouse.locations();
    return Vendors.open(
        locations.lakes(),
        locations.explicit().values(),
        locations.metadataRoot(),
        warehouse.settings().catalog(),
        warehouse.settings().storage(),
        vending);
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  /** Where the server listens, with no trailing slash. */
  public URI uri() {
    return generations.uri();
  }

  public RouteTable routes() {
    return generations.current().routes();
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
