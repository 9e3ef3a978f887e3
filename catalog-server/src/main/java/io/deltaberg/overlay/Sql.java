package io.deltaberg.overlay;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** Statements within one transaction. */
record Sql(Connection connection) {
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  int update(String sql, String... arguments) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, arguments);
      return statement.executeUpdate();
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Failed to execute: %s", sql);
    }
  }

  <T> List<T> query(RowReader<T> reader, String sql, String... arguments) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, arguments);
      List<T> results = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          results.add(reader.read(rows));
        }
      }
      return results;
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Failed to execute: %s", sql);
    }
  }

  /** Makes a {@code JdbcCatalog} run its statements in this transaction. */
  JdbcClientPool asPool() {
    return new JdbcClientPool(1, "", Map.of()) {
      @Override
      public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
          throws SQLException {
        return action.run(connection);
      }
    };
  }

  private static void bind(PreparedStatement statement, String... arguments) throws SQLException {
    for (int i = 0; i < arguments.length; i++) {
      statement.setString(i + 1, arguments[i]);
    }
  }
}
