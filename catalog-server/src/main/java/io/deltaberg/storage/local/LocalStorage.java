package io.deltaberg.storage.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.ContentStream;
import io.deltaberg.storage.Download;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.OpenSequence;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.WriteMode;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Files on a local or mounted disk, below given roots.
 *
 * <p>Links are followed while they stay inside the roots. A folder outside looks absent. A link to
 * a file outside is listed but cannot be opened: were it absent, a linked commit would silently end
 * its table's log. As in an object store, a folder goes when its last file is deleted.
 *
 * <p>While the disk of a root is absent, nothing in it is called missing, and nothing is written.
 */
public final class LocalStorage implements Storage {
  private static final int MAX_NAME_BYTES = 255;
  private static final int MAX_PATH_BYTES = 4095;

  private final LocalRoots roots;

  /** Resolving links costs a system call per folder, so a stat does it once for each file. */
  private final Cache<String, Identity> knownInside =
      Caffeine.newBuilder().maximumSize(100_000).executor(Runnable::run).build();

  /** The same for the folders of files that are opened, each of which holds many. */
  private final Cache<Path, Object> foldersInside =
      Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

  /** Reaches the whole disk. */
  public LocalStorage() {
    this(List.of("file:///"));
  }

  /** Reaches these canonical locations, which may be links themselves and need not exist yet. */
  public LocalStorage(List<String> roots) {
    this.roots = new LocalRoots(roots.stream().map(LocalStorage::path).toList());
  }

  @Override
  public Optional<FileInfo> stat(String location) {
    return reading(location, Optional.empty(), path -> stat(location, path));
  }

  private Optional<FileInfo> stat(String location, Path path) throws IOException {
    // Files.exists would spare an exception, but it also calls a file absent when the disk fails.
    BasicFileAttributes file = attributes(path);
    if (!file.isRegularFile()) {
      return Optional.empty();
    }
    Identity identity = new Identity(file.fileKey(), describe(location, file));
    if (!identity.equals(knownInside.getIfPresent(location))) {
      if (!roots.contain(path.toRealPath())) {
        return roots.contain(parent(path).toRealPath())
            ? Optional.of(describe(location, attributes(path, NOFOLLOW_LINKS)))
            : Optional.empty();
      }
      knownInside.put(location, identity);
    }
    return Optional.of(identity.file());
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    return reading(location, Optional.<InputStream>empty(), p -> open(location, p, offset, length))
        .orElseThrow(() -> new MissingFileException(location));
  }

  private Optional<InputStream> open(String location, Path path, long offset, long length)
      throws IOException {
    BasicFileAttributes file = attributes(path, NOFOLLOW_LINKS);
    Path real = path;
    boolean isLink = file.isSymbolicLink();
    if (isLink) {
      real = path.toRealPath();
      file = attributes(real);
    }
    if (!file.isRegularFile()) {
      return Optional.empty();
    }
    if (isLink ? !roots.contain(real) : !isInside(parent(path))) {
      if (roots.contain(parent(path).toRealPath())) {
        throw leadsOutside("read", location);
      }
      return Optional.empty();
    }
    FileChannel channel = FileChannel.open(real, READ, NOFOLLOW_LINKS);
    InputStream in = Channels.newInputStream(channel.position(Math.min(offset, file.size())));
    long limit = length == TO_END ? Download.UNKNOWN : length;
    int bufferSize = (int) Math.min(Math.min(limit, file.size()), 65_535) + 1;
    return Optional.of(
        new Download(
            new BufferedInputStream(in, bufferSize), limit, in, e -> failure("read", location, e)));
  }

  /** Links, absent files and faults are all left to {@link #open}, which tells them apart. */
  @Override
  public int fill(String location, long offset, byte[] into, OpenSequence sequence) {
    OptionalInt count;
    try {
      if (sequence.advanceTo(location) && isInside(parent(path(location)))) {
        sequence.openFolder(parent(path(location)));
      }
      count = sequence.fill(location, offset, into);
    } catch (IOException | InvalidPathException e) {
      count = OptionalInt.empty();
    }
    return count.orElseGet(() -> Storage.super.fill(location, offset, into, sequence));
  }

