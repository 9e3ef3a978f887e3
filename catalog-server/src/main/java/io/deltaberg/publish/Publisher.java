package io.deltaberg.publish;

import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's Iceberg metadata in step with its Delta log. It caches no table; callers run one
 * call at a time per table, except for {@link #isCurrent}.
 *
 * <p>Methods throw {@link TableRefusedException}, {@link NoDeltaTableException}, or {@code
 * StorageException} when the store fails or a newer release owns the stored metadata.
 */
public final class Publisher implements AutoCloseable {
  public Publisher(Clock clock) {}

  /** Whether no commit has followed a publication, in at most two storage calls. */
  public boolean isCurrent(TableSource table, Publication publication) {
    throw new UnsupportedOperationException();
  }

  /**
   * Publishes every commit that finished before this call.
   *
   * @param cached the last result for this table, or null to resume from storage
   */
  public Publication publish(TableSource table, @Nullable Publication cached) {
    throw new UnsupportedOperationException();
  }

  /** Like publish, but first adopts other replicas' work and checks our own files for damage. */
  public Publication recheck(TableSource table, Publication cached) {
    throw new UnsupportedOperationException();
  }

  /** Like recheck, and then expires snapshots and deletes the files that nothing needs. */
  public Publication cleanUp(TableSource table, @Nullable Publication cached) {
    throw new UnsupportedOperationException();
  }

  /** Publishes the current snapshot alone, and at once deletes all that only history needed. */
  public Publication forgetHistory(TableSource table) {
    throw new UnsupportedOperationException();
  }

  /** Writes nothing, and reports a refusal in place of throwing it. */
  public Inspection inspect(TableSource table) {
    throw new UnsupportedOperationException();
  }

  /** Opens every file. What it finds binds each server from its next recheck. */
  public Verification verify(TableSource table) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
