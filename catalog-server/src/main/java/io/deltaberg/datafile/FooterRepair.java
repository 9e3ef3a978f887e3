package io.deltaberg.datafile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.parquet.ArrowSchema;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** A Parquet file with other field ids. Its data is passed through untouched. */
final class FooterRepair {
  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
  private static final int TRAILER = Integer.BYTES + 4;

  private FooterRepair() {}

  /**
   * @param repaired the file's own schema, but for the ids
   */
  static Content of(Storage storage, String location, long size, MessageType repaired) {
    int footerLength =
        ByteBuffer.wrap(storage.read(location, size - TRAILER, Integer.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN)
            .getInt();
    long dataLength = size - TRAILER - footerLength;
    FileMetaData footer =
        ParquetFiles.decode(
            () ->
                Util.readFileMetaData(
                    new ByteArrayInputStream(storage.read(location, dataLength, footerLength))));
    setIds(repaired, footer.getSchemaIterator());
    if (footer.isSetKey_value_metadata()) {
      footer.getKey_value_metadata().removeIf(entry -> isOtherSchema(entry.getKey()));
    }
    ByteArrayOutputStream tail = new ByteArrayOutputStream();
    try {
      Util.writeFileMetaData(footer, tail);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    tail.writeBytes(
        ByteBuffer.allocate(TRAILER)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(tail.size())
            .put(MAGIC)
            .array());
    byte[] bytes = tail.toByteArray();
    return new Content(
        dataLength + bytes.length,
        () ->
            new SequenceInputStream(
                storage.open(location, 0, dataLength), new ByteArrayInputStream(bytes)));
  }

  /** Readers that find one of these take ids and types from it. */
  private static boolean isOtherSchema(String key) {
    return key.equals(ArrowSchema.KEY) || key.equals("iceberg.schema");
  }

  /** The footer lists the schema depth first. */
  private static void setIds(Type type, Iterator<SchemaElement> elements) {
    SchemaElement element = elements.next();
    if (type.getId() == null) {
      element.unsetField_id();
    } else {
      element.setField_id(type.getId().intValue());
    }
    if (!type.isPrimitive()) {
      type.asGroupType().getFields().forEach(field -> setIds(field, elements));
    }
  }
}
