package io.deltaberg.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.OpenSequence;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;

/** Reads the footers of one table's files, most of them in one small storage call. Thread-safe. */
public final class FooterReader {
  /** A file ends with its footer's length, and four letters. */
  private static final int TRAILER = 8;

  private static final int FIRST_READ = 64 << 10;
  private static final int MAX_READ = 512 << 10;
  private static final int MAX_FOOTER = 128 << 20;

  private final Storage storage;
  private final FileLayouts layouts;

  /** A table's footers are of much the same length, so those read tell how much to fetch. */
  private final AtomicInteger longest = new AtomicInteger();

  public FooterReader(Storage storage, FileLayouts layouts) {
    this.storage = storage;
    this.layouts = layouts;
  }

  /**
   * @param claimedSize which may be wrong
   * @param constantsOf the top-level columns for which {@link ColumnFacts#constant} is kept
   * @throws MissingFileException if there is no such file
   * @throws MalformedParquetException if it is not Parquet
   */
  public FileFacts read(String location, long claimedSize, Collection<String> constantsOf) {
    try (OpenSequence alone = new OpenSequence()) {
      return read(location, claimedSize, constantsOf, alone);
    }
  }

  /** The same for one of many files that a thread reads in a row. */
  public FileFacts read(
      String location, long claimedSize, Collection<String> constantsOf, OpenSequence sequence) {
    int known = longest.get();
    int guess = known == 0 ? FIRST_READ : Math.min(MAX_READ, known + known / 4 + 512);
    long size = claimedSize;
    int length = (int) Math.max(0, Math.min(size, guess));
    // Asking for one byte more than the claim leaves confirms it, with no call of its own.
    byte[] tail = new byte[length + 1];
    if (size < 0
        || storage.fill(location, size - length, tail, sequence) != length
        || length == 0) {
      size = storage.stat(location).orElseThrow(() -> new MissingFileException(location)).size();
      length = (int) Math.min(size, guess);
      tail = fetchEnd(location, size, length, sequence);
    }
    int needed = footerLength(tail, length, size) + TRAILER;
    if (needed > known) {
      longest.accumulateAndGet(needed, Math::max);
    }
    if (needed > length) {
      length = needed;
      tail = fetchEnd(location, size, length, sequence);
    }
    return new FooterParser(tail, length - needed, length - TRAILER)
        .parse(size, layouts, constantsOf);
  }

  private static int footerLength(byte[] tail, int end, long size) {
    String magic = end < TRAILER ? "" : new String(tail, end - 4, 4, US_ASCII);
    if (magic.equals("PARE")) {
      throw MalformedParquetException.unsupported("it is encrypted");
    }
    if (!magic.equals("PAR1")) {
      throw new MalformedParquetException("it does not end as a Parquet file does");
    }
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(end - TRAILER);
    if (length <= 0 || length > size - TRAILER - magic.length()) {
      throw new MalformedParquetException("its footer is damaged");
    }
    if (length > MAX_FOOTER) {
      throw new MalformedParquetException("its footer is longer than 128 MiB");
    }
    return length;
  }

  private byte[] fetchEnd(String location, long size, int length, OpenSequence sequence) {
    byte[] bytes = new byte[length];
    if (length > 0 && storage.fill(location, size - length, bytes, sequence) != length) {
      throw new StorageException(location + " changed while it was read", null);
    }
    return bytes;
  }
}
