package io.deltaberg.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.MessageType;

/**
 * How a Parquet file is physically laid out. Most files of a table have the same layout, and share
 * one instance through {@link FileLayouts}, so what follows from it is worked out once.
 */
public final class FileLayout {
  /** What can be true of a file as a whole. */
  public enum Flag {
    /** Some columns are encrypted, though the footer is not. */
    ENCRYPTED(1),
    EMPTY_ROW_GROUP(2),
    /** Some column's data lies in another file. */
    EXTERNAL_CHUNK(4);

    /** As it is stored. */
    private final int bit;

    Flag(int bit) {
      this.bit = bit;
    }

    int bit() {
      return bit;
    }
  }

  /**
   * All that tells layouts apart, in a form that is quick to compare and to store.
   *
   * @param schema the footer's list of schema elements, in Thrift's compact protocol
   * @param codings two sets of bits for each leaf column, by Parquet's numbers: its encodings, and
   *     its codecs. Bit 31 stands for every number from 30 on, and bit 30 for a bloom filter
   */
  public record Key(
      ByteBuffer schema,
      String writer,
      Map<String, String> metadata,
      int flags,
      IntBuffer codings) {}

  /** Stands for an encoding or codec that is newer than Parquet's library. */
  public static final String UNKNOWN = "UNKNOWN";

  /** Among the bits of a column's encodings. */
  static final int BLOOM_FILTER = 1 << 30;

  /** Around a schema, these make the footer of a file with no rows. */
  private static final byte[] BEFORE_SCHEMA = {0x15, 0x02, 0x19};

  private static final byte[] AFTER_SCHEMA = {0x16, 0x00, 0x19, 0x0C, 0x00};

  private final Key key;
  private final MessageType schema;
  private final List<ColumnDescriptor> columns;

  /**
   * @param key which may be a view of a buffer that is not kept
   */
  FileLayout(Key key) {
    int length = key.schema().remaining();
    ByteBuffer footer = ByteBuffer.allocate(BEFORE_SCHEMA.length + length + AFTER_SCHEMA.length);
    footer.put(BEFORE_SCHEMA).put(key.schema().duplicate()).put(AFTER_SCHEMA);
    this.key =
        new Key(
            footer.slice(BEFORE_SCHEMA.length, length),
            key.writer(),
            key.metadata(),
            key.flags(),
            key.codings());
    try {
      schema =
          new ParquetMetadataConverter()
              .fromParquetMetadata(Util.readFileMetaData(new ByteArrayInputStream(footer.array())))
              .getFileMetaData()
              .getSchema();
      columns = schema.getColumns();
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new MalformedParquetException("its schema is not valid", e);
    }
    if (key.codings().hasRemaining() && key.codings().remaining() != 2 * columns.size()) {
      throw new MalformedParquetException("its row groups do not match its schema");
    }
  }

  public Key key() {
    return key;
  }

  /** With field ids and logical types. */
  public MessageType schema() {
    return schema;
  }

  /** The leaves of the schema, depth first. Other methods name a column by its place here. */
  public List<ColumnDescriptor> columns() {
    return columns;
  }

  /** The footer's {@code created_by}, or empty. */
  public String writer() {
    return key.writer();
  }

  /**
   * Those key-value pairs of the footer that change how values are read. In place of an embedded
   * {@link ArrowSchema} stands a description of what is unusual in it, which is empty for most.
   */
  public Map<String, String> metadata() {
    return key.metadata();
  }

  public boolean has(Flag flag) {
    return (key.flags() & flag.bit()) != 0;
  }

  /**
   * Parquet's names for the encodings of a column's values, in any row group. The plain and
   * dictionary encodings are left out: every reader has them, and a writer picks among them anew
   * for each file, so that few files would share a layout.
   */
  public List<String> encodings(int column) {
    return names(2 * column, Encoding.values(), Encoding::getValue);
  }

  /** Parquet's names for the codecs of a column, in any row group. */
  public List<String> codecs(int column) {
    return names(2 * column + 1, CompressionCodec.values(), CompressionCodec::getValue);
  }

  /** Whether any row group has one for the column. */
  public boolean hasBloomFilter(int column) {
    return (codings(2 * column) & BLOOM_FILTER) != 0;
  }

  private int codings(int index) {
    return key.codings().hasRemaining() ? key.codings().get(index) : 0;
  }

  private <T extends Enum<T>> List<String> names(int index, T[] known, ToIntFunction<T> number) {
    int bits = codings(index) & ~BLOOM_FILTER;
    return IntStream.range(0, Integer.SIZE)
        .filter(bit -> (bits >> bit & 1) != 0)
        .mapToObj(
            bit ->
                Arrays.stream(known)
                    .filter(each -> number.applyAsInt(each) == bit)
                    .map(Enum::name)
                    .findFirst()
                    .orElse(UNKNOWN))
        .distinct()
        .toList();
  }
}
