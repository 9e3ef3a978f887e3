package io.deltaberg.publish;

import io.deltaberg.table.TableEvent;
import io.deltaberg.table.TableRefusedException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table holds and whether it can be served. Figures are -1 if its log cannot be read.
 *
 * @param features the table features that Delta's protocol names or implies
 * @param copyBytes the size of the live files that need repaired copies
 * @param warnings about columns or files that are served, but that some readers stumble on
 * @param readers what decides how each reader fares; null if the table is refused to all
 * @param leftOut the columns that {@code unservable-columns} excludes, each with its cause
 * @param events those of the stored publication
 * @param refusal null if the table is served under its settings
 */
public record Inspection(
    long deltaVersion,
    long files,
    long bytes,
    List<String> features,
    int formatVersion,
    long copyBytes,
    List<String> warnings,
    ReaderFit.@Nullable Basis readers,
    Map<String, String> leftOut,
    List<TableEvent> events,
    @Nullable TableRefusedException refusal) {}
