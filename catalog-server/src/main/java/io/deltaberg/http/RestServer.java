package io.deltaberg.http;

import com.google.common.base.Throwables;
import io.deltaberg.config.Settings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.http.UriCompliance.Violation;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running HTTP server. */
public final class RestServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RestServer.class);

  /** Under the 30 seconds that Kubernetes allows by default between SIGTERM and SIGKILL. */
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(25);

  /**
   * Longer than a load waits for a translation, and than load balancers keep a connection, of which
   * Google's keep it longest, for 600 s.
   */
  private static final Duration IDLE_LIMIT = Duration.ofSeconds(620);

  /** For health, logins and Jetty itself. They come on top of all that the warehouses may hold. */
  private static final int SPARE_THREADS = 100;

  private static final int ACCEPT_QUEUE = 1024;

  // Names may hold any character. Paths are split while still encoded and never mapped to files
  // here, so what Jetty calls ambiguous is not.
  private static final UriCompliance ENCODED_NAMES =
      UriCompliance.DEFAULT.with(
          "ENCODED_NAMES",
          Violation.AMBIGUOUS_PATH_SEGMENT,
          Violation.AMBIGUOUS_PATH_SEPARATOR,
          Violation.AMBIGUOUS_PATH_ENCODING,
          Violation.SUSPICIOUS_PATH_CHARACTERS);

  private final Server jetty;
  private final GracefulHandler requests;
  private final Dispatcher dispatcher;
  private final int threadsPerWarehouse;
  private final URI uri;

  private RestServer(
      Server jetty,
      GracefulHandler requests,
      Dispatcher dispatcher,
      int threadsPerWarehouse,
      URI uri) {
    this.dispatcher = dispatcher;
    this.threadsPerWarehouse = threadsPerWarehouse;
    this.jetty = jetty;
    this.requests = requests;
    this.uri = uri;
  }

  /**
   * Starts to listen.
   *
   * @throws IOException with a message for the user, if the address or the TLS files will not do
   */
  public static RestServer start(Settings settings, Routing routing, MeterRegistry meters)
      throws IOException {
    ServerCapacity capacity = ServerCapacity.forWarehouses(settings.warehouses().size());
    return start(settings, routing, meters, capacity);
  }

  public static RestServer start(
      Settings settings, Routing routing, MeterRegistry meters, ServerCapacity capacity)
      throws IOException {
    requireSafeHost(settings);
    PemCertificate certificate = settings.tls() == null ? null : new PemCertificate(settings.tls());
    QueuedThreadPool threads =
        new QueuedThreadPool(
            SPARE_THREADS + settings.warehouses().size() * capacity.threadsPerWarehouse());
    threads.setName("http");
    Dispatcher dispatcher = new Dispatcher(routing, capacity, meters);
    GracefulHandler requests = new GracefulHandler(dispatcher);
    Gauge.builder("deltaberg.http.requests.active", requests::getCurrentRequestCount)
        .description("Requests in progress, those that wait for a translation included")
        .register(meters);
    Server jetty = new Server(threads);
    ServerConnector connector = connector(jetty, settings, certificate);
    jetty.addConnector(connector);
    jetty.setHandler(requests);
    jetty.setErrorHandler(new JettyErrors());
    String host = HostPort.normalizeHost(settings.host());
    try {
      connector.open();
    } catch (IOException e) {
      throw new IOException(
          "Cannot listen on %s:%d: %s. Choose another --port or --host"
              .formatted(host, settings.port(), Throwables.getRootCause(e).getMessage()),
          e);
    }
    LifeCycle.start(jetty);
    String scheme = certificate == null ? "http" : "https";
    return new RestServer(
        jetty,
        requests,
        dispatcher,
        capacity.threadsPerWarehouse(),
        URI.create(scheme + "://" + host + ":" + connector.getLocalPort()));
  }

  /**
   * @throws IllegalArgumentException if the server would be open to a network with no auth
   */
  public static void requireSafeHost(Settings settings) {
    try {
      if (settings.auth() == null && !InetAddress.getByName(settings.host()).isLoopbackAddress()) {
        throw new IllegalArgumentException(
            ("Will not listen on %s without 'auth' in the settings, because anyone there could read"
                    + " every table. Add 'auth', or use --host 127.0.0.1")
                .formatted(settings.host()));
      }
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("Cannot find the host " + e.getMessage(), e);
    }
  }

  /** Requests that arrive from now on get this routing, which has this many warehouses. */
  public void use(Routing routing, int warehouses) {
    QueuedThreadPool threads = (QueuedThreadPool) jetty.getThreadPool();
    threads.setMaxThreads(
        Math.max(threads.getMaxThreads(), SPARE_THREADS + warehouses * threadsPerWarehouse));
    dispatcher.use(routing);
  }

  /** Drops what was kept for a warehouse that the settings no longer have. */
  public void forget(String warehouse) {
    dispatcher.forget(warehouse);
  }

  /** Where the server listens, with no trailing slash. */
  public URI uri() {
    return uri;
  }

  /**
   * Stops accepting connections, and lets the requests in progress finish. Jetty's own graceful
   * stop waits for idle connections too, and so cuts off any transfer that pauses for a second.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A connector's future waits for idle connections.
  public void close() {
    for (Connector connector : jetty.getConnectors()) {
      connector.shutdown();
    }
    try {
      requests.shutdown().get(DRAIN_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("Stopping with {} requests unfinished", requests.getCurrentRequestCount());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      LifeCycle.stop(jetty);
    }
  }

  private static ServerConnector connector(
      Server server, Settings settings, @Nullable PemCertificate certificate) {
    HttpConfiguration http = new HttpConfiguration();
    http.setUriCompliance(ENCODED_NAMES);
    http.setRequestHeaderSize(RequestLimits.HEAD_BYTES);
    http.setSendServerVersion(false);
    // Jetty reuses header values seen earlier on a connection, by default whatever their case.
    http.setHeaderCacheCaseSensitive(true);
    HttpConnectionFactory plain = new HttpConnectionFactory(http);
    ServerConnector connector =
        certificate == null
            ? new ServerConnector(server, plain)
            : certificate.connector(server, plain);
    connector.setHost(settings.host());
    connector.setPort(settings.port());
    connector.setIdleTimeout(IDLE_LIMIT.toMillis());
    connector.setShutdownIdleTimeout(IDLE_LIMIT.toMillis());
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
    return connector;
  }
}
