package io.deltaberg.delta.log;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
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

  // A handle packs a position and a length, since an object for each file would take four times
  // the heap. The position is a block's number and an offset there. In a negative handle, whose
  // bits are inverted, it is an offset in the temporary file.
  private static final int LENGTH_BITS = 26;
  private static final int OFFSET_BITS = 25;
  public static final int MAX_LENGTH = (1 << LENGTH_BITS) - 1;
  private static final int MAX_BLOCKS = (1 << (Long.SIZE - 1 - LENGTH_BITS - OFFSET_BITS)) - 1;

  private final HeapReservation heap;
  private byte[] block = new byte[0];
  private final List<byte[]> blocks = new CopyOnWriteArrayList<>(List.of(block));
  private int used;
  private long held;
  private volatile @Nullable SpoolFile file;

  public StatsSpool(HeapReservation heap) {
    this.heap = heap;
  }

  /** Returns the handle by which {@link #get} finds the bytes. A handle is never zero. */
  public synchronized long add(ByteBuffer stats) {
    int length = stats.remaining();
    checkArgument(length <= MAX_LENGTH);
    if (length > block.length - used && !grow(length)) {
      return ~(Math.multiplyExact(spool(stats), 1L << LENGTH_BITS) | length);
    }
    long position = (long) blocks.size() << OFFSET_BITS | (length == 0 ? 0 : used);
    stats.get(stats.position(), block, used, length);
    used += length;
    return position << LENGTH_BITS | length;
  }

  public byte[] get(long handle) {
    long bits = handle < 0 ? ~handle : handle;
    long position = bits >> LENGTH_BITS;
    int length = (int) (bits - (position << LENGTH_BITS));
    if (handle < 0) {
      return read(position, length);
    }
    int start = (int) (position % (1 << OFFSET_BITS));
    return Arrays.copyOfRange(
        blocks.get((int) (position >> OFFSET_BITS) - 1), start, start + length);
  }

  private boolean grow(int atLeast) {
    int size = (int) Math.max(atLeast, Math.min(held, LARGEST_BLOCK));
    if (blocks.size() == MAX_BLOCKS || (held + size > ALLOWANCE && !heap.tryUseSpare(size))) {
      return false;
    }
    block = new byte[size];
    blocks.add(block);
    used = 0;
    held += size;

    return true;
  }

  /** Returns their offset in the temporary file. */
  private long spool(ByteBuffer stats) {
    try {
      SpoolFile open = file == null ? new SpoolFile() : file;
      file = open;
      return open.append(stats);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private byte[] read(long offset, int length) {
    try {
      return requireNonNull(file).read(offset, length);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public synchronized void close() {
    blocks.clear();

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
