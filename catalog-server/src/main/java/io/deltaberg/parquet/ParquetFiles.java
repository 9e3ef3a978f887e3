package io.deltaberg.parquet;

import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;

/** Reads Parquet files through {@link Storage}. */
public final class ParquetFiles {
  /** Hadoop's default resources hold nothing that Parquet needs, and are slow to parse. */
  public static final ParquetConfiguration CONFIGURATION =
      new HadoopParquetConfiguration(new Configuration(false));

  /** Enough for most footers, so that one call fetches the footer and its length. */
  private static final int MIN_READ = 128 << 10;

  private ParquetFiles() {}

  public static ParquetFileReader open(Storage storage, String location, long size)
      throws IOException {
    InputFile file =
        new InputFile() {
          @Override
          public long getLength() {
            return size;
          }

          @Override
          public SeekableInputStream newStream() {
            RangeStream ranges = new RangeStream(storage, location, size);
            return new DelegatingSeekableInputStream(ranges) {
              @Override
              public long getPos() {
                return ranges.position;
              }

              @Override
              public void seek(long position) {
                ranges.position = position;
              }
            };
          }

          @Override
          public String toString() {
            return location;
          }
        };
    return ParquetFileReader.open(
        file,
        ParquetReadOptions.builder(CONFIGURATION).withCodecFactory(new ParquetCodecs()).build());
  }

  /** Visits each row in order, holding one row group of the given columns at a time. */
  public static <T> void forEachRow(
      ParquetFileReader reader,
      MessageType columns,
      RecordMaterializer<T> rows,
      Consumer<T> visitor)
      throws IOException {
    reader.setRequestedSchema(columns);
    MessageColumnIO io =
        new ColumnIOFactory(reader.getFileMetaData().getCreatedBy()).getColumnIO(columns);
    for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
      RecordReader<T> records = io.getRecordReader(pages, rows);
      for (long left = pages.getRowCount(); left > 0; left--) {
        visitor.accept(records.read());
      }
    }
  }

  /** A call into a library that does I/O. */
  public interface Call<T> {
    T call() throws IOException;
  }

  /**
   * Makes a call to Parquet's library, which throws exceptions of any kind on damaged bytes. The
   * call must run none of this server's own logic, or a bug there would pass for damage.
   *
   * @throws MalformedParquetException if the call fails, unless the store did
   */
  public static <T> T decode(Call<T> call) {
    try {
      return call.call();
    } catch (IOException | RuntimeException e) {
      rethrowStorageFault(e);
      throw new MalformedParquetException("its values cannot be decoded", e);
    }
  }

  /** Parquet wraps what its input throws. A store's failure must not pass for a damaged file. */
  public static void rethrowStorageFault(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof StorageException fault) {
        throw fault;
      }
    }
  }

  private static final class RangeStream extends InputStream {
    private final Storage storage;
    private final String location;
    private final long size;
    private byte[] window = {};
    private long windowStart;
    private long position;

    RangeStream(Storage storage, String location, long size) {
      this.storage = storage;
      this.location = location;
      this.size = size;
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      if (position >= size) {
        return -1;
      }
      if (position < windowStart || position >= windowStart + window.length) {
        if (length >= MIN_READ) {
          return readDirectly(into, offset, (int) Math.min(length, size - position));
        }
        windowStart = Math.max(0, Math.min(position, size - MIN_READ));
        window = storage.read(location, windowStart, Math.min(MIN_READ, size - windowStart));
      }
      int count = (int) Math.min(length, windowStart + window.length - position);
      if (count <= 0) {
        return length == 0 ? 0 : -1;
      }
      System.arraycopy(window, (int) (position - windowStart), into, offset, count);
      position += count;
      return count;
    }

    private int readDirectly(byte[] into, int offset, int length) {
      try (InputStream in = storage.open(location, position, length)) {
        int count = in.readNBytes(into, offset, length);
        position += count;
        return count == 0 ? -1 : count;
      } catch (IOException e) {
        throw new StorageException("Cannot read " + location, e);
      }
    }
  }
}
