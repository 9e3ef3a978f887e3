package io.deltaberg.conformance;

import java.io.IOException;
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

/** An outside program that serves HTTP on loopback for the length of a test. */
public final class Daemon implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  private final Process process;
  private final String endpoint;

  private Daemon(Process process, String endpoint) {
    this.process = process;
    this.endpoint = endpoint;
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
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
