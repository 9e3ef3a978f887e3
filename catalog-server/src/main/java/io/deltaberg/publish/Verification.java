package io.deltaberg.publish;

import java.util.List;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of checking a publication against the log and every file's footer.
 *
 * @param rows what {@code count(*)} must return
 * @param faults one sentence for each fault found
 * @param dataFile the location of some data file in the table's own folders, if it has one
 */
public record Verification(
    long deltaVersion,
    long files,
    long rows,
    Schema schema,
    List<String> faults,
    String metadataLocation,
    @Nullable String dataFile) {}
