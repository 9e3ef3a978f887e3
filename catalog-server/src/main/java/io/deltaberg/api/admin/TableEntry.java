package io.deltaberg.api.admin;

import io.deltaberg.catalog.TableStatus;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * A table's name, and what this replica last learned of it.
 *
 * @param version the last Delta version that was published
 * @param confirmed whether it was compared with its log for this very request
 * @param problem why the table is behind or refused
 */
record TableEntry(
    List<String> namespace,
    String name,
    String state,
    boolean confirmed,
    @Nullable Long version,
    @Nullable String problem) {

  static TableEntry of(TableIdentifier table, TableStatus status, long askedAtMillis) {
    return new TableEntry(
        List.of(table.namespace().levels()),
        table.name(),
        status.state().name().toLowerCase(Locale.ROOT).replace('_', '-'),
        status.checkedAt() != null && status.checkedAt().toEpochMilli() >= askedAtMillis,
        status.deltaVersion(),
        problem(status));
  }

  /** A table that its directory refuses has no status of its own. */
  TableEntry refused(String reason) {
    return new TableEntry(namespace, name, "refused", true, version, reason);
  }

  private static @Nullable String problem(TableStatus status) {
    if (status.refusal() != null) {
      return status.refusal().reason();
    }
    if (status.behindSince() == null) {
      return null;
    }
    return Objects.requireNonNullElse(
        status.fault(),
        status.translating() ? "A translation is under way" : "A commit awaits the next load");
  }
}
