package io.deltaberg.cli.report;

import io.deltaberg.storage.StorageException;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableRefusedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Why a command could not do its work on one table.
 *
 * @param remedy null unless the table is refused
 */
public record Problem(String reason, @Nullable String remedy) {
  public static Problem of(RuntimeException e) {
    if (e instanceof TableRefusedException refusal) {
      return new Problem(refusal.reason(), refusal.remedy());
    }
    LoggerFactory.getLogger(Problem.class).debug("A table failed", e);
    boolean expected =
        e instanceof StorageException
            || e instanceof NoDeltaTableException
            || e instanceof NoSuchTableException;
    return new Problem(expected ? String.valueOf(e.getMessage()) : e.toString(), null);
  }

  public String status() {
    return remedy == null ? "failed" : "refused";
  }

  public void addTo(Grid grid) {
    grid.note("Cause: " + reason);
    if (remedy != null) {
      grid.note("Remedy: " + remedy);
    }
  }
}