  private boolean isInside(Path folder) throws IOException {
    Object inode = attributes(folder).fileKey();
    if (inode != null && inode.equals(foldersInside.getIfPresent(folder))) {
      return true;
    }
    boolean inside = roots.contain(folder.toRealPath());
    if (inside && inode != null) {
      foldersInside.put(folder, inode);
    }
    return inside;
  }

  @Override
  public Listing list(String folder, @Nullable String startAfter) {
    List<FileInfo> files = new ArrayList<>();
    List<String> folders = new ArrayList<>();
    for (String name : names(folder, startAfter)) {
      String child = child(folder, name);
      BasicFileAttributes entry = entry(child).orElse(null);
      if (entry == null) {
        continue;
      }
      if (entry.isRegularFile()) {
        files.add(describe(child, entry));
      } else if (entry.isDirectory() || (isFolder(child) && !reading(child, true, this::isLoop))) {
        folders.add(name);
      } else {
        stat(child).ifPresent(files::add);
      }
    }
    return new Listing(files, folders);
  }

  private List<String> names(String folder, @Nullable String startAfter) {
    return reading(
        folder,
        List.of(),
        path -> {
          List<String> names = names(path.toRealPath(), startAfter);
          roots.requireDiskOf(path);
          return names;
        });
  }

  private List<String> names(Path folder, @Nullable String startAfter) throws IOException {
    List<String> names = new ArrayList<>();
    if (roots.contain(folder) && attributes(folder).isDirectory()) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
        for (Path entry : entries) {
          String name = entry.getFileName().toString();
          if (startAfter == null || name.compareTo(startAfter) > 0) {
            names.add(name);
          }
        }
      } catch (DirectoryIteratorException e) {
        throw e.getCause();
      }
    }
    Collections.sort(names);
    return names;
  }

  /** Describes a link itself, not its target. */
  private Optional<BasicFileAttributes> entry(String location) {
    return reading(location, Optional.empty(), p -> Optional.of(attributes(p, NOFOLLOW_LINKS)));
  }

  /** Whether a link leads back to a folder on the way to it, which would never end a descent. */
  private boolean isLoop(Path link) throws IOException {
    Path target = link.toRealPath();
    for (Path above = link.getParent(); above != null; above = above.getParent()) {
      if (above.toRealPath().startsWith(target)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean isFolder(String folder) {
    return reading(
        folder, false, path -> attributes(path).isDirectory() && roots.contain(path.toRealPath()));
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    if (reading(folder, true, path -> Files.isSymbolicLink(path) && !roots.isRoot(path))) {
      return;
    }
    for (String name : names(folder, null)) {
      String child = child(folder, name);
      BasicFileAttributes entry = entry(child).orElse(null);
      if (entry != null && entry.isDirectory()) {
        walk(child, visitor);
      } else if (entry != null && entry.isRegularFile()) {
        visitor.accept(describe(child, entry));
      }
    }
  }

  @Override
  public boolean create(String location, Content content) {
    return write(location, content, WriteMode.CREATE);
  }

  @Override
  public void put(String location, Content content) {
    write(location, content, WriteMode.REPLACE);
  }

  private boolean write(String location, Content content, WriteMode mode) {
    Path target;
    try {
      target = writable("write", location, path(location));
    } catch (IOException | InvalidPathException e) {
      throw failure("write", location, e);
    }
    try (ContentStream bytes = new ContentStream(location, content);
        StagedFile file = new StagedFile(target)) {
      // The write may have made the root, or its first folder.
      roots.requireDiskOf(path(location));
      file.write(bytes, content.length());
      if (mode == WriteMode.CREATE) {
        return file.publishIfAbsent();
      }
      file.publish();
      return true;
    } catch (IOException e) {
      throw writeFailure("write", location, target, e);
    }
  }

  @Override
  public void delete(String location) {
    if (entry(location).filter(entry -> !entry.isDirectory()).isEmpty()) {
      return;
    }
    Path path = path(location);
    try {
      Path target = writable("delete", location, path);
      Files.deleteIfExists(target);
      Path folder = parent(target);
      // File.delete refuses a folder that is not empty, atomically.
      while (!roots.isRoot(folder) && folder.toFile().delete()) {
        folder = parent(folder);
      }
    } catch (IOException e) {
      throw writeFailure("delete", location, path, e);
    }
  }

  /** Leaves the last name unresolved: links, renames and deletes act on a link, not through it. */
  private Path writable(String action, String location, Path path) throws IOException {
    roots.requireDiskOf(path);
    Path folder = LocalRoots.resolve(parent(path));
    // Below a folder that is yet to be made, ".." would lead back to links that were not resolved.
    if (!roots.contain(folder) || !path.equals(path.normalize())) {
      throw leadsOutside(action, location);
    }
    return folder.resolve(path.getFileName());
  }

  @Override
  public void close() {}

  private <T> T reading(String location, T ifAbsent, Read<T> read) {
    try {
      return read.from(path(location));
    } catch (NoSuchFileException e) {
      roots.requireDiskOf(path(location));
      return ifAbsent;
    } catch (NotDirectoryException | InvalidPathException e) {
      return ifAbsent;
    } catch (IOException e) {
      if (!(e instanceof AccessDeniedException) && cannotExist(path(location))) {
        return ifAbsent;
      }
      throw failure("read", location, e);
    }
  }

  /**
   * Whether the path is too long, or runs through a file or a circle of links. Java tells these
   * from real faults only in words, which depend on the locale.
   */
  private static boolean cannotExist(Path path) {
    if (path.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
      return true;
    }
    for (Path part = path; part.getParent() != null; part = parent(part)) {
      if (part.getFileName().toString().getBytes(UTF_8).length > MAX_NAME_BYTES
          || Files.isRegularFile(parent(part))
          || isCircular(part)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isCircular(Path path) {
    try {
      Path next = path;
      for (int hops = 0; hops < 40; hops++) {
        next = next.resolveSibling(Files.readSymbolicLink(next));
      }
      return true;
    } catch (IOException notALink) {
      return false;
    }
  }

  /** A read-only file system has no exception class of its own. */
  private static StorageException writeFailure(
      String action, String location, Path target, IOException cause) {
    Path folder = parent(target);
    while (!Files.exists(folder) && folder.getParent() != null) {
      folder = parent(folder);
    }
    return Files.isWritable(folder)
        ? failure(action, location, cause)
        : new StorageDeniedException(message(action, location, cause), cause);
  }

  private static StorageException failure(String action, String location, Exception cause) {
    return cause instanceof AccessDeniedException
        ? new StorageDeniedException(message(action, location, cause), cause)
        : new StorageException(message(action, location, cause), cause);
  }

  private static String message(String action, String location, Exception cause) {
    String reason = cause instanceof FileSystemException e ? e.getReason() : cause.getMessage();
    if (reason == null) {
      reason = cause instanceof AccessDeniedException ? "Permission denied" : cause.toString();
    }
    return "Cannot %s %s: %s".formatted(action, location, reason);
  }

  private static StorageDeniedException leadsOutside(String action, String location) {
    return new StorageDeniedException(
        "Cannot %s %s: it leads outside the warehouse".formatted(action, location), null);
  }

  private static FileInfo describe(String location, BasicFileAttributes file) {
    // Two files of one size can be written within one tick of the disk's clock.
    long nanos = file.lastModifiedTime().to(NANOSECONDS);
    return new FileInfo(
        location,
        file.size(),
        file.lastModifiedTime().toMillis(),
        file.size() + "-" + nanos + "-" + Objects.hashCode(file.fileKey()));
  }

  private static BasicFileAttributes attributes(Path path, LinkOption... options)
      throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class, options);
  }

  private static String child(String folder, String name) {
    return folder.endsWith("/") ? folder + name : folder + "/" + name;
  }

  private static Path parent(Path path) {
    return requireNonNull(path.getParent());
  }

  private static Path path(String location) {
    return Locations.localPath(location)
        .filter(Path::isAbsolute)
        .orElseThrow(() -> new InvalidPathException(location, "Not a canonical local location"));
  }

  private record Identity(@Nullable Object inode, FileInfo file) {}

  private interface Read<T> {
    T from(Path path) throws IOException;
  }
}
