package io.deltaberg.datafile;

import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaAndPartitioning;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.Statistics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;

/** Opens data files and judges them against a table's schemas. Thread-safe. */
public final class FooterReader {
  private final Storage storage;
  private final LogPaths paths;
  private final SchemaHistory history;
  private final Statistics statistics;
  private final ZoneId zone;

  public FooterReader(TableSource table, SchemaHistory history, ZoneId zone) {
    this.storage = table.storage();
    this.paths = new LogPaths(table.location());
    this.history = history;
    this.statistics = new Statistics(history);
    this.zone = zone;
  }

  public record Opened(long size, long rows, FileVerdict verdict) {}

  /**
   * Empty if the file is missing.
   *
   * @throws UnservableException if it is not Parquet
   */
  public Optional<Opened> open(AddFile file, SchemaAndPartitioning layout) {
    String location = paths.location(file.path());
    try (ParquetFiles.Sized opened = ParquetFiles.openClaiming(storage, location, file.size())) {
      ParquetFileReader reader = opened.reader();
      long rows = reader.getRecordCount();
      FileVerdict verdict =
          FooterCheck.check(
              history,
              layout.partitionKeys().keySet(),
              reader.getFooter(),
              statistics.translate(file, rows),
              (column, value) -> least(reader, column, value),
              zone);
      return Optional.of(new Opened(opened.size(), rows, verdict));
    } catch (IOException | RuntimeException e) {
      try {
        ParquetFiles.rethrowStorageFault(e);
      } catch (MissingFileException missing) {
        return Optional.empty();
      }
      throw new UnservableException(
          "the data file %s is not readable Parquet".formatted(location),
          "Restore the file from a backup, or remove it from the table",
          0,
          e);
    }
  }

  private static long least(
      ParquetFileReader reader, List<String> path, ToLongFunction<Object> value) {
    MessageType schema = reader.getFileMetaData().getSchema();
    ColumnDescriptor column = schema.getColumnDescription(path.toArray(String[]::new));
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
          if (values.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel()) {
            Object stored =
                switch (column.getPrimitiveType().getPrimitiveTypeName()) {
                  case INT32 -> values.getInteger();
                  case INT64 -> values.getLong();
                  default -> values.getBinary();
                };
            least = Math.min(least, value.applyAsLong(stored));
          }
          values.consume();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return least;
  }
}
