package io.deltaberg.conformance;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;

/** The open-source Unity Catalog server, in a process of its own on loopback. */
public final class Unity implements AutoCloseable {
  private static final String API = "/api/2.1/unity-catalog";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Daemon daemon;

  private Unity(Daemon daemon) {
    this.daemon = daemon;
  }

  /** Starts a server with no catalog, which lets anyone in and keeps its state in memory. */
  public static Unity start(Path folder)
      throws IOException, InterruptedException, URISyntaxException {
    Path libraries = Programs.tool("unity/lib");
    Files.writeString(
        Files.createDirectories(folder.resolve("etc/conf")).resolve("server.properties"),
        "server.env=dev\nserver.authorization=disable\n");
    Path harness = Path.of(Unity.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    int port = Daemon.freePort();
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx384m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            harness + File.pathSeparator + libraries + "/*",
            Launcher.class.getName(),
            Integer.toString(port));
    command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    command.environment().put("NO_GCE_CHECK", "true");
    return new Unity(
        Daemon.start(command.directory(folder.toFile()), port, API + "/catalogs", 200));
  }

  public String uri() {
    return daemon.endpoint();
  }

  /**
   * Calls the API, and fails unless that succeeds.
   *
   * @param json with single quotes for double ones
   */
  public String send(String method, String path, String json)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(uri() + API + path))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')))
            .build();
    HttpResponse<String> reply = http.send(request, HttpResponse.BodyHandlers.ofString());
    if (reply.statusCode() >= 300) {
      throw new IOException("%s %s: %s".formatted(method, path, reply.body()));
    }
    return reply.body();
  }

  @Override
  public void close() {
    daemon.close();
  }

  /** Unity's own {@code main} adds a proxy that listens on every interface. */
  public static final class Launcher {
    private Launcher() {}

    public static void main(String[] arguments) throws Exception {
      Class<?> type = Class.forName("io.unitycatalog.server.UnityCatalogServer");
      Object builder = type.getMethod("builder").invoke(null);
      builder
          .getClass()
          .getMethod("port", int.class)
          .invoke(builder, Integer.valueOf(arguments[0]));
      type.getMethod("start").invoke(builder.getClass().getMethod("build").invoke(builder));
      // The input ends when the test's process does, however that ends.
      System.in.readAllBytes();
      System.exit(0);
    }
  }
}
