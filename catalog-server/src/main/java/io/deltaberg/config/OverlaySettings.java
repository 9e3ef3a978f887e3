package io.deltaberg.config;

import io.deltaberg.config.error.InvalidSettingException;
import org.jspecify.annotations.Nullable;

/**
 * Where the writable overlay records its namespaces, tables and views.
 *
 * @param database a JDBC URL for SQLite or PostgreSQL; null for a SQLite file in each warehouse
 */
public record OverlaySettings(
    @Nullable String database, @Nullable String user, @Nullable String password) {

  /** What {@code --writable} means when the settings file says nothing more. */
  public static final OverlaySettings DEFAULTS = new OverlaySettings(null, null, null);

  public OverlaySettings {
    if (database != null && !database.matches("jdbc:(postgresql|sqlite):.+")) {
      throw new InvalidSettingException(
          "database", "database must be jdbc:postgresql://HOST/DATABASE or jdbc:sqlite:FILE");
    }
    if (database == null && (user != null || password != null)) {
      throw new InvalidSettingException(
          user != null ? "user" : "password", "user and password need a database");
    }
  }

  /** Leaves out the URL too, because it may hold a password. */
  @Override
  public String toString() {
    return "OverlaySettings[user=" + user + "]";
  }
}
