package io.deltaberg.delta.log;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A temporary file that is appended to and read at any offset. Thread-safe. */
final class SpoolFile implements AutoCloseable {
  private static final int WINDOW = 32 << 10;

  /** What one thread read last. A thread that moves through the file in order reads ahead. */
  private static final class Window {
    long readUpTo;
    long start;
    byte[] bytes = {};
  }

  private final FileChannel file;
  private final OutputStream buffer;
  private final Map<Thread, Window> windows = new ConcurrentHashMap<>();
  private long length;
  private volatile long flushed;

  SpoolFile() throws IOException {
    file =
        FileChannel.open(Files.createTempFile("deltaberg", ".stats"), READ, WRITE, DELETE_ON_CLOSE);
    buffer = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 18);
  }

  /** Returns the offset of the bytes. */
  synchronized long append(ByteBuffer bytes) throws IOException {
    buffer.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    length += bytes.remaining();
    return length - bytes.remaining();
  }

  byte[] read(long offset, int count) throws IOException {
    if (offset + count > flushed) {
      flush();
    }
    Window window = windows.computeIfAbsent(Thread.currentThread(), thread -> new Window());
    boolean inOrder = offset >= window.readUpTo && offset < window.readUpTo + WINDOW / 4;
    window.readUpTo = offset + count;
    if (offset < window.start || offset + count > window.start + window.bytes.length) {
      if (!inOrder || count > WINDOW / 2) {
        return fetch(offset, count);
      }
      window.bytes = fetch(offset, (int) Math.min(WINDOW, flushed - offset));
      window.start = offset;
    }
    int from = (int) (offset - window.start);
    return Arrays.copyOfRange(window.bytes, from, from + count);
  }

  private synchronized void flush() throws IOException {
    buffer.flush();
    flushed = length;
  }

  private byte[] fetch(long offset, int count) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(count);
    while (bytes.hasRemaining()) {
      if (file.read(bytes, offset + bytes.position()) < 0) {
        throw new EOFException();
      }
    }
    return bytes.array();
  }

  @Override
  public void close() throws IOException {
    windows.clear();
    file.close();
  }
}
