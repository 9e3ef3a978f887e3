package io.deltaberg.catalog;

import io.deltaberg.table.TableRefusedException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What this process last learned about a table.
 *
 * @param deltaVersion the last version that it saw published
 * @param checkedAt when it last compared the table with its log
 * @param behindSince when it first knew of work that is still not done; null unless behind
 * @param translating whether a translation is running or waiting for its turn
 * @param refusal null unless refused
 * @param fault why the last translation failed, if it did so for another cause than a refusal
 */
public record TableStatus(
    State state,
    @Nullable Long deltaVersion,
    @Nullable Instant checkedAt,
    @Nullable Instant behindSince,
    boolean translating,
    @Nullable TableRefusedException refusal,
    @Nullable String fault) {

  static final TableStatus NOT_LOADED =
      new TableStatus(State.NOT_LOADED, null, null, null, false, null, null);

  TableStatus behindSince(Instant time) {
    return new TableStatus(State.BEHIND, deltaVersion, checkedAt, time, translating, null, fault);
  }

  public enum State {
    NOT_LOADED,
    CURRENT,
    BEHIND,
    REFUSED
  }
}
