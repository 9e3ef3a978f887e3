package io.deltaberg.delta.log;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.HeapReservation;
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
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds files' statistics for one translation. They are most of a log's bytes, so they share large
 * arrays, which the collector does not copy while requests wait, and when the heap is short they go
 * to a temporary file. Thread-safe.
 */
public final class StatsSpool implements AutoCloseable {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** Each translation may hold this much without asking. */
  private static final int ALLOWANCE = 1 << 20;

  /**
   * With its header, such an array fills whole regions of G1, which grow with the heap to 32 MiB.
   */
  private static final long LARGEST_BLOCK =
      Math.min(32 << 20, Long.highestOneBit(Math.max(4 << 20, HEAP / 512))) - 64;

  private final HeapReservation heap;
  private byte[] block = new byte[0];
  private int used;
  private long held;
  private long spooled;
  private @Nullable FileChannel file;
  private OutputStream buffer = OutputStream.nullOutputStream();

  public StatsSpool(HeapReservation heap) {
    this.heap = heap;
  }

  public synchronized Supplier<byte[]> add(byte[] stats) {
    if (stats.length > block.length - used && !grow(stats.length)) {
      return spool(stats);
    }
    byte[] holder = block;
    int start = used;
    int end = start + stats.length;
    System.arraycopy(stats, 0, holder, start, stats.length);
    used = end;
    return () -> Arrays.copyOfRange(holder, start, end);
  }

  private boolean grow(int atLeast) {
    int size = (int) Math.max(atLeast, Math.min(held, LARGEST_BLOCK));
    if (held + size > ALLOWANCE && !heap.tryUseSpare(size)) {
      return false;
    }
    block = new byte[size];
    used = 0;
    held += size;

    return true;
  }

  private Supplier<byte[]> spool(byte[] stats) {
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
