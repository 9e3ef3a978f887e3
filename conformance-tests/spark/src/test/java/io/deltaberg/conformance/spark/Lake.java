package io.deltaberg.conformance.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder of Delta tables in the namespace {@code db}. It stays under {@code target/lakes}. */
record Lake(Path root) {
  static final String NAMESPACE = "db";

  static Lake create(String name) throws IOException {
    Path lakes = Files.createDirectories(Path.of("target/lakes").toAbsolutePath());
    Path root = Files.createTempDirectory(lakes, name + "-");
    Files.createDirectory(root.resolve(NAMESPACE));
    return new Lake(root);
  }

  /** A table's folder, which need not exist yet. */
  DeltaFolder table(String name) {
    return new DeltaFolder(root.resolve(NAMESPACE).resolve(name));
  }

  /** Starts a server with these YAML lines as the warehouse's settings. */
  Server serve(String settings, String... options) throws IOException, InterruptedException {
    Path config = Files.createTempFile(root, "settings", ".yaml");
    Files.writeString(
        config, "warehouses:\n  lake:\n    location: " + root + "\n" + settings.indent(4));
    return Server.start(config, options);
  }

  /** The files under a folder at any depth, if it exists. */
  static List<Path> files(Path folder) {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
