package io.deltaberg.publish.format;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.avro.AvroSchemaUtil;

/** The schema and the header that some Avro files share, as Iceberg's own writer has them. */
final class AvroFile {
  private final org.apache.avro.Schema schema;
  private final String icebergSchema;

  AvroFile(String name, Schema schema) {
    this.schema = AvroSchemaUtil.convert(schema, name);
    this.icebergSchema = SchemaParser.toJson(schema);
  }

  org.apache.avro.Schema schema() {
    return schema;
  }

  /** Begins a file, whose records may be given as Iceberg's structs or already encoded. */
  <T> DataFileWriter<T> create(
      DatumWriter<T> records, Map<String, String> header, CodecFactory codec, OutputStream out)
      throws IOException {
    DataFileWriter<T> file = new DataFileWriter<>(records).setCodec(codec);
    header.forEach(file::setMeta);
    return file.setMeta("iceberg.schema", icebergSchema).create(schema, out);
  }
}
