package io.deltaberg.parquet;

import java.nio.ByteBuffer;

/**
 * Walks Thrift's compact protocol in place. Parquet's generated classes build an object for every
 * part of a footer, which takes five times as long as reading the file.
 *
 * <p>Every method throws {@link MalformedParquetException} on bytes that break the protocol.
 */
final class ThriftCursor {
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int BYTE = 3;
  private static final int I16 = 4;
  private static final int I32 = 5;
  private static final int I64 = 6;
  private static final int DOUBLE = 7;
  private static final int BINARY = 8;
  private static final int LIST = 9;
  private static final int SET = 10;
  private static final int MAP = 11;
  private static final int STRUCT = 12;
  private static final int UUID = 13;
  private static final int MAX_DEPTH = 64;

  private final byte[] bytes;
  private final int end;
  private int position;

  /** Of the field, or the elements, whose header was read last. */
  private int type;

  ThriftCursor(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
  }

  /**
   * The id of a struct's next field, or 0 after its last.
   *
   * @param previous the id of the field before, or 0
   */
  int field(int previous) {
    int header = next();
    type = header & 0x0F;
    if (type == 0) {
      return 0;
    }
    int id = header >> 4 == 0 ? (int) zigzag() : previous + (header >> 4);
    return id == 0 ? -1 : id;
  }

  /** The value of an integer field or element. */
  long number() {
    require(type >= I16 && type <= I64);
    return zigzag();
  }

  /** A view of a binary or string field. */
  ByteBuffer binary() {
    require(type == BINARY);
    int length = length(varint());
    position += length;
    return ByteBuffer.wrap(bytes, position - length, length);
  }

  /** Enters a list, and returns the number of its elements. */
  int list() {
    require(type == LIST || type == SET);
    int header = next();
    type = header & 0x0F;
    return length(header >> 4 == 0x0F ? varint() : header >> 4);
  }

  /** Enters a list of structs, and returns their number. */
  int structs() {
    int count = list();
    require(count == 0 || type == STRUCT);
    return count;
  }

  /** Checks that the field is a struct, whose own fields come next. */
  void struct() {
    require(type == STRUCT);
  }

  /** Passes over a field's value, and returns a view of its bytes. */
  ByteBuffer raw() {
    int start = position;
    skip();
    return ByteBuffer.wrap(bytes, start, position - start);
  }

  void skip() {
    skip(type, 0);
  }

  private void skip(int kind, int depth) {
    require(depth < MAX_DEPTH);
    switch (kind) {
      case TRUE, FALSE -> {}
      case BYTE -> advance(1);
      case I16, I32, I64 -> varint();
      case DOUBLE -> advance(8);
      case UUID -> advance(16);
      case BINARY -> advance(varint());
      case LIST, SET -> {
        type = kind;
        int count = list();
        int elements = type;
        for (int i = 0; i < count; i++) {
          skipElement(elements, depth);
        }
      }
      case MAP -> {
        int count = length(varint());
        int kinds = count == 0 ? 0 : next();
        for (int i = 0; i < count; i++) {
          skipElement(kinds >> 4, depth);
          skipElement(kinds & 0x0F, depth);
        }
      }
      case STRUCT -> {
        while (field(0) != 0) {
          skip(type, depth + 1);
        }
      }
      default -> require(false);
    }
  }

  /** A boolean field lies in its header, but a boolean element takes a byte. */
  private void skipElement(int kind, int depth) {
    skip(kind == TRUE || kind == FALSE ? BYTE : kind, depth + 1);
  }

  private void advance(long count) {
    position += length(count);
  }

  /** No length or count can exceed the bytes that are left. */
  private int length(long claimed) {
    require(claimed >= 0 && claimed <= end - position);
    return (int) claimed;
  }

  private long zigzag() {
    long value = varint();
    return (value >>> 1) ^ -(value & 1);
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      require(shift < Long.SIZE);
      int part = next();
      value |= (long) (part & 0x7F) << shift;
      if (part < 0x80) {
        return value;
      }
    }
  }

  private int next() {
    require(position < end);
    return bytes[position++] & 0xFF;
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new MalformedParquetException("its footer is damaged");
    }
  }
}
