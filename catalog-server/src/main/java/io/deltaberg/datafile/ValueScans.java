package io.deltaberg.datafile;

import io.deltaberg.parquet.MalformedParquetException;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.function.ToLongFunction;
import org.apache.parquet.ParquetRuntimeException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Facts about one file's values that no statistics give, so that a column has to be read. They are
 * stored with the footer's facts, and so are found at most once.
 */
public final class ValueScans {
  /**
   * A file that may be read.
   *
   * @param turns bounds the scans that run at once, since each holds a column chunk in memory
   */
  public record Source(Storage storage, String location, long size, Semaphore turns) {}

  private final Map<String, Long> results;
  private final @Nullable Source source;
  private boolean incomplete;

  private ValueScans(Map<String, Long> results, @Nullable Source source) {
    this.results = results;
    this.source = source;
  }

  public static ValueScans of(Source source) {
    return new ValueScans(new TreeMap<>(), source);
  }

  /** Answers from earlier results alone. */
  public static ValueScans stored(Map<String, Long> results) {
    return new ValueScans(results, null);
  }

  public Map<String, Long> results() {
    return results;
  }

  /** Whether something was asked that the stored results lack, which voids the answers. */
  public boolean isIncomplete() {
    return incomplete;
  }

  /**
   * The least that a function gives for a column's values; {@link Long#MAX_VALUE} if it has none.
   *
   * @param measure a stored name for the function, which must depend on the file alone
   * @param value takes an Integer, Long, Float, Double, Boolean or Binary
   * @param ofNull what a NULL counts as
   * @throws MalformedParquetException if the column cannot be read
   */
  long least(int column, String measure, ToLongFunction<Object> value, long ofNull) {
    return least(
        column,
        measure,
        values ->
            values.getCurrentDefinitionLevel() == values.getDescriptor().getMaxDefinitionLevel()
                ? value.applyAsLong(current(values))
                : ofNull);
  }

  /**
   * Whether some entry of a column has this definition level, which tells what in its path is NULL.
   */
  boolean hasLevel(int column, int level) {
    return least(
            column,
            levelMeasure(level),
            values -> values.getCurrentDefinitionLevel() == level ? 0 : 1)
        == 0;
  }

  static String levelMeasure(int level) {
    return "level " + level;
  }

  /** Whether asking costs nothing. */
  boolean knows(int column, String measure) {
    return results.containsKey(measure + "/" + column);
  }

  boolean canRead() {
    return source != null;
  }

  private long least(int column, String measure, ToLongFunction<ColumnReader> entry) {
    String key = measure + "/" + column;
    if (source != null) {
      Source file = source;
      return results.computeIfAbsent(key, unknown -> scan(file, column, entry));
    }
    incomplete |= !results.containsKey(key);
    return results.getOrDefault(key, Long.MAX_VALUE);
  }

  private static long scan(Source file, int index, ToLongFunction<ColumnReader> entry) {
    file.turns().acquireUninterruptibly();
    try (ParquetFileReader reader =
        ParquetFiles.open(file.storage(), file.location(), file.size())) {
      MessageType schema = reader.getFileMetaData().getSchema();
      ColumnDescriptor column = schema.getColumns().get(index);
      reader.setRequestedSchema(List.of(column));
      long least = Long.MAX_VALUE;
      for (int rowGroup = 0; rowGroup < reader.getRowGroups().size(); rowGroup++) {
        if (reader.getRowGroups().get(rowGroup).getRowCount() == 0) {
          continue;
        }
        try (PageReadStore pages = reader.readRowGroup(rowGroup)) {
          ColumnReader values =
              new ColumnReadStoreImpl(
                      pages,
                      new GroupRecordConverter(schema).getRootConverter(),
                      schema,
                      reader.getFileMetaData().getCreatedBy())
                  .getColumnReader(column);
          for (long left = pages.getPageReader(column).getTotalValueCount(); left > 0; left--) {
            least = Math.min(least, entry.applyAsLong(values));
            values.consume();
          }
        }
      }
      return least;
    } catch (IOException | ParquetRuntimeException | ArithmeticException e) {
      ParquetFiles.rethrowStorageFault(e);
      throw new MalformedParquetException("its values cannot be decoded", e);
    } finally {
      file.turns().release();
    }
  }

  private static Object current(ColumnReader values) {
    return switch (values.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
      case INT32 -> values.getInteger();
      case INT64 -> values.getLong();
      case FLOAT -> values.getFloat();
      case DOUBLE -> values.getDouble();
      case BOOLEAN -> values.getBoolean();
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> values.getBinary();
    };
  }
}
