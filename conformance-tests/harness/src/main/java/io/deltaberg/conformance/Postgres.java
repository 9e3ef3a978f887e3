package io.deltaberg.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A PostgreSQL server of the test's own, on loopback. */
public final class Postgres implements AutoCloseable {
  public static final String USER = "deltaberg";
  public static final String PASSWORD = "postgres-test-password";

  /**
   * PostgreSQL does not run as root, and no other user can see into root's home, where it is
   * installed. In a user namespace it has another user's id and still reads root's files.
   */
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  private final Path folder;
  private final Path bin;
  private final int port;

  public Postgres() throws IOException, InterruptedException {
    Path installed = Programs.tool("postgres");
    folder = Files.createTempDirectory("postgres");
    port = Daemon.freePort();
    Path password = Files.writeString(folder.resolve("password"), PASSWORD);
    bin = installed.resolve("bin");
    run("initdb", "--no-sync", "-EUTF8", "-Ascram-sha-256", "-U" + USER, "--pwfile=" + password);
    start();
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  public void start() throws IOException, InterruptedException {
    String options = "-p %d -h 127.0.0.1 -k '' -F".formatted(port);
    run("pg_ctl", "start", "--wait", "--log", folder + "/log", "-o", options);
  }

  public void stop() throws IOException, InterruptedException {
    run("pg_ctl", "stop", "--wait", "--mode", "fast");
  }

  private void run(String program, String... arguments) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder().directory(folder.toFile());
    if (IS_ROOT) {
      builder.command().addAll(List.of("unshare", "--map-user=65534"));
    }
    builder.command().add(bin.resolve(program).toString());
    builder.command().addAll(List.of(arguments));
    builder.environment().put("PGDATA", folder + "/data");
    Command.output(builder);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    stop();
    Command.output(new ProcessBuilder("rm", "-rf", folder.toString()));
  }
}
