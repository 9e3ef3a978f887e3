package io.deltaberg.datafile;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Rewrites a Parquet file with converted values, row by row and in the same order. */
public final class ValueRewrite {
  private static final long ROW_GROUP_BYTES = 32 << 20;

  /** One field's conversion, or those of the fields inside it. */
  private record Step(UnaryOperator<Object> convert, List<Step> inside) {}

  private ValueRewrite() {}

  /** Passes the result on while it lies in a temporary file. */
  public static void run(
      Storage storage, String location, long size, FileVerdict verdict, Consumer<Content> store)
      throws IOException {
    MessageType target = verdict.repaired();
    List<Step> steps = steps(target, List.of(), verdict.conversions());
    Path file = onDisk(() -> Files.createTempFile("deltaberg", ".parquet"));
    try {
      try (ParquetFileReader reader = ParquetFiles.open(storage, location, size);
          ParquetWriter<Group> writer =
              ExampleParquetWriter.builder(new LocalOutputFile(file))
                  .withConf(ParquetFiles.CONFIGURATION)
                  .withType(target)
                  .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                  .withCompressionCodec(CompressionCodecName.ZSTD)
                  .withRowGroupSize(ROW_GROUP_BYTES)
                  .build()) {
        MessageType source = reader.getFileMetaData().getSchema();
        ParquetFiles.forEachRow(
            reader,
            source,
            new GroupRecordConverter(source),
            row -> {
              Group converted = new SimpleGroup(target);
              copy(row, converted, steps);
              onDisk(
                  () -> {
                    writer.write(converted);
                    return converted;
                  });
            });
      }
      store.accept(new Content(Files.size(file), () -> onDisk(() -> Files.newInputStream(file))));
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private interface DiskCall<T> {
    T call() throws IOException;
  }

  /** A full temporary folder is a passing fault, and no reason to refuse the table. */
  @CanIgnoreReturnValue
  private static <T> T onDisk(DiskCall<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw new StorageException("Cannot use the temporary folder: " + e.getMessage(), e);
    }
  }

  private static List<Step> steps(
      GroupType group, List<String> parent, Map<List<String>, UnaryOperator<Object>> conversions) {
    List<Step> steps = new ArrayList<>();
    for (Type field : group.getFields()) {
      List<String> path = Stream.concat(parent.stream(), Stream.of(field.getName())).toList();
      steps.add(
          new Step(
              conversions.getOrDefault(path, UnaryOperator.identity()),
              field.isPrimitive() ? List.of() : steps(field.asGroupType(), path, conversions)));
    }
    return steps;
  }

  private static void copy(Group from, Group to, List<Step> steps) {
    for (int field = 0; field < steps.size(); field++) {
      Type type = from.getType().getType(field);
      Step step = steps.get(field);
      for (int i = 0; i < from.getFieldRepetitionCount(field); i++) {
        if (type.isPrimitive()) {
          add(to, field, step.convert().apply(value(from, field, i, type.asPrimitiveType())));
        } else {
          copy(from.getGroup(field, i), to.addGroup(field), step.inside());
        }
      }
    }
  }

  private static Object value(Group row, int field, int index, PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> row.getBoolean(field, index);
      case INT32 -> row.getInteger(field, index);
      case INT64 -> row.getLong(field, index);
      case FLOAT -> row.getFloat(field, index);
      case DOUBLE -> row.getDouble(field, index);
      case INT96 -> row.getInt96(field, index);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> row.getBinary(field, index);
    };
  }

  private static void add(Group row, int field, Object value) {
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
}
