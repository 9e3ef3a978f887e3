package io.deltaberg.conformance;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** An outside program that serves HTTP on loopback for the length of a test. */
public final class Daemon implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(3);
  private static final int FIRST_PORT = 20_000;
  private static final int PORTS = 12_000;

  /** It starts anywhere, so that builds that share a machine keep apart. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

  private final Process process;
  private final String endpoint;

  private Daemon(Process process, String endpoint) {
    this.process = process;
    this.endpoint = endpoint;
  }

  /**
   * A port that stays free until a program binds it. It lies below the range from which the system
   * hands out ports by itself, and no two calls give the same one.
   */
  public static int freePort() throws IOException {
    for (int tried = 0; tried < PORTS; tried++) {
      int port = FIRST_PORT + NEXT_PORT.getAndIncrement() % PORTS;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException inUse) {
        // Another program has this one.
      }
    }
    throw new IOException("No port is free");
  }

  /** Runs the command and waits until a GET of the path gives the status. */
  public static Daemon start(ProcessBuilder command, int port, String readyPath, int readyStatus)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("daemon", ".log");
    output.toFile().deleteOnExit();
    Process process = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    Daemon daemon = new Daemon(process, "http://127.0.0.1:" + port);
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (process.isAlive() && Instant.now().isBefore(deadline)) {
      if (daemon.answers(http, readyPath, readyStatus)) {
        return daemon;
      }
      Thread.sleep(100);
    }
    daemon.close();
    throw new IOException(command.command() + " did not start:\n" + Files.readString(output));
  }

  /** Moto, which stands in for AWS's services. */
  public static Daemon moto() throws IOException, InterruptedException {
    int port = freePort();
    String program = Programs.tool("moto/bin/moto_server").toString();
    return start(
        new ProcessBuilder(program, "--host", "127.0.0.1", "--port", Integer.toString(port)),
        port,
        "/moto-api/data.json",
        200);
  }

  private boolean answers(HttpClient http, String path, int status) throws InterruptedException {
    HttpRequest probe =
        HttpRequest.newBuilder(URI.create(endpoint + path)).timeout(START_LIMIT).build();
    try {
      return http.send(probe, HttpResponse.BodyHandlers.discarding()).statusCode() == status;
    } catch (IOException notListeningYet) {
      return false;
    }
  }

  public String endpoint() {
    return endpoint;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
