package io.deltaberg.directory.hive;

import com.google.common.net.HostAndPort;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import io.deltaberg.storage.StorageDeniedException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.UnknownDBException;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/** A pool of connections to one metastore, each opened when it is first needed. Thread-safe. */
final class ThriftConnections implements AutoCloseable {
  private static final int DEFAULT_PORT = 9083;

  /** The protocol has no exception for a denial, so authorizers say it in words. */
  private static final Pattern DENIAL =
      Pattern.compile("(?i)AccessControlException|permission denied");

  /** One call. */
  interface Request<T> {
    T send(ThriftHiveMetastore.Client metastore) throws TException;
  }

  private final HostAndPort address;
  private final int timeoutMillis;

  /** The most recently used comes first, so a quiet server keeps one connection open. */
  private final BlockingDeque<Connection> idle = new LinkedBlockingDeque<>();

  private volatile boolean closed;

  ThriftConnections(URI uri, Duration timeout, int size) {
    // URI.getHost is null for a name with an underscore, as containers often have.
    this.address = HostAndPort.fromString(uri.getAuthority()).withDefaultPort(DEFAULT_PORT);
    this.timeoutMillis = (int) timeout.toMillis();
    Stream.generate(Connection::new).limit(size).forEach(idle::add);
  }

  /** Empty if the metastore says that the database or table does not exist. */
  <T> Optional<T> call(Request<T> request) {
    Connection connection = borrow();
    try {
      return Optional.of(connection.send(request));
    } catch (NoSuchObjectException | UnknownDBException missing) {
      return Optional.empty();
    } catch (TException | RuntimeException e) {
      connection.close();
      if (e instanceof MetaException && DENIAL.matcher(String.valueOf(e.getMessage())).find()) {
        throw new StorageDeniedException("The Hive Metastore denied access: " + e.getMessage(), e);
      }
      // A MetaException can quote the URL of the metastore's database, with its password.
      throw unavailable(
          e instanceof MetaException
              ? "it reports a fault, which its own log describes"
              : String.valueOf(e.getMessage()),
          isTimeout(e));
    } finally {
      idle.addFirst(connection);
      if (closed) {
        connection.close();
      }
    }
  }

  private Connection borrow() {
    try {
      Connection connection = idle.pollFirst(timeoutMillis, TimeUnit.MILLISECONDS);
      if (connection != null) {
        return connection;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw unavailable("all connections are busy", /* isSilent= */ true);
  }

  private static boolean isTimeout(Exception e) {
    return e.getCause() instanceof SocketTimeoutException;
  }

  private MetastoreUnavailableException unavailable(String why, boolean isSilent) {
    return new MetastoreUnavailableException(
        "The Hive Metastore at %s gave no usable answer: %s".formatted(address, why),
        isSilent ? MetastoreUnavailableException.SHORT_PAUSE : Duration.ZERO,
        null);
  }

  @Override
  public void close() {
    closed = true;
    idle.forEach(Connection::close);
  }

  /** Used by one thread at a time. */
  private final class Connection {
    private volatile ThriftHiveMetastore.@Nullable Client client;

    /**
     * An idle connection may have been closed at the other end. Calls only read, so they repeat.
     */
    <T> T send(Request<T> request) throws TException {
      ThriftHiveMetastore.Client open = client;
      if (open != null) {
        try {
          return request.send(open);
        } catch (TTransportException e) {
          if (isTimeout(e)) {
            throw e;
          }
          close();
        }
      }
      TSocket socket =
          new TSocket(new TConfiguration(), address.getHost(), address.getPort(), timeoutMillis);
      socket.open();
      open =
          new ThriftHiveMetastore.Client(
              new TBinaryProtocol(socket, /* strictRead= */ true, /* strictWrite= */ true));
      client = open;
      return request.send(open);
    }

    void close() {
      ThriftHiveMetastore.Client open = client;
      client = null;
      if (open != null) {
        open.getInputProtocol().getTransport().close();
      }
    }
  }
}
