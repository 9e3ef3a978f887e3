package io.deltaberg.refresh;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.RefreshSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;

/** The background refresh that the warehouses' settings ask for. Loads never depend on it. */
public final class Refresher implements AutoCloseable {
  private final List<TimedRefresh> timers = new ArrayList<>();
  private final List<EventRefresh> events = new ArrayList<>();
  private final List<SqsListener> queues = new ArrayList<>();

  /** Makes no call to storage or a queue until it is started. */
  public Refresher(Warehouses catalog, MeterRegistry registry) {
    for (Warehouse warehouse : catalog.warehouses()) {
      RefreshSettings settings = warehouse.settings().refresh();
      if (settings.poll() != null || settings.cron() != null) {
        timers.add(
            new TimedRefresh(
                warehouse,
                catalog.scheduler(),
                new RefreshMeters(registry, warehouse.name(), "timer")));
      }
      if (settings.sqs() != null || settings.webhookSecrets() != null) {
        RefreshMeters meters = new RefreshMeters(registry, warehouse.name(), "event");
        EventRefresh refresh = new EventRefresh(warehouse, catalog.scheduler(), meters);
        events.add(refresh);
        if (settings.sqs() != null) {
          queues.add(
              new SqsListener(
                  settings.sqs(),
                  warehouse.settings().storage(),
                  catalog.scheduler(),
                  refresh,
                  meters));
        }
      }
    }
  }

  public void start() {
    timers.forEach(TimedRefresh::start);
    for (SqsListener queue : queues) {
      queue.start();
    }
  }

  /** The warehouses that take events from the holder of a webhook secret. */
  public List<EventRefresh> trusting(String secret) {
    return events.stream().filter(warehouse -> warehouse.trusts(secret)).toList();
  }

  @Override
  public void close() {
    for (SqsListener queue : queues) {
      queue.close();
    }
    timers.forEach(TimedRefresh::close);
    events.forEach(EventRefresh::close);
  }
}
