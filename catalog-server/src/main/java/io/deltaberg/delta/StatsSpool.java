package io.deltaberg.delta;

import static java.util.Objects.requireNonNull;

import io.deltaberg.storage.StorageException;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds files' statistics for one translation. They are most of a log's bytes, so past a small
 * budget they go to a temporary file. Thread-safe.
 */
final class StatsSpool implements AutoCloseable {
  private static final long HEAP_BUDGET = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 32);

  private long held;
  private long spooled;
  private @Nullable FileChannel file;
  private OutputStream buffer = OutputStream.nullOutputStream();

  synchronized Supplier<byte[]> add(byte[] stats) {
    if (held < HEAP_BUDGET || stats.length == 0) {
      held += stats.length;
      return () -> stats;
    }
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("deltaberg", ".stats"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        buffer = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 18);
      }
      buffer.write(stats);
    } catch (IOException e) {
      throw failure(e);
    }
    long offset = spooled;
    int length = stats.length;
    spooled += length;
    return () -> read(offset, length);
  }

  private byte[] read(long offset, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    try {
      FileChannel channel = flushed();
      while (bytes.hasRemaining()) {
        if (channel.read(bytes, offset + bytes.position()) < 0) {
          throw new EOFException();
        }
      }
      return bytes.array();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private synchronized FileChannel flushed() throws IOException {
    buffer.flush();
    return requireNonNull(file);
  }

  @Override
  public synchronized void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static StorageException failure(IOException cause) {
    return new StorageException("Cannot use the temporary folder: " + cause.getMessage(), cause);
  }
}
