package io.deltaberg.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltaberg.concurrent.Probes;
import io.deltaberg.publish.Publisher;
import java.time.Clock;

/** What all the tables of a catalog share. */
record Workshop(
    Publisher publisher,
    Cache<ServedTable, LoadedTable> cache,
    Lane firstLoads,
    Lane catchUps,
    Lane upkeep,
    Probes probes,
    SchedulerLimits limits,
    Clock clock)
    implements AutoCloseable {

  static Workshop open(long cacheBytes, SchedulerLimits limits, Clock clock) {
    return new Workshop(
        new Publisher(clock),
        Caffeine.newBuilder()
            .maximumWeight(cacheBytes)
            .weigher((ServedTable table, LoadedTable loaded) -> loaded.weight())
            .executor(Runnable::run)
            .recordStats()
            .build(),
        new Lane("first-load", limits.firstLoads(), limits.copyTurn()),
        new Lane("catch-up", limits.catchUps(), limits.copyTurn()),
        new Lane("upkeep", limits.upkeep(), limits.copyTurn()),
        new Probes(),
        limits,
        clock);
  }

  @Override
  public void close() {
    firstLoads.close();
    catchUps.close();
    upkeep.close();
    probes.close();
  }
}
