package io.deltaberg.delta.commits;

import java.util.Optional;

/** A catalog that may manage the commits of one table, as that table sees it. Thread-safe. */
public interface ManagingCatalog {
  /** The catalog's id for the table, which a managed table repeats in its log. */
  String tableId();

  /** Whether the catalog's last answer was that it manages the table. Makes no call. */
  boolean managesTable();

  /** Asks the catalog. Empty if it does not manage the table's commits. */
  Optional<RatifiedCommits> ratifiedCommits();
}
