package io.deltaberg.conformance;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds what tests need outside the build. A test skips without it, or fails if CI is set. */
public final class Programs {
  public static final Path ROOT =
      Path.of(requireNonNull(System.getProperty("deltaberg.root"), "deltaberg.root"));

  private Programs() {}

  /** A program that {@code .ci/install-tools} installs, such as {@code py/bin/python}. */
  public static Path tool(String path) {
    String tools =
        System.getenv()
            .getOrDefault(
                "DELTABERG_TOOLS", System.getProperty("user.home") + "/.cache/deltaberg-tools");
    return require(Path.of(tools, path), "run .ci/install-tools");
  }

  /** A program that the system's package manager installs. */
  public static Path onPath(String name) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> require(Path.of("/usr/bin", name), "run .ci/install-tools"));
  }

  /** A file in the {@code shared} folder beside the checkout, which holds the corpus. */
  public static Path shared(String path) {
    return require(ROOT.resolveSibling("shared").resolve(path), "the corpus is optional");
  }

  private static Path require(Path path, String hint) {
    if (Files.exists(path)) {
      return path;
    }
    String message = "%s is missing (%s)".formatted(path, hint);
    if (System.getenv("CI") != null) {
      throw new AssertionError(message);
    }
    System.err.println("Skipping: " + message);
    return abort(message);
  }
}
