package io.deltaberg.overlay;

import io.deltaberg.storage.local.MountGuard;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * The file of a SQLite database. SQLite makes a new database wherever it finds none, and goes on
 * writing to an open file that has lost its name. Either would accept writes and then lose them.
 */
final class SqliteFile {
  private static final String PREFIX = "jdbc:sqlite:";

  private final Path path;
  private final MountGuard mounts = new MountGuard();
  private @Nullable Object opened;

  private SqliteFile(Path path) {
    this.path = path;
  }

  /**
   * Call this before connecting. It is empty for a database that is not in a SQLite file.
   *
   * @throws io.deltaberg.storage.StorageException if the file's disk is absent
   */
  static Optional<SqliteFile> of(String url) {
    String name = url.replaceFirst("(?s)\\?.*", "");
    if (!name.startsWith(PREFIX) || url.contains(":memory:") || url.contains("mode=memory")) {
      return Optional.empty();
    }
    name = name.substring(PREFIX.length());
    if (name.startsWith("file:")) {
      name =
          URI.create(name.replace(" ", "%20")).getSchemeSpecificPart().replaceFirst("^//[^/]*", "");
    }
    SqliteFile file = new SqliteFile(Path.of(name).toAbsolutePath());
    if (Files.notExists(file.path)) {
      file.mounts.requirePresent(file.path);
    }
    return Optional.of(file);
  }

  /** Call this once the first connection has made or opened the file. */
  void noteOpened() {
    opened = identity();
    mounts.noteFolderOf(path);
  }

  void requireUnchanged() {
    if (!Objects.equals(identity(), opened)) {
      throw new ServiceUnavailableException(
          "The overlay's database, %s, has vanished or been replaced. Mount its disk, and restart the server",
          path);
    }
  }

  private @Nullable Object identity() {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    } catch (IOException absent) {
      return null;
    }
  }
}
