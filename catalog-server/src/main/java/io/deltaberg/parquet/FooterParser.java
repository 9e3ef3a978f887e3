package io.deltaberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * Takes the facts from one footer, and skips the rest of it. Each method reads one struct of
 * Parquet's {@code parquet.thrift}, and the numbers are that struct's field ids.
 */
final class FooterParser {
  /** These say in which calendar and zone Spark wrote dates and times. */
  private static final Set<String> KEPT_KEYS =
      Set.of(
          "org.apache.spark.version",
          "org.apache.spark.timeZone",
          "org.apache.spark.legacyDateTime",
          "org.apache.spark.legacyINT96");

  private static final int UNIVERSAL_ENCODINGS =
      bit(Encoding.PLAIN.getValue())
          | bit(Encoding.PLAIN_DICTIONARY.getValue())
          | bit(Encoding.RLE_DICTIONARY.getValue());

  /** Of a column chunk that has values and no statistics. */
  private static final ColumnFacts UNKNOWN =
      new ColumnFacts(-1, Long.MAX_VALUE, Long.MIN_VALUE, false, null);

  // The fields that are read, of each struct. The cursor passes over all others.
  private static final int FILE_META_DATA = ThriftCursor.fields(2, 4, 5, 6, 8);
  private static final int KEY_VALUE = ThriftCursor.fields(1, 2);
  private static final int ROW_GROUP = ThriftCursor.fields(1, 3);
  private static final int COLUMN_CHUNK = ThriftCursor.fields(1, 3, 8);
  private static final int COLUMN_META_DATA = ThriftCursor.fields(1, 2, 4, 5, 12, 13, 14);
  private static final int PAGE_ENCODING_STATS = ThriftCursor.fields(2);
  private static final int STATISTICS = ThriftCursor.fields(1, 2, 3, 5, 6);

  private final ThriftCursor thrift;
  private final Map<String, String> metadata = new HashMap<>();
  private ColumnFacts[] columns = {};
  private int[] codings = {};
  private int flags;
  private long rows;

  FooterParser(byte[] bytes, int start, int end) {
    this.thrift = new ThriftCursor(bytes, start, end);
  }

  /**
   * @param constantsOf the top-level columns whose constant value is kept, in any case of letters
   */
  FileFacts parse(long size, FileLayouts layouts, Collection<String> constantsOf) {
    ByteBuffer schema = null;
    String writer = "";
    boolean hasRowGroups = false;
    for (int id = thrift.field(0, FILE_META_DATA); id != 0; id = thrift.field(id, FILE_META_DATA)) {
      switch (id) {
        case 2 -> schema = thrift.rawList(layouts.likelySchema());
        case 4 -> {
          hasRowGroups = true;
          for (int left = thrift.structs(); left > 0; left--) {
            rowGroup();
          }
        }
        case 5 -> {
          for (int left = thrift.structs(); left > 0; left--) {
            keyValue(layouts);
          }
        }
        case 6 -> writer = text(thrift.binary());
        case 8 -> flag(FileLayout.Flag.ENCRYPTED);
        default -> thrift.skip();
      }
    }
    if (schema == null || !hasRowGroups) {
      throw new MalformedParquetException("its footer lacks a schema or row groups");
    }
    FileLayout layout =
        layouts.of(new FileLayout.Key(schema, writer, metadata, flags, IntBuffer.wrap(codings)));
    ColumnFacts[] all = new ColumnFacts[layout.columns().size()];
    for (int i = 0; i < all.length; i++) {
      ColumnFacts column = columns.length == 0 ? ColumnFacts.EMPTY : columns[i];
      boolean keep =
          column.constant() == null || isAmong(layout.columns().get(i).getPath(), constantsOf);
      all[i] = keep ? column : column.withoutConstant();
    }
    return new FileFacts(size, rows, layout, Arrays.asList(all));
  }

  private static boolean isAmong(String[] path, Collection<String> names) {
    for (String name : names) {
      if (path.length == 1 && path[0].equalsIgnoreCase(name)) {
        return true;
      }
    }
    return false;
  }

  private void keyValue(FileLayouts layouts) {
    String key = "";
    ByteBuffer value = null;
    for (int id = thrift.field(0, KEY_VALUE); id != 0; id = thrift.field(id, KEY_VALUE)) {
      switch (id) {
        case 1 -> key = text(thrift.binary());
        case 2 -> value = thrift.binary();
        default -> thrift.skip();
      }
    }
    if (KEPT_KEYS.contains(key)) {
      metadata.put(key, value == null ? "" : text(value));
    } else if (key.equals(ArrowSchema.KEY) && value != null) {
      metadata.put(key, layouts.unusualArrowType(value));
    } else if (key.equals("iceberg.schema")) {
      // The value is long, and only its presence matters.
      metadata.put(key, "");
    }
  }

  private void rowGroup() {
    long count = -1;
    for (int id = thrift.field(0, ROW_GROUP); id != 0; id = thrift.field(id, ROW_GROUP)) {
      switch (id) {
        case 1 -> columnChunks();
        case 3 -> count = thrift.number();
        default -> thrift.skip();
      }
    }
    rows += count;
    if (count < 0 || rows < 0) {
      throw new MalformedParquetException("a row group has no valid row count");
    }
    if (count == 0) {
      flags |= FileLayout.Flag.EMPTY_ROW_GROUP.bit();
    }
  }

