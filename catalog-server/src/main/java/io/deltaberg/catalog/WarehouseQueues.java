package io.deltaberg.catalog;

import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.concurrent.Scheduler.Queue;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * One warehouse's queues in the scheduler. Each kind of work has its own, so that a lake's worth of
 * first loads or clean-ups never delays a table that readers already rely on.
 *
 * @param background translations that polling and storage events ask for
 * @param timers the short tasks that look for maintenance that is due
 */
record WarehouseQueues(
    Queue firstLoads, Queue catchUps, Queue background, Queue maintenance, Queue timers) {
  static WarehouseQueues open(
      Scheduler scheduler, int places, String warehouse, MeterRegistry meters) {
    BiFunction<String, Queue, Queue> metered =
        (name, queue) -> {
          Tags tags = Tags.of("warehouse", warehouse, "queue", name);
          Gauge.builder("deltaberg.jobs.waiting", queue::waiting)
              .description("Jobs that wait for a place, for their table or for heap")
              .tags(tags)
              .register(meters);
          Gauge.builder("deltaberg.jobs.running", queue::running)
              .description("Jobs that have a thread")
              .tags(tags)
              .register(meters);
          return queue;
        };
    return new WarehouseQueues(
        metered.apply("first_load", scheduler.queue(places)),
        metered.apply("catch_up", scheduler.urgentQueue(places)),
        metered.apply("background", scheduler.queue(Math.max(1, places / 2))),
        metered.apply("maintenance", scheduler.queue(Math.max(1, places / 4))),
        scheduler.queue(2));
  }

  /** Ends the work that no request waits for. */
  void closeBackground() {
    List.of(background, maintenance, timers).forEach(Queue::close);
  }

  boolean isIdle() {
    return Stream.of(firstLoads, catchUps, background, maintenance, timers)
        .allMatch(queue -> queue.running() == 0);
  }

  void close() {
    List.of(firstLoads, catchUps, background, maintenance, timers).forEach(Queue::close);
  }
}
