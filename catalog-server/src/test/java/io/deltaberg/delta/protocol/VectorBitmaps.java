package io.deltaberg.delta.protocol;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.roaringbitmap.RoaringBitmap;

/** Encodes deleted row positions as Delta's deletion vectors hold them. */
public final class VectorBitmaps {
  private static final int MAGIC = 1681511377;

  private VectorBitmaps() {}

  /** An array of one bitmap, for the positions whose upper 32 bits are 0. */
  public static byte[] encode(int... positions) {
    RoaringBitmap bitmap = RoaringBitmap.bitmapOf(positions);
    ByteBuffer bytes =
        ByteBuffer.allocate(16 + bitmap.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    bitmap.serialize(bytes.putInt(MAGIC).putLong(1).putInt(0));
    return bytes.array();
  }
}
