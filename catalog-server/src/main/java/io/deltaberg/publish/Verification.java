package io.deltaberg.publish;

import java.util.List;

/**
 * The outcome of checking a publication against the log and every file's footer.
 *
 * @param rows what {@code count(*)} must return
 * @param faults one sentence for each fault found
 */
public record Verification(long deltaVersion, long files, long rows, List<String> faults) {}
