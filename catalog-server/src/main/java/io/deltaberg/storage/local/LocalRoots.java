package io.deltaberg.storage.local;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The folders that local storage may reach, with symbolic links resolved. Thread-safe. */
final class LocalRoots {
  private final List<Path> configured;
  private final MountGuard mounts = new MountGuard();
  private volatile List<Path> real = List.of();

  LocalRoots(List<Path> configured) {
    this.configured = List.copyOf(configured);
    configured.forEach(mounts::note);
  }

  /** Throws {@code StorageException} if a path lies in a root whose disk is absent. */
  void requireDiskOf(Path path) {
    for (Path root : configured) {
      if (path.startsWith(root)) {
        mounts.requireAndNote(root);
      }
    }
  }

  /** The path with the links resolved in as much of it as exists. */
  static Path resolve(Path path) throws IOException {
    try {
      return path.toRealPath();
    } catch (NoSuchFileException e) {
      Path parent = path.getParent();
      if (parent == null) {
        throw e;
      }
      return resolve(parent).resolve(path.getFileName());
    }
  }

  /** Whether a resolved path is a root or lies below one. */
  boolean contain(Path resolved) {
    // A root may have been created, mounted or linked elsewhere since the last look.
    return isBelowAny(resolved, real) || isBelowAny(resolved, resolveAgain());
  }

  boolean isRoot(Path path) {
    return configured.contains(path) || real.contains(path);
  }

  private static boolean isBelowAny(Path path, List<Path> roots) {
    return roots.stream().anyMatch(path::startsWith);
  }

  private List<Path> resolveAgain() {
    List<Path> resolved = new ArrayList<>();
    for (Path root : configured) {
      try {
        resolved.add(resolve(root));
      } catch (IOException e) {
        // One unreadable root must not stop the others, and nothing below it can be resolved.
        resolved.add(root);
      }
    }
    real = resolved;
    return resolved;
  }
}
