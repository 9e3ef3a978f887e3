package io.deltaberg.catalog;

import io.deltaberg.concurrent.Parallel;
import java.time.Duration;

/**
 * How a process shares its heap, threads and time among tables.
 *
 * @param places jobs of one kind that run at a time in a warehouse. They mostly wait on storage
 * @param largeJobs jobs with large reservations that run at a time in the process
 * @param loadWait how long a load waits for a translation; under the 60 s of common proxies
 */
record SchedulerLimits(long heapBytes, int places, int largeJobs, Duration loadWait) {
  static SchedulerLimits defaults() {
    return new SchedulerLimits(
        Runtime.getRuntime().maxMemory(),
        Math.max(32, 4 * Parallel.CORES),
        Math.max(4, Parallel.CORES),
        Duration.ofSeconds(50));
  }
}
