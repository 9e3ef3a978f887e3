package io.deltaberg.delta.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.concurrent.AsyncBatchConsumer;
import io.deltaberg.concurrent.JobDeferredException;
import io.deltaberg.concurrent.NotEnoughHeapException;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.UnservableException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/** Visits the actions in one file of a log, be it JSON or Parquet. */
final class LogFiles {
  private static final int SAMPLE_BYTES = 256 << 10;

  private LogFiles() {}

  /**
   * @param bufferBytes heap that is held only while the file is read
   */
  record Estimate(long actions, long bufferBytes) {}

  /** From a Parquet file's footer, or from the lines at the start of a JSON file. */
  static Estimate estimate(Storage storage, FileInfo file) {
    if (file.name().endsWith(".json")) {
      byte[] head = storage.read(file.location(), 0, SAMPLE_BYTES);
      long lines = IntStream.range(0, head.length).filter(i -> head[i] == '\n').count();
      return new Estimate(1 + lines * file.size() / Math.max(1, head.length), 0);
    }
    try (ParquetFileReader reader = ParquetFiles.open(storage, file.location(), file.size())) {
      return new Estimate(reader.getRecordCount(), bufferBytes(reader));
    } catch (IOException | RuntimeException damaged) {
      // Reading the file will report the damage.
      ParquetFiles.rethrowStorageFault(damaged);
      return new Estimate(0, 0);
    }
  }

  /**
   * Parquet's reader holds a row group at a time. Typed statistics are seldom among what it reads.
   */
  private static long bufferBytes(ParquetFileReader reader) {
    return reader.getRowGroups().stream()
        .mapToLong(
            rowGroup ->
                rowGroup.getColumns().stream()
                    .filter(
                        column ->
                            !column
                                .getPath()
                                .toDotString()
                                .matches("remove\\..*|add\\.stats_parsed\\..*"))
                    .mapToLong(ColumnChunkMetaData::getTotalSize)
                    .sum())
        .max()
        .orElse(0);
  }

  /**
   * What the visitor throws comes out as it is, so that a bug is never blamed on the file.
   *
   * @throws UnservableException if the file is damaged
   */
  static void forEachAction(
      Storage storage,
      Parallel parallel,
      FileInfo file,
      LongConsumer heap,
      Consumer<JsonNode> visitor) {
    try {
      if (file.name().endsWith(".json")) {
        try (InputStream in = storage.open(file.location(), 0, Storage.TO_END)) {
          JsonActions.read(
              in,
              heap,
              action -> {
                visitor.accept(action);
                return true;
              });
        }
      } else {
        try (AsyncBatchConsumer<JsonNode> rows =
            new AsyncBatchConsumer<>(parallel, visitor, CheckpointRows::weight)) {
          readParquet(storage, file, heap, rows);
        }
      }
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  /** Parquet's library reports damage with unchecked exceptions of many types. */
  private static void readParquet(
      Storage storage, FileInfo file, LongConsumer heap, Consumer<JsonNode> visitor)
      throws IOException {
    try (ParquetFileReader reader = ParquetFiles.open(storage, file.location(), file.size())) {
      long buffer = bufferBytes(reader);
      heap.accept(buffer);
      CheckpointRows.read(
          reader,
          row -> {
            try {
              visitor.accept(row);
            } catch (RuntimeException e) {
              throw new VisitorFailure(e);
            }
          });
      heap.accept(-buffer);
    } catch (JobDeferredException | NotEnoughHeapException shortage) {
      throw shortage;
    } catch (VisitorFailure failure) {
      throw failure.thrown;
    } catch (RuntimeException e) {
      throw unreadable(file, e);
    }
  }

  static UnservableException unreadable(FileInfo file, Exception cause) {
    ParquetFiles.rethrowStorageFault(cause);
    String why =
        cause instanceof JsonProcessingException json && json.getLocation() != null
            ? "line %d is not valid JSON".formatted(json.getLocation().getLineNr())
            : String.valueOf(cause.getMessage()).lines().findFirst().orElse("it is damaged");
    return UnservableException.brokenLog(
        "%s cannot be read (%s)".formatted(file.name(), why), cause);
  }

  private static final class VisitorFailure extends RuntimeException {
    private final RuntimeException thrown;

    VisitorFailure(RuntimeException thrown) {
      this.thrown = thrown;
    }
  }
}
