package io.deltaberg.storage;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Function;

/**
 * A range of one version of an object, from as many requests as that takes. A reply that is cut is
 * resumed where it ended, and one that trickles is given up.
 */
final class ResumingStream extends InputStream {
  /** A long download may be cut once more for each time that it gets this far. */
  private static final long BYTES_PER_EXTRA_CUT = 4 << 20;

  private final Function<Bucket.Range, Bucket.Body> request;
  private final long fullPatience;
  private final long start;
  private final String tag;
  private Bucket.Body body;
  private long position;
  private long end;
  private int cuts;

  /** Nanoseconds. Waiting for the store uses it up, and the bytes that arrive restore it. */
  private long patience;

  ResumingStream(
      Bucket.Range range, Function<Bucket.Range, Bucket.Body> request, CallDeadline deadline) {
    this.request = request;
    this.fullPatience = deadline.baseNanos();
    this.patience = fullPatience;
    this.start = range.offset();
    this.position = start;
    this.body = request.apply(range);
    this.tag = body.tag();
    long rangeEnd = range.isOpenEnded() ? Download.UNKNOWN : start + range.length();
    this.end = Math.max(start, Math.min(rangeEnd, body.objectSize()));
  }

  /** The most bytes that there are to read. */
  long length() {
    return end - start;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    while (position < end) {
      if (patience < 0) {
        abort();
        throw new IOException("the store sends it too slowly");
      }
      if (position == body.end()) {
        body.stream().close();
        resume();
        continue;
      }
      try {
        return readBody(buffer, offset, (int) Math.min(length, end - position));
      } catch (IOException | RuntimeException e) {
        abort();
        if (++cuts >= Bucket.ATTEMPTS + (position - start) / BYTES_PER_EXTRA_CUT
            || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        resume();
      }
    }
    return -1;
  }

  private int readBody(byte[] buffer, int offset, int length) throws IOException {
    long began = System.nanoTime();
    int count;
    try {
      count = body.stream().read(buffer, offset, length);
    } finally {
      patience -= System.nanoTime() - began;
    }
    if (count >= 0) {
      position += count;
      patience = Math.min(fullPatience, patience + CallDeadline.nanosFor(count));
    } else if (body.end() == Download.UNKNOWN) {
      end = position;
    } else {
      throw new EOFException("the reply ended early");
    }
    return count;
  }

  private void resume() throws IOException {
    long length = end == Download.UNKNOWN ? Storage.TO_END : end - position;
    try {
      body = request.apply(new Bucket.Range(position, length));
    } catch (MissingFileException e) {
      throw new IOException("it was deleted during the download");
    }
    if (!body.tag().equals(tag)) {
      abort();
      throw new IOException("it was replaced during the download");
    }
    end = Math.min(end, body.objectSize());
  }

  /** Drops the connection, so that nothing more is downloaded. */
  void abort() {
    body.discard();
    body = Bucket.Body.empty(tag, position);
  }

  /** Reads what is left of the reply here, where a trickle is noticed, to keep the connection. */
  @Override
  public void close() throws IOException {
    if (body.end() > end) {
      abort();
      return;
    }
    end = body.end();
    if (position < end) {
      transferTo(OutputStream.nullOutputStream());
    }
    body.stream().close();
  }
}
