package io.deltaberg.demo;

import static io.delta.kernel.internal.util.Utils.singletonCloseableIterator;
import static io.delta.kernel.internal.util.Utils.toCloseableIterator;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.defaults.internal.data.vector.DefaultGenericVector;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.transaction.DataLayoutSpec;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.local.RawLocalFs;

/** A Delta table on local disk that Delta Kernel fills with made-up rows. Not thread-safe. */
public final class SampleTable {
  private static final String WRITER = "deltaberg sample";

  private final String path;
  private final Shape shape;
  private final Engine engine = engine();
  private long rows;

  /**
   * @param partitionColumn of type string
   * @param row the values of the row with a given number, as Kernel's vectors hold them
   */
  record Shape(StructType schema, String partitionColumn, LongFunction<List<Object>> row) {}

  /** Commits version 0, which has no rows. */
  SampleTable(Path folder, Shape shape) {
    this.path = folder.toAbsolutePath().toString();
    this.shape = shape;
    commit(
        TableManager.buildCreateTableTransaction(path, shape.schema(), WRITER)
            .withDataLayoutSpec(
                DataLayoutSpec.partitioned(List.of(new Column(shape.partitionColumn()))))
            .build(engine),
        List.of());
  }

  private static Engine engine() {
    Configuration hadoop = new Configuration(false);
    // Hadoop's usual local file system leaves a checksum file beside every file.
    hadoop.set("fs.file.impl", RawLocalFileSystem.class.getName());
    hadoop.set("fs.AbstractFileSystem.file.impl", RawLocalFs.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    return DefaultEngine.create(hadoop);
  }

  /** Commits this many new rows, in one file per partition, and returns the new version. */
  public long append(int count) {
    Transaction transaction =
        TableManager.loadSnapshot(path)
            .build(engine)
            .buildUpdateTableTransaction(WRITER, Operation.WRITE)
            .build(engine);
    int partition = shape.schema().indexOf(shape.partitionColumn());
    List<Row> actions = new ArrayList<>();
    LongStream.range(rows, rows + count)
        .mapToObj(shape.row())
        .collect(groupingBy(row -> (String) row.get(partition), TreeMap::new, toList()))
        .forEach((value, values) -> actions.addAll(write(transaction, value, values)));
    long version = commit(transaction, actions);
    rows += count;
    return version;
  }

  private List<Row> write(Transaction transaction, String partitionValue, List<List<Object>> rows) {
    Row state = transaction.getTransactionState(engine);
    Map<String, Literal> partition =
        Map.of(shape.partitionColumn(), Literal.ofString(partitionValue));
    DataWriteContext context = Transaction.getWriteContext(engine, state, partition);
    try (CloseableIterator<DataFileStatus> files =
        engine
            .getParquetHandler()
            .writeParquetFiles(
                context.getTargetDirectory(),
                Transaction.transformLogicalData(
                    engine, state, singletonCloseableIterator(batch(rows)), partition),
                context.getStatisticsColumns())) {
      return Transaction.generateAppendActions(engine, state, files, context).toInMemoryList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FilteredColumnarBatch batch(List<List<Object>> rows) {
    StructType schema = shape.schema();
    ColumnVector[] columns =
        IntStream.range(0, schema.length())
            .mapToObj(
                i ->
                    DefaultGenericVector.fromList(
                        schema.at(i).getDataType(), rows.stream().map(row -> row.get(i)).toList()))
            .toArray(ColumnVector[]::new);
    return new FilteredColumnarBatch(
        new DefaultColumnarBatch(rows.size(), schema, columns), Optional.empty());
  }

  private long commit(Transaction transaction, List<Row> actions) {
    return transaction
        .commit(engine, CloseableIterable.inMemoryIterable(toCloseableIterator(actions.iterator())))
        .getVersion();
  }
}
