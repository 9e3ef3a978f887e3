package io.deltaberg.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalLong;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * Maps the values of types other than INT32 and INT64 to longs, so that their extremes are small to
 * store and quick to compare. A lower rank means a lower value; equal ranks say nothing.
 */
public final class ValueRanks {
  private static final int TEXT_BYTES = 7;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private ValueRanks() {}

  /**
   * Empty for a value that has no place in the order, such as NaN.
   *
   * @param plain in Parquet's plain encoding, which is also that of Iceberg's bounds. Bytes of
   *     variable length are ranked as text, and those of fixed length as a decimal
   */
  static OptionalLong of(@Nullable Type physical, ByteBuffer plain) {
    if (physical == null) {
      return OptionalLong.empty();
    }
    return switch (physical) {
      case BOOLEAN, FIXED_LEN_BYTE_ARRAY -> ofUnscaled(plain);
      case FLOAT, DOUBLE -> ofFloating(plain);
      case BYTE_ARRAY -> ofText(plain);
      case INT32, INT64, INT96 -> OptionalLong.empty();
    };
  }

  /** The little-endian number in four or eight bytes. */
  public static long integer(ByteBuffer plain) {
    checkArgument(plain.remaining() >= Integer.BYTES);
    int at = plain.arrayOffset() + plain.position();
    return plain.remaining() < Long.BYTES
        ? (int) INT.get(plain.array(), at)
        : (long) LONG.get(plain.array(), at);
  }

  /** A big-endian number is its own rank, as far as a long reaches. */
  public static OptionalLong ofUnscaled(ByteBuffer bytes) {
    if (!bytes.hasRemaining()) {
      return OptionalLong.empty();
    }
    long rank = bytes.get(bytes.position());
    for (int i = bytes.position() + 1; i < bytes.limit(); i++) {
      if (rank << Byte.SIZE >> Byte.SIZE != rank) {
        return OptionalLong.of(rank < 0 ? Long.MIN_VALUE : Long.MAX_VALUE);
      }
      rank = (rank << Byte.SIZE) | (bytes.get(i) & 0xFF);
    }
    return OptionalLong.of(rank);
  }

  /** A float ranks as the double that it widens to, and both zeros rank alike. */
  public static OptionalLong ofFloating(ByteBuffer plain) {
    double value =
        switch (plain.remaining()) {
          case Float.BYTES -> Float.intBitsToFloat((int) integer(plain));
          case Double.BYTES -> Double.longBitsToDouble(integer(plain));
          default -> Double.NaN;
        };
    long magnitude = Double.doubleToLongBits(Math.abs(value));
    return Double.isNaN(value)
        ? OptionalLong.empty()
        : OptionalLong.of(value < 0 ? -magnitude : magnitude);
  }

  /** Text ranks by its first bytes. */
  public static OptionalLong ofText(ByteBuffer bytes) {
    long rank = 0;
    for (int i = 0; i < TEXT_BYTES; i++) {
      rank =
          (rank << Byte.SIZE)
              | (i < bytes.remaining() ? bytes.get(bytes.position() + i) & 0xFF : 0);
    }
    return OptionalLong.of(rank);
  }
}
