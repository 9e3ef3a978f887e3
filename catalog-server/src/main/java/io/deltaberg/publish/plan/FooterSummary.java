package io.deltaberg.publish.plan;

import io.deltaberg.datafile.Misreading;
import java.util.Map;

/**
 * What is kept of a data file's footer.
 *
 * @param size the true size, which the log may have wrong
 * @param needsCopy whether it is served from a repaired copy, or must be
 */
public record FooterSummary(
    long size,
    long rows,
    boolean trustStatistics,
    Map<Integer, Misreading> misread,
    boolean needsCopy) {}
