package io.deltaberg.parquet;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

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
  private static final int LONGEST_VARINT = 10;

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

  /** A set of field ids below 32, for {@link #field}. */
  static int fields(int... ids) {
    return Arrays.stream(ids).map(id -> 1 << id).sum();
  }

  /**
   * Moves to a struct's next field that is wanted, and gives its id, or 0 after the struct's end.
   *
   * @param previous the id of the field before, or 0
   */
  int field(int previous, int wanted) {
    int at = position;
    for (int id = previous; ; ) {
      int header = byteAt(at++);
      int kind = header & 0x0F;
      if (kind == 0) {
        position = at;
        return 0;
      }
      if (header >> 4 == 0) {
        position = at;
        id = (int) zigzag();
        at = position;
      } else {
        id += header >> 4;
      }
      if (id > 0 && id < Integer.SIZE && (wanted >> id & 1) != 0) {
        type = kind;
        position = at;
        return id;
      }
      at = endOfField(kind, at, 0);
    }
  }

  /** The value of an integer field or element. */
  long number() {
    require(type >= I16 && type <= I64);
    return zigzag();
  }

  /** A view of a binary or string field. */
  ByteBuffer binary() {
    return view(span());
  }

  /**
   * Passes over a binary field, and tells where it lies. A later field may make a view of it
   * needless.
   */
  long span() {
    require(type == BINARY);
    int length = length(varint());
    position += length;
    return (long) (position - length) << Integer.SIZE | length;
  }

  ByteBuffer view(long span) {
    return ByteBuffer.wrap(bytes, (int) (span >> Integer.SIZE), (int) span);
  }

  /** Enters a list, and returns the number of its elements. */
  int list() {
    require(type == LIST || type == SET);
    int header = byteAt(position++);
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

  /**
   * Passes over a list, and returns a view of its bytes.
   *
   * @param likely the bytes of a whole list, which is quicker to compare than to walk
   */
  ByteBuffer rawList(@Nullable ByteBuffer likely) {
    require(type == LIST);
    int start = position;
    if (likely != null
        && likely.remaining() <= end - start
        && likely.equals(ByteBuffer.wrap(bytes, start, likely.remaining()))) {
      position += likely.remaining();
    } else {
      skip();
    }
    return ByteBuffer.wrap(bytes, start, position - start);
  }

  void skip() {
    position = endOfField(type, position, 0);
  }

  /**
   * Most of a footer is skipped. These methods pass the position along, which keeps it in a
   * register, and this one is small enough for the compiler to inline.
   */
  private int endOfField(int kind, int at, int depth) {
    if (kind == I32 || kind == I64) {
      return endOfVarint(at);
    }
    return kind == TRUE || kind == FALSE ? at : endOfValue(kind, at, depth);
  }

  private int endOfValue(int kind, int at, int depth) {
    require(depth < MAX_DEPTH);
    return switch (kind) {
      // A boolean field lies in its header, but a boolean element takes a byte.
      case TRUE, FALSE, BYTE -> after(at, 1);
      case I16, I32, I64 -> endOfVarint(at);
      case DOUBLE -> after(at, 8);
      case UUID -> after(at, 16);
      case BINARY -> {
        position = at;
        long length = varint();
        yield after(position, length);
      }
      case LIST, SET -> endOfList(at, depth + 1);
      case MAP -> endOfMap(at, depth + 1);
      case STRUCT -> endOfStruct(at, depth + 1);
      default -> throw damaged();
    };
  }

  private int endOfList(int start, int depth) {
    position = start;
    type = LIST;
    int count = list();
    int elements = type;
    int at = position;
    for (int i = 0; i < count; i++) {
      at = elements == I32 || elements == I64 ? endOfVarint(at) : endOfValue(elements, at, depth);
    }
    return at;
  }

  private int endOfMap(int start, int depth) {
    position = start;
    int count = length(varint());
    int at = position;
    int kinds = count == 0 ? 0 : byteAt(at++);
    for (int i = 0; i < count; i++) {
      at = endOfValue(kinds & 0x0F, endOfValue(kinds >> 4, at, depth), depth);
    }
    return at;
  }

  private int endOfStruct(int start, int depth) {
    int at = start;
    for (int header; ((header = byteAt(at++)) & 0x0F) != 0; ) {
      at = endOfField(header & 0x0F, header >> 4 == 0 ? endOfVarint(at) : at, depth);
    }
    return at;
  }

  private int endOfVarint(int start) {
    int at = start;
    while (byteAt(at++) >= 0x80) {
      require(at - start < LONGEST_VARINT);
    }
    return at;
  }

  private int after(int at, long count) {
    require(count >= 0 && count <= end - at);
    return at + (int) count;
  }

  /** No length or count can exceed the bytes that are left. */
  private int length(long claimed) {
    return after(position, claimed) - position;
  }

  private long zigzag() {
    long value = varint();
    return (value >>> 1) ^ -(value & 1);
  }

  private long varint() {
    int first = byteAt(position++);
    return first < 0x80 ? first : longVarint(first);
  }

  private long longVarint(int first) {
    long value = first & 0x7F;
    for (int shift = 7; ; shift += 7) {
      require(shift < Long.SIZE);
      int part = byteAt(position++);
      value |= (long) (part & 0x7F) << shift;
      if (part < 0x80) {
        return value;
      }
    }
  }

  private int byteAt(int at) {
    require(at < end);
    return bytes[at] & 0xFF;
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw damaged();
    }
  }

  private static MalformedParquetException damaged() {
    return new MalformedParquetException("its footer is damaged");
  }
}
