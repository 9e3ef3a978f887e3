package io.deltaberg.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.*;
import java.util.function.Consumer;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** Files on a local or mounted disk. */
public final class LocalStorage implements Storage {
  private static Path path(String location) {
    return Path.of(location.substring("file://".length()));
  }

  @Override
  public Optional<FileInfo> stat(String location) {
    try {
      BasicFileAttributes a = Files.readAttributes(path(location), BasicFileAttributes.class);
      return a.isRegularFile()
          ? Optional.of(
              new FileInfo(
                  location,
                  a.size(),
                  a.lastModifiedTime().toMillis(),
                  a.size()
                      + "-"
                      + a.lastModifiedTime().to(java.util.concurrent.TimeUnit.NANOSECONDS)))
          : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new StorageException("Cannot read " + location, e);
    }
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    try {
      InputStream in = Channels.newInputStream(FileChannel.open(path(location)).position(offset));
      return BoundedInputStream.builder().setInputStream(in).setMaxCount(length).get();
    } catch (NoSuchFileException e) {
      throw new MissingFileException(location);
    } catch (IOException e) {
      throw new StorageException("Cannot read " + location, e);
    }
  }

  @Override
  public Listing list(String folder, @Nullable String startAfter) {
    List<FileInfo> files = new ArrayList<>();
    List<String> folders = new ArrayList<>();
    String[] names = path(folder).toFile().list();
    for (String name : new TreeSet<>(names == null ? List.<String>of() : List.of(names))) {
      if (startAfter == null || name.compareTo(startAfter) > 0) {
        stat(folder + "/" + name).ifPresentOrElse(files::add, () -> folders.add(name));
      }
    }
    return new Listing(files, folders);
  }

  @Override
  public boolean isFolder(String folder) {
    return Files.isDirectory(path(folder));
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    Listing listing = list(folder, null);
    listing.files().forEach(visitor);
    listing.folders().forEach(name -> walk(folder + "/" + name, visitor));
  }

  @Override
  public boolean create(String location, Content content) {
    try {
      Path staged = stage(location, content);
      try {
        Files.createLink(path(location), staged);
        return true;
      } catch (FileAlreadyExistsException e) {
        return false;
      } finally {
        Files.delete(staged);
      }
    } catch (IOException e) {
      throw new StorageException("Cannot write " + location, e);
    }
  }

  @Override
  public void put(String location, Content content) {
    try {
      Files.move(stage(location, content), path(location), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new StorageException("Cannot write " + location, e);
    }
  }

  private static Path stage(String location, Content content) throws IOException {
    Path staged = path(location).resolveSibling("." + UUID.randomUUID() + ".tmp");
    Files.createDirectories(staged.getParent());
    try (InputStream in = content.source().get()) {
      Files.copy(in, staged);
    }
    return staged;
  }

  @Override
  public void delete(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new StorageException("Cannot delete " + location, e);
    }
  }

  @Override
  public void close() {}
}
