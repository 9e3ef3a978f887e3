package io.deltaberg.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged server, running as a process of its own on loopback. */
public final class ServerProcess implements AutoCloseable {
  public static final Path LAUNCHER =
      Programs.ROOT.resolve("catalog-server/target/deltaberg/bin/deltaberg");

  /** The argument that leaves a server's rechecks and clean-up on. */
  public static final String MAINTENANCE = "--maintenance=true";

  private static final Pattern READY = Pattern.compile("Listening on (https?://\\S+)\\s");
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  private final Process process;
  private final Path output;
  private final String uri;

  private ServerProcess(Process process, Path output, String uri) {
    this.process = process;
    this.output = output;
    this.uri = uri;
  }

  /** Runs {@code deltaberg serve} with these arguments on a free port. */
  public static ServerProcess serve(String... arguments) throws IOException, InterruptedException {
    List<String> all = new ArrayList<>(List.of("serve", "--port", "0"));
    all.addAll(List.of(arguments));
    return start(all, Map.of());
  }

  /** Runs the launcher and waits until it says where it listens. */
  public static ServerProcess start(List<String> arguments, Map<String, String> environment)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("deltaberg", ".log");
    output.toFile().deleteOnExit();
    ProcessBuilder builder = command(arguments).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.redirectOutput(output.toFile()).start();
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (process.isAlive() && Instant.now().isBefore(deadline)) {
      Matcher ready = READY.matcher(Files.readString(output));
      if (ready.find()) {
        return new ServerProcess(process, output, ready.group(1));
      }
      Thread.sleep(20);
    }
    process.destroyForcibly();
    throw new IOException("The server did not start:\n" + Files.readString(output));
  }

  /** A {@code deltaberg} command whose cloud SDKs probe no metadata address. */
  public static ProcessBuilder command(List<String> arguments) {
    ProcessBuilder builder = new ProcessBuilder(LAUNCHER.toString());
    builder.command().addAll(arguments);
    if (arguments.indexOf("serve") == 0) {
      // Tests start dozens of servers, and each would spend many seconds of processor time on it.
      builder.command().add("--no-warm-up");
      // A recheck would publish versions, and write files, at times that no test chooses.
      if (!arguments.contains(MAINTENANCE)) {
        builder.command().add("--maintenance=false");
      }
    }
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().put("NO_GCE_CHECK", "true");
    return builder;
  }

  public String uri() {
    return uri;
  }

  /** All that the server has printed so far. */
  public String output() throws IOException {
    return Files.readString(output);
  }

  /** Ends the server as {@code kill -9} does. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Ends the server with SIGTERM. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
