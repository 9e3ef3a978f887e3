package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.parquet.MalformedParquetException;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Rewrites a Parquet file with converted values, row by row and in the same order. */
final class ValueRewrite {
  private static final long ROW_GROUP_BYTES = 32 << 20;

  /**
   * How one field of the copy is filled.
   *
   * @param constant a row that holds the field's value, if that does not come from the file
   * @param source the field's place in that row, or in the file's group
   * @param inside the steps for the fields of a group
   */
  private record Step(
      @Nullable Group constant, int source, UnaryOperator<Object> convert, List<Step> inside) {}

  private final Repair repair;
  private final List<Step> steps = new ArrayList<>();

  /**
   * @param constants the value in every row of some top-level columns, by name
   */
  ValueRewrite(Repair repair, Map<String, @Nullable Object> constants) {
    this.repair = repair;
    for (Type field : repair.target().getFields()) {
      Group constant =
          constants.containsKey(field.getName())
              ? ConstantColumn.row(field, constants.get(field.getName()))
              : null;
      GroupType source = constant == null ? repair.source() : constant.getType();
      steps.add(step(constant, source, field, List.of(field.getName())));
    }
  }

  private Step step(@Nullable Group constant, GroupType source, Type field, List<String> path) {
    int index = source.getFieldIndex(field.getName());
    List<Step> inside = new ArrayList<>();
    for (Type part : field.isPrimitive() ? List.<Type>of() : field.asGroupType().getFields()) {
      GroupType group = source.getType(index).asGroupType();
      inside.add(step(null, group, part, StandardLayout.below(path, part.getName())));
    }
    return new Step(
        constant, index, repair.conversions().getOrDefault(path, UnaryOperator.identity()), inside);
  }

  /** Passes the result on while it lies in a temporary file. */
  void run(Storage storage, String location, long size, Consumer<Content> store) {
    Path file = onDisk(() -> Files.createTempFile("deltaberg", ".parquet"));
    try {
      // Closing the reader cannot fail, so any IOException here is the writer's.
      try (ParquetFileReader reader =
              ParquetFiles.decode(() -> ParquetFiles.open(storage, location, size));
          ParquetWriter<Group> writer =
              ExampleParquetWriter.builder(new LocalOutputFile(file))
                  .withConf(ParquetFiles.CONFIGURATION)
                  .withType(repair.target())
                  .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                  .withCompressionCodec(CompressionCodecName.ZSTD)
                  .withRowGroupSize(ROW_GROUP_BYTES)
                  .build()) {
        copyRows(reader, writer);
      } catch (IOException e) {
        throw diskFault(e);
      }
      store.accept(
          new Content(
              onDisk(() -> Files.size(file)), () -> onDisk(() -> Files.newInputStream(file))));
    } finally {
      onDisk(() -> Files.deleteIfExists(file));
    }
  }

  private void copyRows(ParquetFileReader reader, ParquetWriter<Group> writer) throws IOException {
    MessageType source = repair.source();
    Map<ColumnDescriptor, ColumnDescriptor> storedAs = new HashMap<>();
    Iterator<ColumnDescriptor> stored =
        reader.getFileMetaData().getSchema().getColumns().iterator();
    source.getColumns().forEach(column -> storedAs.put(column, stored.next()));
    MessageColumnIO columns =
        new ColumnIOFactory(reader.getFileMetaData().getCreatedBy()).getColumnIO(source);
    for (BlockMetaData rowGroup : reader.getRowGroups()) {
      if (rowGroup.getRowCount() == 0) {
        continue;
      }
      // Parquet's reader passes over empty row groups too.
      try (PageReadStore pages = ParquetFiles.decode(reader::readNextRowGroup)) {
        RecordReader<Group> rows =
            ParquetFiles.decode(
                () ->
                    columns.getRecordReader(
                        new RenamedPages(pages, storedAs), new GroupRecordConverter(source)));
        for (long left = rowGroup.getRowCount(); left > 0; left--) {
          Group converted = new SimpleGroup(repair.target());
          copy(ParquetFiles.decode(rows::read), converted, steps);
          writer.write(converted);
        }
      }
    }
  }

  /** A row group's pages, found by the paths that their columns have in the standard layout. */
  private record RenamedPages(PageReadStore pages, Map<ColumnDescriptor, ColumnDescriptor> storedAs)
      implements PageReadStore {
    @Override
    public PageReader getPageReader(ColumnDescriptor column) {
      return pages.getPageReader(requireNonNull(storedAs.get(column)));
    }

    @Override
    public long getRowCount() {
      return pages.getRowCount();
    }
  }

  private static void copy(Group stored, Group to, List<Step> steps) {
    for (int field = 0; field < steps.size(); field++) {
      Step step = steps.get(field);
      Type type = to.getType().getType(field);
      Group from = step.constant() == null ? stored : step.constant();
      int count = from.getFieldRepetitionCount(step.source());
      if (count == 0 && type.isRepetition(Type.Repetition.REQUIRED)) {
        throw new MalformedParquetException("a map has a key that is NULL");
      }
      for (int i = 0; i < count; i++) {
        if (type.isPrimitive()) {
          add(to, field, converted(step, value(from, step.source(), i), type));
        } else {
          copy(from.getGroup(step.source(), i), to.addGroup(field), step.inside());
        }
      }
    }
  }

  private static Object converted(Step step, Object value, Type type) {
    try {
      return step.convert().apply(value);
    } catch (ArithmeticException e) {
      throw new MalformedParquetException(
          "a value of %s is too large for the column's type".formatted(type.getName()), e);
    }
  }

  private static Object value(Group row, int field, int index) {
    return switch (row.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> row.getBoolean(field, index);
      case INT32 -> row.getInteger(field, index);
      case INT64 -> row.getLong(field, index);
      case FLOAT -> row.getFloat(field, index);
      case DOUBLE -> row.getDouble(field, index);
      case INT96 -> row.getInt96(field, index);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> row.getBinary(field, index);
    };
  }

  /**
   * @param value in one of Parquet's own forms
   */
  static void add(Group row, int field, Object value) {
    if (value instanceof Boolean flag) {
      row.add(field, flag.booleanValue());
    } else if (value instanceof Integer number) {
      row.add(field, number.intValue());
    } else if (value instanceof Long number) {
      row.add(field, number.longValue());
    } else if (value instanceof Float number) {
      row.add(field, number.floatValue());
    } else if (value instanceof Double number) {
      row.add(field, number.doubleValue());
    } else {
      row.add(field, (Binary) value);
    }
  }

  @CanIgnoreReturnValue
  private static <T> T onDisk(ParquetFiles.Call<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw diskFault(e);
    }
  }

  /** A full temporary folder is a passing fault, and no reason to refuse the table. */
  private static StorageException diskFault(IOException e) {
    return new StorageException("Cannot use the temporary folder: " + e.getMessage(), e);
  }
}
