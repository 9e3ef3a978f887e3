package io.deltaberg.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.parquet.ParquetFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncryptedFileTest {
  @ParameterizedTest(name = "with a readable footer: {0}")
  @ValueSource(booleans = {true, false})
  void isRefusedAsEncryptedAndNotAsDamaged(boolean plainFooter, @TempDir Path folder)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { optional int64 id; }");
    FileEncryptionProperties.Builder encryption =
        FileEncryptionProperties.builder("a key of 16 byte".getBytes(UTF_8));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(folder.resolve("f")))
            .withConf(ParquetFiles.CONFIGURATION)
            .withType(schema)
            .withEncryption((plainFooter ? encryption.withPlaintextFooter() : encryption).build())
            .build()) {
      writer.write(new SimpleGroup(schema).append("id", 1L));
    }
    TestTable table = new TestTable(folder);
    table.create(table.add("f", 1, 1, 1));

    assertThatThrownBy(
            () ->
                new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED)
                    .publish(table.source(), null))
        .hasMessageContaining("it is encrypted")
        .hasMessageContaining("Rewrite it as plain Parquet");
  }
}
