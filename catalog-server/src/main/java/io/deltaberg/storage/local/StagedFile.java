package io.deltaberg.storage.local;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.deltaberg.storage.ContentStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A local file that is written under a hidden name, and takes its real one once it is on disk. */
final class StagedFile implements AutoCloseable {
  private static final int BUFFER_SIZE = 256 << 10;
  private static final long FLUSH_EARLY = 64 << 20;
  private static final int FOLDER_ATTEMPTS = 100;

  private final Path target;
  private final Path folder;
  private final Path staged;
  private final FileChannel channel;

  StagedFile(Path target) throws IOException {
    this.target = target;
    this.folder = requireNonNull(target.getParent());
    this.staged = folder.resolve("." + UUID.randomUUID() + ".tmp");
    this.channel = openInFolder(staged, folder);
  }

  /** A concurrent delete removes empty folders, and may remove the one that was just made. */
  private static FileChannel openInFolder(Path file, Path folder) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        createFolder(folder);
        return FileChannel.open(file, CREATE_NEW, WRITE);
      } catch (NoSuchFileException e) {
        if (attempt == FOLDER_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private static void createFolder(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    Path parent = requireNonNull(folder.getParent());
    createFolder(parent);
    try {
      Files.createDirectory(folder);
    } catch (FileAlreadyExistsException e) {
      if (Files.isSymbolicLink(folder)) {
        throw e;
      }
    }
    sync(parent);
  }

  private static void sync(Path folder) throws IOException {
    try (FileChannel entries = FileChannel.open(folder)) {
      entries.force(true);
    }
  }

  void write(ContentStream content, long length) throws IOException {
    byte[] buffer = new byte[(int) Math.min(length + 1, BUFFER_SIZE)];
    CompletableFuture<Void> flush = CompletableFuture.completedFuture(null);
    for (int count; (count = content.read(buffer, 0, buffer.length)) >= 0; ) {
      // The disk takes a large file while it is still being written, and not all at the end.
      if (length > FLUSH_EARLY && flush.isDone()) {
        await(flush);
        flush = CompletableFuture.runAsync(this::flush, task -> new Thread(task, "flush").start());
      }
      ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, count);
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
    }
    await(flush);
    // The kernel's file times tick in milliseconds, so two quick writes could share a tag.
    Files.setLastModifiedTime(staged, FileTime.from(Instant.now()));
    channel.force(true);
  }

  private void flush() {
    try {
      channel.force(false);
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }

  /** The kernel reports a failed write-back once, so no flush's failure may be dropped. */
  private static void await(CompletableFuture<Void> flush) throws IOException {
    try {
      flush.join();
    } catch (CompletionException e) {
      throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
    }
  }

  /** Uses a hard link because a rename would replace a file that another process just made. */
  boolean publishIfAbsent() throws IOException {
    try {
      Files.createLink(target, staged);
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    sync(folder);
    return true;
  }

  void publish() throws IOException {
    // Once renamed, the file can be deleted and its folder with it; an open folder still syncs.
    try (FileChannel entries = FileChannel.open(folder)) {
      Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
      entries.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      Files.deleteIfExists(staged);
    }
  }
}
