package io.deltaberg.conformance;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/**
 * Finds what tests need outside the build. A test skips without it, or fails if CI is set.
 *
 * <p>A skip is an exception, so ask before any code that catches or wraps exceptions, such as
 * {@code assertThatThrownBy}, a future or a {@code ParameterResolver}.
 */
public final class Programs {
  public static final Path ROOT =
      Path.of(requireNonNull(System.getProperty("deltaberg.root"), "deltaberg.root"));

  private static final String INSTALL = "run .ci/install-tools";

  /** What the folders hold whose own names would not tell a reader. */
  private static final Map<String, String> NAMES =
      Map.of(
          "py",
          "PyIceberg",
          "unity",
          "Unity Catalog",
          "polars",
          "Polars",
          "trino",
          "Trino",
          "flink",
          "Flink",
          "clickhouse",
          "ClickHouse",
          "java25",
          "Java 25 for Trino",
          "bench",
          "delta-rs",
          "web-lint",
          "Biome and TypeScript");

  private Programs() {}

  /** Skips a test. Its message is what the test lacks, a tab, and how to get it. */
  static final class Missing extends TestAbortedException {
    Missing(String what, String remedy) {
      super(what + "\t" + remedy);
    }
  }

  /** A program that {@code .ci/install-tools} installs, such as {@code py/bin/python}. */
  public static Path tool(String path) {
    String tools =
        System.getenv()
            .getOrDefault(
                "DELTABERG_TOOLS", System.getProperty("user.home") + "/.cache/deltaberg-tools");
    Path tool = Path.of(tools, path);
    if (!Files.exists(tool)) {
      String folder = Path.of(path).getName(0).toString();
      throw missing(NAMES.getOrDefault(folder, folder), INSTALL);
    }
    return tool;
  }

  /** A program that the system's package manager installs. */
  public static Path onPath(String name) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> missing(name, INSTALL));
  }

  /** A file in the folder that holds the corpus: {@code DELTABERG_SHARED}, or ../shared. */
  public static Path shared(String path) {
    Path file =
        ROOT.resolve(System.getenv().getOrDefault("DELTABERG_SHARED", "../shared")).resolve(path);
    if (!Files.exists(file)) {
      throw missing("the corpus", "it is optional and not in this repository; see docs/testing.md");
    }
    return file.normalize();
  }

  /** Guards a test whose program listens on every interface, or may call a cloud's own hosts. */
  public static void requireOnlyLoopback() throws SocketException {
    for (NetworkInterface network : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      if (network.isUp() && !network.isLoopback()) {
        throw missing("a network with only loopback", "run .ci/run");
      }
    }
  }

  private static Missing missing(String what, String remedy) {
    if (System.getenv("CI") != null) {
      throw new AssertionError("This test needs %s: %s".formatted(what, remedy));
    }
    return new Missing(what, remedy);
  }
}
