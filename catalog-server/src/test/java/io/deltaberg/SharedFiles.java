package io.deltaberg;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Finds the corpus for unit tests, as {@code Programs.shared} does for the conformance tests. The
 * server is built without those, so it cannot use their harness.
 */
public final class SharedFiles {
  private static final Path ROOT = Path.of("").toAbsolutePath().getParent();
  private static final String REMEDY =
      "it is optional and not in this repository; see docs/testing.md";

  private SharedFiles() {}

  /** A path such as {@code corpus/tables.tar.gz}. The test skips without it, or fails in CI. */
  public static Path find(Class<?> test, String path) throws IOException {
    Path file =
        ROOT.resolve(System.getenv().getOrDefault("DELTABERG_SHARED", "../shared")).resolve(path);
    if (Files.exists(file)) {
      return file.normalize();
    } else if (System.getenv("CI") != null) {
      throw new AssertionError(file + " is missing");
    }
    // The build's closing summary and .ci/run read this record.
    Path records = Files.createDirectories(ROOT.resolve("target/skipped"));
    Files.writeString(records.resolve(test.getName()), "the corpus\t" + REMEDY + "\n");
    return abort(file + " is missing");
  }
}
