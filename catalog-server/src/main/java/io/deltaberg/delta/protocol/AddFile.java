package io.deltaberg.delta.protocol;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A data file that joins the table.
 *
 * @param rows the physical row count, or -1 if the log does not give it
 * @param stats the statistics as UTF-8 JSON, empty if there are none; they may lie on disk
 * @param ancient whether the statistics seem to hold a date before 1900
 */
public record AddFile(
    String path,
    Map<String, String> partitionValues,
    @Nullable DeletionVector deletionVector,
    long size,
    long modifiedMillis,
    long rows,
    Supplier<byte[]> stats,
    boolean ancient)
    implements FileAction {}
