package io.deltaberg.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.protocol.VectorBitmaps;
import io.deltaberg.parquet.ParquetFiles;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * A Delta table of one long column, {@code id}, written action by action so that a test can put
 * anything in its log. Delta's own writer is used in the conformance tests.
 */
final class TestTable {
  static final String PROTOCOL = "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":2}}";

  final Path folder;
  private int nextVersion;

  TestTable(Path folder) {
    this.folder = folder;
  }

  static String metadata(String id, String type) {
    return metadata(id, type, "");
  }

  /** With more fields, as JSON that begins with a comma. */
  static String metadata(String id, String type, String moreFields) {
    ObjectNode action = JsonNodeFactory.instance.objectNode();
    action
        .putObject("metaData")
        .put("id", id)
        .put(
            "schemaString",
            "{\"type\":\"struct\",\"fields\":[{\"name\":\"id\",\"type\":\"%s\",\"nullable\":true}%s]}"
                .formatted(type, moreFields))
        .putObject("configuration")
        .put("delta.appendOnly", "false")
        .put("s3.endpoint", "http://elsewhere.example");
    return action.toString();
  }

  static String partitioned(String metadata, String column) throws IOException {
    JsonNode action = new ObjectMapper().readTree(metadata);
    action.withObjectProperty("metaData").putArray("partitionColumns").add(column);
    return action.toString();
  }

  static String inPartition(String add, String column, String value) throws IOException {
    JsonNode action = new ObjectMapper().readTree(add);
    action.withObjectProperty("add").putObject("partitionValues").put(column, value);
    return action.toString();
  }

  /** For a folder that holds a log already. */
  void continueAt(int version) {
    nextVersion = version;
  }

  TestTable create(String... more) throws IOException {
    commit(PROTOCOL, metadata("first", "long"), String.join("\n", more));
    return this;
  }

  void commit(String... actions) throws IOException {
    Files.createDirectories(folder.resolve("_delta_log"));
    String info =
        "{\"commitInfo\":{\"operation\":\"WRITE\",\"txnId\":\"%s\"}}\n"
            .formatted(UUID.randomUUID());
    Files.writeString(commitFile(nextVersion++), info + String.join("\n", actions));
  }

  Path commitFile(int version) {
    return folder.resolve("_delta_log/%020d.json".formatted(version));
  }

  /** Writes a data file, and returns the action that adds it. */
  String file(String name, long... ids) throws IOException {
    return typedFile(name, "int64", ids);
  }

  String typedFile(String name, String physicalType, long... ids) throws IOException {
    return fileOf(name, "optional %s id;".formatted(physicalType), ids);
  }

  /** The field {@code id} takes the values, and any named {@code code} a text of that length. */
  String fileOf(String name, String fields, long... ids) throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { %s }".formatted(fields));
    try (ParquetWriter<Group> writer = writer(name, schema)) {
      for (long id : ids) {
        Group row = new SimpleGroup(schema);
        if (schema.containsField("code")) {
          row.add("code", "é".repeat((int) id));
        }
        writer.write(
            fields.startsWith("optional int32")
                ? row.append("id", (int) id)
                : row.append("id", id));
      }
    }
    return add(name, ids.length, ids[0], ids[ids.length - 1]);
  }

  /**
   * Writes a file of one row, and returns the action that adds it.
   *
   * @param statistics those after the row count, as JSON that begins with a comma
   */
  String rowFile(String name, String fields, Consumer<Group> fill, String statistics)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { %s }".formatted(fields));
    Group row = new SimpleGroup(schema);
    fill.accept(row);
    try (ParquetWriter<Group> writer = writer(name, schema)) {
      writer.write(row);
    }
    ObjectNode action = fileAction("add", name);
    action
        .withObjectProperty("add")
        .put("size", Files.size(folder.resolve(name)))
        .put("stats", "{\"numRecords\":1%s}".formatted(statistics));
    return action.toString();
  }

  private ParquetWriter<Group> writer(String name, MessageType schema) throws IOException {
    Files.createDirectories(folder);
    return ExampleParquetWriter.builder(new LocalOutputFile(folder.resolve(name)))
        .withConf(ParquetFiles.CONFIGURATION)
        .withType(schema)
        .build();
  }

  /** One row with a column {@code time}, whose bounds the log may have. */
  String int96File(String name, Instant time, boolean logged) throws IOException {
    byte[] int96 =
        ByteBuffer.allocate(12)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(Math.floorMod(time.getEpochSecond(), 86_400L) * 1_000_000_000)
            .putInt((int) (Math.floorDiv(time.getEpochSecond(), 86_400L) + 2_440_588))
            .array();
    String bounds =
        ",\"minValues\":{\"time\":\"%1$s\"},\"maxValues\":{\"time\":\"%1$s\"}".formatted(time);
    return rowFile(
        name,
        "optional int64 id; optional int96 time;",
        row -> row.add("time", Binary.fromConstantByteArray(int96)),
        logged ? bounds : "");
  }

  /** An add with the given statistics, and a deletion vector if any positions are given. */
  String add(String name, int rows, long min, long max, int... deleted) throws IOException {
    ObjectNode action = fileAction("add", name, deleted);
    action
        .withObjectProperty("add")
        .put("size", Files.size(folder.resolve(name)))
        .put(
            "stats",
            "{\"numRecords\":%d,\"minValues\":{\"id\":%d},\"maxValues\":{\"id\":%d},\"nullCount\":{\"id\":0}}"
                .formatted(rows, min, max));
    return action.toString();
  }

  static String remove(String name, int... deleted) {
    return fileAction("remove", name, deleted).toString();
  }

  private static ObjectNode fileAction(String kind, String name, int... deleted) {
    ObjectNode action = JsonNodeFactory.instance.objectNode();
    ObjectNode file = action.putObject(kind).put("path", name).put("dataChange", true);
    if (deleted.length > 0) {
      byte[] bytes = VectorBitmaps.encode(deleted);
      file.putObject("deletionVector")
          .put("storageType", "i")
          .put("pathOrInlineDv", Base85Codec.encodeBytes(bytes))
          .put("sizeInBytes", bytes.length)
          .put("cardinality", deleted.length);
    }
    return action;
  }

  TableSource source() {
    return source(new LocalStorage(), TableSettings.DEFAULTS);
  }

  TableSource source(Storage storage, TableSettings settings) {
    return source(Locations.canonical(folder.toString()), storage, settings);
  }

  static TableSource source(String location, Storage storage, TableSettings settings) {
    return TableSource.alone(
            "db.t",
            location,
            location + "/_deltaberg",
            storage,
            new Parallel(),
            InstantSource.fixed(Instant.EPOCH))
        .withSettings(settings, /* reuse= */ false);
  }

  static TableSettings settings(Integer formatVersion, TableSettings.Copy copy, int keep) {
    return new TableSettings(
        List.of(),
        formatVersion,
        copy,
        Long.MAX_VALUE,
        null,
        Duration.ZERO,
        new TableSettings.History(100, keep, false),
        Duration.ofHours(24),
        TableSettings.UnservableColumns.REFUSE,
        List.of());
  }

  /** Without the segments of facts, which no publication names. */
  List<Path> ownFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("_deltaberg"))) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> !file.toString().endsWith(".facts"))
          .sorted()
          .toList();
    }
  }

  /** Through Iceberg's own reader, from the stored metadata file. */
  static Table open(Publication publication) {
    return open(publication, new LocalStorage());
  }

  static Table open(Publication publication, Storage storage) {
    return new BaseTable(
        new StaticTableOperations(publication.metadataLocation(), new StoredFiles(storage)), "t");
  }

  static List<Long> rows(Publication publication) {
    return rows(IcebergGenerics.read(open(publication)));
  }

  static List<Long> rows(Publication publication, long version) {
    return rows(IcebergGenerics.read(open(publication)).useSnapshot(SnapshotRecord.idOf(version)));
  }

  static List<Long> rows(IcebergGenerics.ScanBuilder scan) {
    List<Long> ids = new ArrayList<>();
    try (CloseableIterable<Record> rows = scan.build()) {
      rows.forEach(row -> ids.add(((Number) row.get(0)).longValue()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Collections.sort(ids);
    return ids;
  }

  static List<Long> versions(Publication publication) {
    return publication.metadata().snapshots().stream()
        .map(each -> each.sequenceNumber() - 1)
        .toList();
  }

  private record StoredFiles(Storage storage) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return new InMemoryInputFile(location, storage.read(location));
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }
  }
}
