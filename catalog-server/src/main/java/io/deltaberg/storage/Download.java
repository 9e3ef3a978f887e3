package io.deltaberg.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stream from a store, whose every failure is a {@link StorageException}. */
public final class Download extends InputStream {
  /** The length of a body that did not declare one. */
  public static final long UNKNOWN = Long.MAX_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(Download.class);

  /** Reading this much to keep a connection costs less than a new TLS handshake. */
  private static final long WORTH_DRAINING = 64 * 1024;

  private final InputStream body;
  private final Closeable abort;
  private final Function<Exception, StorageException> failure;
  private long remaining;

  /**
   * @param length the most bytes to read
   * @param abort drops the connection; closing an HTTP body would download the rest
   */
  public Download(
      InputStream body,
      long length,
      Closeable abort,
      Function<Exception, StorageException> failure) {
    this.body = body;
    this.remaining = length;
    this.abort = abort;
    this.failure = failure;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    if (remaining == 0) {
      return -1;
    }
    try {
      int count = body.read(buffer, offset, (int) Math.min(length, remaining));
      remaining = count < 0 ? 0 : remaining - count;
      return count;
    } catch (IOException | RuntimeException e) {
      throw failure.apply(e);
    }
  }

  @Override
  public void close() {
    try (body) {
      if (remaining > WORTH_DRAINING) {
        abort.close();
      }
    } catch (IOException | RuntimeException e) {
      // The caller has all the bytes that it wanted.
      LOG.debug("A download did not close cleanly", e);
    }
  }
}
