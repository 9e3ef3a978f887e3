package io.deltaberg.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Silent stores and stalled clients. A time limit here is either never reached, or is the only way
 * for its request to end, so no result depends on the speed of the machine.
 */
class OverloadTest {
  private static final Duration NEVER = Duration.ofDays(1);
  private static final Duration SOON = Duration.ofMillis(20);
  private static final int THREADS_PER_WAREHOUSE = 4;
  private static final int MORE_THAN_ALL_THREADS = 130;
  private static final int MEMORY = 100_000;
  private static final String OK = "HTTP/1.1 200";
  private static final String UNAVAILABLE = "HTTP/1.1 503";

  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final CompletableFuture<Void> storeAnswers = new CompletableFuture<>();
  private final List<Socket> sockets = new ArrayList<>();

  /** More than the kernel's buffers take from a client that does not read. */
  private final byte[] large = new byte[16 << 20];

  @TempDir Path folder;
  private Warehouses warehouses;
  private RestServer server;

  private void start(Duration queueWait, Duration bodyDeadline) throws IOException {
    List<WarehouseSettings> both = new ArrayList<>();
    for (String name : List.of("silent", "sound")) {
      both.add(
          WarehouseSettings.of(name, Files.createDirectory(folder.resolve(name)).toString(), null));
    }
    Settings settings =
        new Settings(both, null, "127.0.0.1", 0, null, Settings.LogFormat.TEXT, 1 << 20, null);
    warehouses = Warehouses.open(settings, meters);
    RouteTable routes =
        new RouteTable()
            .add("GET", "/health", Access.PUBLIC, call -> call.json("up"))
            .add("POST", "/login", Access.PUBLIC, call -> call.awaitForm(Call::form))
            .add("GET", "/{warehouse}/load", Access.SEE, this::load)
            .add("POST", "/{warehouse}/commit", Access.SEE, Call::body)
            .add(
                "GET", "/{warehouse}/listing", Access.SEE, call -> call.reply("a/b", large.clone()))
            .add(
                "GET",
                "/{warehouse}/cached",
                Access.SEE,
                call -> call.replyVerbatim("a/b", List.of(ByteBuffer.wrap(large))));
    server =
        RestServer.start(
            settings,
            new Routing(routes, new RequestAuthorizer(warehouses, null)),
            meters,
            new ServerCapacity(THREADS_PER_WAREHOUSE, queueWait, bodyDeadline, MEMORY, MEMORY));
  }

  private void load(Call call) {
    if (call.warehouse().name().equals("silent")) {
      storeAnswers.join();
    }
  }

  @AfterEach
  void stop() throws IOException {
    storeAnswers.complete(null);
    for (Socket socket : sockets) {
      socket.close();
    }
    server.close();
    warehouses.close();
  }

  @Test
  void aSilentStoreAndStalledBodiesHoldUpNobodyElse() throws IOException {
    start(NEVER, NEVER);
    List<Socket> loads = new ArrayList<>();
    for (int i = 0; i < MORE_THAN_ALL_THREADS; i++) {
      loads.add(send("GET /silent/load", 0, 0));
      send("POST /login", 100, 1);
      send("POST /sound/commit", 100, 1);
    }
    awaitGauge("deltaberg.http.requests.active", 3 * MORE_THAN_ALL_THREADS);
    awaitGauge("deltaberg.http.queue.waiting", MORE_THAN_ALL_THREADS - THREADS_PER_WAREHOUSE);

    assertOthersAreServed();

    storeAnswers.complete(null);
    for (Socket load : loads) {
      assertThat(status(load)).startsWith(OK);
    }
    awaitGauge("deltaberg.http.queue.running", 0);
  }

  @Test
  void aLoadThatFindsNoRoomGets503() throws IOException {
    start(SOON, NEVER);
    for (int i = 0; i < THREADS_PER_WAREHOUSE; i++) {
      send("GET /silent/load", 0, 0);
    }
    awaitGauge("deltaberg.http.queue.running", THREADS_PER_WAREHOUSE);

    assertThat(status(send("GET /silent/load", 0, 0))).startsWith(UNAVAILABLE);
    assertThat(meters.get("deltaberg.http.queue.rejected").counter().count()).isEqualTo(1);
    awaitGauge("deltaberg.http.queue.waiting", 0);
  }

  @Test
  void aBodyThatNeverEndsGets408() throws IOException {
    start(NEVER, SOON);

    assertThat(status(send("POST /login", 100, 1))).startsWith("HTTP/1.1 408");
    assertThat(status(send("POST /sound/commit", 100, 0))).startsWith("HTTP/1.1 408");
  }

  @Test
  void stalledBodiesTakeBoundedMemoryAndKeepOutNoSmallOne() throws IOException {
    start(NEVER, NEVER);
    Socket stalled = send("POST /sound/commit", 2 * MEMORY, MEMORY);
    awaitGauge("deltaberg.http.bodies", MEMORY);

    assertThat(status(send("POST /sound/commit", 8193, 8193))).startsWith(UNAVAILABLE);
    assertOthersAreServed();

    stalled.close();
    awaitGauge("deltaberg.http.bodies", 0);
    assertThat(status(send("POST /sound/commit", MEMORY, MEMORY))).startsWith(OK);
  }

  @Test
  void clientsThatDoNotReadHoldNoThreadAndLoseNothing() throws IOException {
    new Random(1).nextBytes(large);
    start(NEVER, NEVER);
    for (int i = 0; i < 2 * THREADS_PER_WAREHOUSE; i++) {
      send("GET /sound/cached", 0, 0);
    }
    awaitGauge("deltaberg.http.requests.active", 2 * THREADS_PER_WAREHOUSE);

    assertOthersAreServed();

    byte[] reply = sockets.get(0).getInputStream().readAllBytes();
    int head = reply.length - large.length;
    assertThat(Arrays.mismatch(reply, head, reply.length, large, 0, large.length)).isEqualTo(-1);
  }

  @Test
  void unreadRepliesTakeBoundedMemory() throws IOException {
    start(NEVER, NEVER);
    Socket stalled = send("GET /sound/cached", 0, 0);
    awaitGauge("deltaberg.http.replies", large.length);

    assertThat(status(send("GET /sound/listing", 0, 0))).startsWith(UNAVAILABLE);
    Socket sharing = send("GET /sound/cached", 0, 0);
    assertThat(status(sharing)).startsWith(OK);

    stalled.close();
    sharing.close();
    awaitGauge("deltaberg.http.replies", 0);
  }

  private void assertOthersAreServed() throws IOException {
    assertThat(status(send("GET /health", 0, 0))).startsWith(OK);
    assertThat(status(send("POST /login", 100, 100))).startsWith(OK);
    assertThat(status(send("GET /sound/load", 0, 0))).startsWith(OK);
  }

  /** Sends a request that declares a body of one length, and only a part of that body. */
  private Socket send(String request, int declared, int sent) throws IOException {
    Socket socket = new Socket();
    sockets.add(socket);
    socket.setReceiveBufferSize(1 << 16);
    socket.setSoTimeout(300_000);
    socket.connect(new InetSocketAddress(server.uri().getHost(), server.uri().getPort()));
    String text =
        "%s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s";
    socket
        .getOutputStream()
        .write(text.formatted(request, declared, "x".repeat(sent)).getBytes(UTF_8));
    return socket;
  }

  private static String status(Socket socket) throws IOException {
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
  }

  private void awaitGauge(String name, double total) {
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> meters.find(name).gauges().stream().mapToDouble(Gauge::value).sum() == total);
  }
}
