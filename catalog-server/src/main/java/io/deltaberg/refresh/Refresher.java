package io.deltaberg.refresh;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.RefreshSettings;
import java.util.Optional;

/** The background refresh that one warehouse's settings ask for. Loads never depend on it. */
public final class Refresher implements AutoCloseable {
  private final Optional<TimedRefresh> timer;
  private final Optional<EventRefresh> events;
  private final Optional<SqsListener> queue;

  /** Makes no call to storage or a queue until it is started. */
  public Refresher(Warehouse warehouse, Scheduler scheduler) {
    RefreshSettings settings = warehouse.settings().refresh();
    if (settings.sqs() != null || settings.webhookSecrets() != null) {
      RefreshMeters meters = new RefreshMeters(warehouse.meters(), warehouse.name(), "event");
      EventRefresh refresh = new EventRefresh(warehouse, scheduler, meters);
      events = Optional.of(refresh);
      queue =
          Optional.ofNullable(settings.sqs())
              .map(
                  url ->
                      new SqsListener(
                          url, warehouse.settings().storage(), scheduler, refresh, meters));
    } else {
      events = Optional.empty();
      queue = Optional.empty();
    }
    timer =
        settings.poll() == null && settings.cron() == null
            ? Optional.empty()
            : Optional.of(
                new TimedRefresh(
                    warehouse,
                    scheduler,
                    new RefreshMeters(warehouse.meters(), warehouse.name(), "timer")));
  }

  public void start() {
    timer.ifPresent(TimedRefresh::start);
    queue.ifPresent(SqsListener::start);
  }

  /** What takes this warehouse's events, if the secret is one of its {@code webhook-secrets}. */
  public Optional<EventRefresh> trusting(String secret) {
    return events.filter(refresh -> refresh.trusts(secret));
  }

  @Override
  public void close() {
    queue.ifPresent(SqsListener::close);
    timer.ifPresent(TimedRefresh::close);
    events.ifPresent(EventRefresh::close);
  }
}