  private void columnChunks() {
    int count = thrift.structs();
    if (columns.length == 0) {
      columns = new ColumnFacts[count];
      codings = new int[2 * count];
    } else if (count != columns.length && count != 0) {
      throw new MalformedParquetException("its row groups differ in their columns");
    }
    for (int column = 0; column < count; column++) {
      ColumnFacts chunk = UNKNOWN;
      for (int id = thrift.field(0, COLUMN_CHUNK); id != 0; id = thrift.field(id, COLUMN_CHUNK)) {
        switch (id) {
          case 1 ->
              flags |= thrift.binary().hasRemaining() ? FileLayout.Flag.EXTERNAL_CHUNK.bit() : 0;
          case 3 -> chunk = columnMetaData(column);
          case 8 -> flag(FileLayout.Flag.ENCRYPTED);
          default -> thrift.skip();
        }
      }
      columns[column] = columns[column] == null ? chunk : columns[column].plus(chunk);
    }
  }

  private ColumnFacts columnMetaData(int column) {
    thrift.struct();
    long type = -1;
    long values = -1;
    ColumnFacts facts = UNKNOWN;
    int listed = 0;
    int ofPages = 0;
    for (int id = thrift.field(0, COLUMN_META_DATA);
        id != 0;
        id = thrift.field(id, COLUMN_META_DATA)) {
      switch (id) {
        case 1 -> type = thrift.number();
        case 2 -> {
          for (int left = thrift.list(); left > 0; left--) {
            listed |= bit(thrift.number());
          }
        }
        case 4 -> codings[2 * column + 1] |= bit(thrift.number());
        case 5 -> values = thrift.number();
        case 12 -> facts = statistics(type, values);
        case 13 -> {
          for (int left = thrift.structs(); left > 0; left--) {
            ofPages |= pageEncoding();
          }
        }
        case 14 -> {
          thrift.skip();
          codings[2 * column] |= FileLayout.BLOOM_FILTER;
        }
        default -> thrift.skip();
      }
    }
    codings[2 * column] |= (ofPages != 0 ? ofPages : ofValues(listed, type)) & ~UNIVERSAL_ENCODINGS;
    return values == 0 ? ColumnFacts.EMPTY : facts;
  }

  private int pageEncoding() {
    int encoding = 0;
    for (int id = thrift.field(0, PAGE_ENCODING_STATS);
        id != 0;
        id = thrift.field(id, PAGE_ENCODING_STATS)) {
      encoding = bit(thrift.number());
    }
    return encoding;
  }

  /**
   * A chunk's list of encodings includes those of its levels. Of all values only booleans can be in
   * RLE, and they are if the list offers nothing else for them.
   */
  private static int ofValues(int listed, long type) {
    boolean rleValues =
        type == Type.BOOLEAN.getValue() && (listed & bit(Encoding.PLAIN.getValue())) == 0;
    return listed
        & ~bit(Encoding.BIT_PACKED.getValue())
        & ~(rleValues ? 0 : bit(Encoding.RLE.getValue()));
  }

  private ColumnFacts statistics(long type, long values) {
    thrift.struct();
    int width = type == Type.INT32.getValue() ? 4 : type == Type.INT64.getValue() ? 8 : -1;
    long minAt = -1;
    long maxAt = -1;
    long nulls = -1;
    for (int id = thrift.field(0, STATISTICS); id != 0; id = thrift.field(id, STATISTICS)) {
      // The deprecated fields 1 and 2 are right for whole numbers only. Old writers garbled others.
      switch (id <= 2 && width < 0 ? -1 : id) {
        case 1, 5 -> maxAt = thrift.span();
        case 2, 6 -> minAt = thrift.span();
        case 3 -> nulls = Math.max(-1, thrift.number());
        default -> thrift.skip();
      }
    }
    if (minAt < 0 || maxAt < 0) {
      return withoutRange(nulls, values, null);
    }
    ByteBuffer min = thrift.view(minAt);
    ByteBuffer max = thrift.view(maxAt);
    ByteBuffer constant = min.equals(max) ? thrift.view(minAt) : null;
    if (min.remaining() == width && max.remaining() == width) {
      // The larger of two unsigned numbers can be the smaller when both are taken as signed.
      long one = ValueRanks.integer(min);
      long other = ValueRanks.integer(max);
      return new ColumnFacts(nulls, Math.min(one, other), Math.max(one, other), true, constant);
    }
    Type physical = Type.findByValue((int) type);
    OptionalLong low = ValueRanks.of(physical, min);
    OptionalLong high = ValueRanks.of(physical, max);
    if (low.isPresent() && high.isPresent() && low.getAsLong() <= high.getAsLong()) {
      return new ColumnFacts(nulls, low.getAsLong(), high.getAsLong(), false, constant);
    }
    return withoutRange(nulls, values, constant);
  }

  private static ColumnFacts withoutRange(long nulls, long values, @Nullable ByteBuffer constant) {
    boolean onlyNulls = nulls >= 0 && nulls == values;
    return new ColumnFacts(nulls, Long.MAX_VALUE, Long.MIN_VALUE, onlyNulls, constant);
  }

  private void flag(FileLayout.Flag flag) {
    flags |= flag.bit();
    thrift.skip();
  }

  private static int bit(long number) {
    return 1 << (number >= 0 && number < 30 ? (int) number : 31);
  }

  private static String text(ByteBuffer bytes) {
    return new String(
        bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining(), UTF_8);
  }
}
