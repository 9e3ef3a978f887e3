package io.deltaberg.catalog;

import java.time.Duration;

/**
 * How a catalog shares its threads and time.
 *
 * @param firstLoads many, as small ones mostly wait on storage; the log reader admits few large
 *     ones
 * @param loadWait how long a load waits for a translation; under the 60 s of common proxies
 * @param copyTurn how long a translation that may copy data keeps others waiting
 * @param tick how often due background work is looked for
 */
record SchedulerLimits(
    int firstLoads, int catchUps, int upkeep, Duration loadWait, Duration copyTurn, Duration tick) {

  static SchedulerLimits defaults() {
    int cores = Runtime.getRuntime().availableProcessors();
    return new SchedulerLimits(
        Math.max(32, 4 * cores),
        Math.max(16, 4 * cores),
        Math.max(8, cores),
        Duration.ofSeconds(50),
        Duration.ofSeconds(5),
        Duration.ofMillis(500));
  }
}
