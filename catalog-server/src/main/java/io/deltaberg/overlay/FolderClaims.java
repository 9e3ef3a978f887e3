package io.deltaberg.overlay;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Which name each folder was given to. Clients can write a table's metadata files, so credentials
 * and deletions go by these records and never by what the metadata says. No two folders overlap.
 */
final class FolderClaims {
  enum State {
    /** Given to a staged create, whose client may be writing data there. */
    STAGED,
    LIVE,
    /** Its owner is gone, but the files may remain, still under that owner's grants. */
    DROPPED
  }

  record Claim(String folder, String warehouse, TableIdentifier owner, State state) {}

  private static final String LIVE_OWNER =
      "catalog_name = ? AND table_namespace = ? AND table_name = ? AND state = 'LIVE'";

  private final Sql sql;
  private final String warehouse;

  FolderClaims(Sql sql, String warehouse) {
    this.sql = sql;
    this.warehouse = warehouse;
  }

  static void createTable(Sql sql) {
    sql.update(
        """
        CREATE TABLE deltaberg_folders (
          folder VARCHAR(1000) PRIMARY KEY,
          catalog_name VARCHAR(255) NOT NULL,
          table_namespace VARCHAR(255) NOT NULL,
          table_name VARCHAR(255) NOT NULL,
          state VARCHAR(16) NOT NULL)
        """);
    sql.update(
        "CREATE INDEX deltaberg_folders_by_name"
            + " ON deltaberg_folders (catalog_name, table_namespace, table_name)");
  }

  /** The folder of a table or view that exists. */
  Optional<String> folderOf(TableIdentifier name) {
    return select(LIVE_OWNER, warehouse, JdbcNames.stored(name.namespace()), name.name()).stream()
        .map(Claim::folder)
        .findFirst();
  }

  /** Whether the warehouse has a table or view in a folder. */
  boolean anyLiveIn(String folder) {
    return !select(
            "catalog_name = ? AND state = 'LIVE' AND substr(folder, 1, length(?)) = ? LIMIT 1",
            warehouse,
            folder,
            folder)
        .isEmpty();
  }

  /** Claims at, above or below a location, in any warehouse. Some disks ignore case. */
  List<Claim> overlapping(String location) {
    String prefix = location + "/";
    return select(
        "lower(substr(?, 1, length(folder) + 1)) = lower(folder || '/')"
            + " OR lower(substr(folder, 1, length(?))) = lower(?)",
        prefix,
        prefix,
        prefix);
  }

  void put(String folder, TableIdentifier owner, State state) {
    remove(folder);
    sql.update(
        "INSERT INTO deltaberg_folders VALUES (?, ?, ?, ?, ?)",
        folder,
        warehouse,
        JdbcNames.stored(owner.namespace()),
        owner.name(),
        state.name());
  }

  void remove(String folder) {
    sql.update("DELETE FROM deltaberg_folders WHERE folder = ?", folder);
  }

  void rename(TableIdentifier from, TableIdentifier to) {
    folderOf(from).ifPresent(folder -> put(folder, to, State.LIVE));
  }

  void drop(TableIdentifier name) {
    folderOf(name).ifPresent(folder -> put(folder, name, State.DROPPED));
  }

  private List<Claim> select(String condition, String... arguments) {
    return sql.query(
        row ->
            new Claim(
                row.getString("folder"),
                row.getString("catalog_name"),
                JdbcNames.parse(row.getString("table_namespace"), row.getString("table_name")),
                State.valueOf(row.getString("state"))),
        "SELECT * FROM deltaberg_folders WHERE " + condition,
        arguments);
  }
}
