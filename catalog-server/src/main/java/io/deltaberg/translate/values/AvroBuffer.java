package io.deltaberg.translate.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/**
 * Values in Avro's binary encoding. Avro's own encoders write to a stream, which costs more than
 * the encoding itself for the millions of small values in a large table's manifests.
 */
public final class AvroBuffer {
  private static final int LONGEST_NUMBER = 10;

  private static final VarHandle LITTLE_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes;
  private int length;

  public AvroBuffer(int capacity) {
    bytes = new byte[capacity];
  }

  /** An int has the same encoding. */
  public void writeLong(long number) {
    reserve(LONGEST_NUMBER);
    length += BinaryData.encodeLong(number, bytes, length);
  }

  public void writeBytes(ByteBuffer value) {
    writeLong(value.remaining());
    writeEncoded(value);
  }

  /** Writes the low bytes of a number as a value of Avro's type {@code bytes}. */
  void writeLittleEndian(long bits, int count) {
    writeLong(count);
    reserve(Long.BYTES);
    LITTLE_ENDIAN.set(bytes, length, bits);
    length += count;
  }

  public void writeString(String text) {
    writeBytes(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  /** Begins an optional field, whose value must follow if it is present. */
  public void writePresence(boolean present) {
    writeLong(present ? 1 : 0);
  }

  public void writeOptional(@Nullable Long number) {
    writePresence(number != null);
    if (number != null) {
      writeLong(number);
    }
  }

  public void writeNull() {
    writePresence(false);
  }

  /** Appends what is encoded already. */
  public void writeEncoded(ByteBuffer encoded) {
    int count = encoded.remaining();
    reserve(count);
    encoded.get(encoded.position(), bytes, length, count);
    length += count;
  }

  int length() {
    return length;
  }

  ByteBuffer view(int start, int count) {
    return ByteBuffer.wrap(bytes, start, count);
  }

  /**
   * A view of what has been written, which is valid until the next write. The buffer starts anew.
   */
  public ByteBuffer take() {
    ByteBuffer written = view(0, length);
    length = 0;
    return written;
  }

  private void reserve(int count) {
    if (count > bytes.length - length) {
      bytes = Arrays.copyOf(bytes, 2 * length + count);
    }
  }
}
