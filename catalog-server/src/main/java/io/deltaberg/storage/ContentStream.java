package io.deltaberg.storage;

import java.io.IOException;
import java.io.InputStream;

/**
 * The bytes of a {@link Content}, held to their declared length. A source that is too short or too
 * long fails before its last bytes are handed over, so no store can commit a damaged file.
 */
public final class ContentStream extends InputStream {
  private final String location;
  private final InputStream source;
  private long remaining;

  public ContentStream(String location, Content content) {
    this.location = location;
    this.source = content.source().get();
    this.remaining = content.length();
  }

  /** The next {@code limit} bytes, or all that remain. */
  public byte[] next(int limit) {
    byte[] bytes = new byte[(int) Math.min(limit, remaining)];
    return read(bytes, 0, bytes.length) < 0 ? new byte[0] : bytes;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  /** Fills the range, unless the content ends first. */
  @Override
  public int read(byte[] buffer, int offset, int length) {
    try {
      int wanted = (int) Math.min(length, remaining);
      int count = source.readNBytes(buffer, offset, wanted);
      remaining -= count;
      if (count < wanted || (remaining == 0 && source.read() >= 0)) {
        throw new StorageException(
            "Cannot write %s: its content is not of the declared length".formatted(location), null);
      }
      return count == 0 && remaining == 0 ? -1 : count;
    } catch (IOException e) {
      throw new StorageException("Cannot read the content for " + location, e);
    }
  }

  @Override
  public void close() {
    try {
      source.close();
    } catch (IOException e) {
      throw new StorageException("Cannot read the content for " + location, e);
    }
  }
}
