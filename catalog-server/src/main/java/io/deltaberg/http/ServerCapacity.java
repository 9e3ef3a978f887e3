package io.deltaberg.http;

import java.time.Duration;

/**
 * How the HTTP server shares its threads and memory. docs/operations.md states the same figures.
 *
 * @param threadsPerWarehouse how many of a warehouse's requests may run at once
 * @param queueWait how long a further request waits while none of those finishes
 * @param bodyDeadline how long a request's body may take to arrive
 * @param bodyBytes the most that the bodies of all requests may hold
 * @param replyBytes the most that replies may hold until they are read
 */
public record ServerCapacity(
    int threadsPerWarehouse,
    Duration queueWait,
    Duration bodyDeadline,
    long bodyBytes,
    long replyBytes) {

  public static ServerCapacity forWarehouses(int count) {
    long heap = Runtime.getRuntime().maxMemory();
    return new ServerCapacity(
        Math.max(8, Math.min(200, 1000 / Math.max(1, count))),
        Duration.ofSeconds(3),
        Duration.ofSeconds(30),
        Math.max(2L * RequestLimits.BODY_BYTES, heap / 16),
        heap / 4);
  }
}
