package io.deltaberg.delta.protocol;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A data file that joins the table.
 *
 * @param partitionValues by physical name; a NULL value is absent
 * @param rows the physical row count, or -1 if the log does not give it
 * @param stats the statistics as UTF-8 JSON, empty if there are none; they may lie on disk
 * @param loggedInUtc whether its commit names a writer whose partition values are always in UTC
 */
public record AddFile(
    String path,
    Map<String, String> partitionValues,
    @Nullable DeletionVector deletionVector,
    Spelling spelling,
    long size,
    long modifiedMillis,
    long rows,
    Supplier<byte[]> stats,
    boolean loggedInUtc)
    implements FileAction {

  public AddFile withPath(String other) {
    return copy(other, stats, loggedInUtc);
  }

  /** The same file with its statistics in the heap, for a caller that reads them more than once. */
  public AddFile withStatsFetched() {
    byte[] fetched = stats.get();
    return copy(path, () -> fetched, loggedInUtc);
  }

  public AddFile asLoggedInUtc() {
    return copy(path, stats, /* loggedInUtc= */ true);
  }

  private AddFile copy(String path, Supplier<byte[]> stats, boolean loggedInUtc) {
    return new AddFile(
        path,
        partitionValues,
        deletionVector,
        spelling,
        size,
        modifiedMillis,
        rows,
        stats,
        loggedInUtc);
  }
}
