package io.deltaberg.table;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Why a table, or one version of it, cannot be served exactly, and what the user can do. */
public class UnservableException extends RuntimeException {
  private final String remedy;
  private final long copyBytes;

  public UnservableException(String reason, String remedy) {
    this(reason, remedy, 0, null);
  }

  public UnservableException(
      String reason, String remedy, long copyBytes, @Nullable Throwable cause) {
    super(reason, cause);
    this.remedy = remedy;
    this.copyBytes = copyBytes;
  }

  public static UnservableException brokenLog(String detail) {
    return brokenLog(detail, null);
  }

  public static UnservableException brokenLog(String detail, @Nullable Throwable cause) {
    return new UnservableException(
        "its Delta log is broken: " + detail,
        "Restore the log from a backup, or rewrite the table with a Delta writer",
        0,
        cause);
  }

  public static UnservableException missingDataFile(String location) {
    return new UnservableException(
        "the data file %s is missing".formatted(location),
        "Restore the file from a backup, or remove it from the table");
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  public String remedy() {
    return remedy;
  }

  public long copyBytes() {
    return copyBytes;
  }
}
