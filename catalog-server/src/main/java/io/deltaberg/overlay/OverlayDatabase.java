package io.deltaberg.overlay;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import io.deltaberg.config.OverlaySettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The overlay's database. Each request is one transaction, and writers take turns, across replicas
 * too, so that whatever a writer has checked still holds when it commits.
 */
final class OverlayDatabase implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OverlayDatabase.class);

  /** Raise this when an older release must no longer write to the database. */
  private static final int FORMAT = 1;

  private static final int WAIT_SECONDS = 30;

  private final HikariDataSource pool;
  private final boolean postgres;
  private final Optional<SqliteFile> file;

  /** Writers queue here without a connection, which leaves the pool to readers. */
  private final Lock turn = new ReentrantLock(true);

  /**
   * Connects, and creates the tables if they are missing.
   *
   * @throws IllegalArgumentException if the database cannot be used
   */
  OverlayDatabase(OverlaySettings settings) {
    String url = String.valueOf(settings.database());
    postgres = url.startsWith("jdbc:postgresql:");
    file = SqliteFile.of(url);
    HikariConfig config = new HikariConfig();
    config.setPoolName("overlay");
    config.setJdbcUrl(url);
    config.setUsername(settings.user());
    config.setPassword(settings.password());
    config.setAutoCommit(false);
    config.setIsolateInternalQueries(true);
    config.setMinimumIdle(1);
    config.setConnectionTimeout(TimeUnit.SECONDS.toMillis(5));
    if (postgres) {
      config.setDriverClassName("org.postgresql.Driver");
      config.addDataSourceProperty("socketTimeout", String.valueOf(2 * WAIT_SECONDS));
      // A replica that hangs in its turn must not stop the others for good.
      config.setConnectionInitSql(
          "SET lock_timeout = '%ds'; SET idle_in_transaction_session_timeout = '2min'"
              .formatted(WAIT_SECONDS));
    } else {
      config.setDriverClassName("org.sqlite.JDBC");
      config.addDataSourceProperty("journal_mode", "WAL");
      config.addDataSourceProperty("busy_timeout", String.valueOf(WAIT_SECONDS * 1000));
      // JdbcCatalog finds child namespaces with LIKE.
      config.addDataSourceProperty("case_sensitive_like", "true");
    }
    try {
      pool = new HikariDataSource(config);
    } catch (HikariPool.PoolInitializationException e) {
      throw unusable(e);
    }
    try (Connection connection = pool.getConnection()) {
      prepare(new Sql(connection));
      connection.commit();
    } catch (SQLException | RuntimeException e) {
      pool.close();
      throw unusable(e);
    }
    file.ifPresent(SqliteFile::noteOpened);
  }

  private static IllegalArgumentException unusable(Exception e) {
    Throwable cause = e.getCause() instanceof SQLException ? e.getCause() : e;
    // A driver may quote the URL, whose parameters can hold a password.
    String reason = String.valueOf(cause.getMessage()).replaceAll("jdbc:\\S+", "the URL");
    return new IllegalArgumentException(
        "Cannot use the overlay's database: " + reason.lines().findFirst().orElse(""));
  }

  private void prepare(Sql sql) {
    if (postgres) {
      // Replicas start together, and PostgreSQL's IF NOT EXISTS does not survive a race.
      sql.query(row -> true, "SELECT pg_advisory_xact_lock(hashtext('deltaberg_overlay'))");
    }
    sql.update("CREATE TABLE IF NOT EXISTS deltaberg_overlay (format INTEGER NOT NULL)");
    List<Integer> formats = sql.query(row -> row.getInt(1), "SELECT format FROM deltaberg_overlay");
    if (formats.isEmpty()) {
      sql.update("INSERT INTO deltaberg_overlay VALUES (" + FORMAT + ")");
      FolderClaims.createTable(sql);
      TransactionalJdbcCatalog.createTables(sql);
    } else if (formats.get(0) > FORMAT) {
      throw new IllegalStateException("a newer release of deltaberg wrote it. Upgrade this one");
    }
  }

  /** Runs work that sees one state of the database throughout. */
  <T> T read(Function<Sql, T> work) {
    file.ifPresent(SqliteFile::requireUnchanged);
    try (Connection connection = pool.getConnection()) {
      Sql sql = new Sql(connection);
      if (postgres) {
        sql.update("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      }
      return work.apply(sql);
    } catch (SQLException | UncheckedSQLException e) {
      throw failure(e);
    }
  }

  /**
   * Runs work whose changes all take effect, or none if it throws.
   *
   * @throws CommitStateUnknownException if the database failed while it was committing
   */
  <T> T write(Function<Sql, T> work) {
    file.ifPresent(SqliteFile::requireUnchanged);
    awaitTurn();
    boolean committing = false;
    // The pool rolls back whatever is uncommitted when it gets a connection back.
    try (Connection connection = pool.getConnection()) {
      Sql sql = new Sql(connection);
      if (sql.update("UPDATE deltaberg_overlay SET format = format WHERE format = " + FORMAT) < 1) {
        throw new ServiceUnavailableException(
            "A newer release of deltaberg has upgraded the overlay's database");
      }
      T result = work.apply(sql);
      file.ifPresent(SqliteFile::requireUnchanged);
      committing = true;
      connection.commit();
      return result;
    } catch (SQLException | UncheckedSQLException e) {
      RuntimeException failure = failure(e);
      throw committing ? new CommitStateUnknownException(failure) : failure;
    } finally {
      turn.unlock();
    }
  }

  private void awaitTurn() {
    try {
      if (turn.tryLock(WAIT_SECONDS, TimeUnit.SECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new ServiceUnavailableException("The overlay is busy with other writes. Try again");
  }

  private static RuntimeException failure(Exception e) {
    LOG.warn(
        "The overlay's database failed: {}",
        String.valueOf(e.getCause() == null ? e : e.getCause()));
    return new ServiceUnavailableException(e, "The overlay's database is unavailable. Try again");
  }

  @Override
  public void close() {
    pool.close();
  }
}
