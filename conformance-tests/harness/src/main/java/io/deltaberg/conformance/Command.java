package io.deltaberg.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Runs an outside program to its end. */
public final class Command {
  private Command() {}

  /** What the program printed on standard output. It fails the test unless it exits with 0. */
  public static String output(ProcessBuilder builder) throws IOException, InterruptedException {
    return output(builder, Duration.ofMinutes(5));
  }

  static String output(ProcessBuilder builder, Duration limit)
      throws IOException, InterruptedException {
    Path out = Files.createTempFile("command", ".out");
    Path err = Files.createTempFile("command", ".err");
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      process.getOutputStream().close();
      if (!process.waitFor(limit.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
        throw new AssertionError(
            "%s failed:%n%s%s"
                .formatted(builder.command(), Files.readString(out), Files.readString(err)));
      }
      return Files.readString(out);
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
