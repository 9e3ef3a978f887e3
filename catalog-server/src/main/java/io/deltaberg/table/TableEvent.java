package io.deltaberg.table;

/**
 * A rebuild, a cut in history or a new UUID, as {@code inspect} and the admin route show it.
 *
 * @param time in ISO 8601, in UTC
 */
public record TableEvent(String time, long deltaVersion, String kind, String reason) {}
