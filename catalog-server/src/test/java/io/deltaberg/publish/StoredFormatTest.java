package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.remove;
import static io.deltaberg.publish.TestTable.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.facts.FactStore;
import io.deltaberg.publish.format.MetadataWriter;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every release must carry on from the files that earlier ones stored. Running this test with
 * {@code -Dfixtures.write=true} writes the current format's fixtures anew. Once a format has been
 * released, its fixtures never change.
 */
class StoredFormatTest {
  private static final Path FIXTURES = Path.of("src/test/stored-format");
  private static final String LATEST = "_deltaberg/metadata/v2.metadata.json";
  private static final String LOCATION = "s3://fixture/t";

  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);

  @ParameterizedTest(name = "stored format {0}, Iceberg version {1}")
  @CsvSource({"1, 2", "1, 3", "2, 2", "2, 3"})
  void carriesOnFromAStoredTable(int format, int icebergVersion, @TempDir Path folder)
      throws IOException {
    Path fixture = FIXTURES.resolve("%d/iceberg-v%d".formatted(format, icebergVersion));
    if (Boolean.getBoolean("fixtures.write") && format == MetadataWriter.FORMAT) {
      FileUtils.deleteDirectory(fixture.toFile());
      write(fixture, icebergVersion);
    }
    PathUtils.copyDirectory(fixture, folder);
    TableSource source = source(folder, icebergVersion);
    TestTable table = new TestTable(folder);
    table.continueAt(2);
    TableMetadata stored = TableMetadataParser.fromJson(Files.readString(folder.resolve(LATEST)));
    List<Long> rowsInFacts = new CopyOnWriteArrayList<>();
    new FactStore(source, FactStore.Access.READ_ONLY)
        .search(Long.MAX_VALUE, () -> false, file -> rowsInFacts.add(file.facts().rows()));

    Publication opened = publisher.publish(source, null);
    table.commit(
        remove("a", 0),
        table.add("a", 3, 1, 3, 0, 1),
        remove("b"),
        table.typedFile("c", "int32", 5));
    Publication next = publisher.publish(source, opened);

    if (format == MetadataWriter.FORMAT) {
      assertThat(opened.metadataLocation()).endsWith(LATEST);
      assertThat(rowsInFacts).containsExactlyInAnyOrder(3L, 1L);
    }
    assertThat(opened.table().source().format()).isEqualTo(MetadataWriter.FORMAT);
    assertThat(next.metadata().uuid()).isEqualTo(stored.uuid());
    assertThat(next.metadata().schema().asStruct()).isEqualTo(stored.schema().asStruct());
    assertThat(chain(next.metadata())).startsWith(chain(stored).toArray(String[]::new)).hasSize(3);
    assertThat(rows(IcebergGenerics.read(TestTable.open(next, source.storage()))))
        .containsExactly(3L, 5L);
    assertThat(rows(IcebergGenerics.read(TestTable.open(next, source.storage())).useSnapshot(1)))
        .containsExactly(2L, 3L, 4L);
  }

  private static List<String> chain(TableMetadata table) {
    return table.snapshots().stream()
        .map(snapshot -> snapshot.snapshotId() + " after " + snapshot.parentId())
        .toList();
  }

  @Test
  void acceptsWhatALaterReleaseMayAddInTheSameFormat(@TempDir Path folder) throws IOException {
    write(folder, 2);
    ObjectMapper json = new ObjectMapper();
    JsonNode metadata = json.readTree(folder.resolve(LATEST).toFile());
    ObjectNode properties = metadata.withObjectProperty("properties");
    JsonNode source = json.readTree(properties.get("deltaberg.source").asText());
    source.withObjectProperty("new-field").put("x", 1);
    source.withObjectProperty("shape").put("new-setting", true);
    source.withArrayProperty("events").addObject().put("kind", "new kind").put("reason", "why");
    properties.put("deltaberg.source", source.toPrettyString()).put("read.split.target-size", "9");
    Files.writeString(folder.resolve(LATEST), metadata.toPrettyString());

    assertThat(publisher.publish(source(folder, 2), null).metadataLocation()).endsWith(LATEST);
  }

  /** Two publications, with a deletion vector and repaired copies. */
  private void write(Path folder, int icebergVersion) throws IOException {
    TestTable table = new TestTable(folder);
    table.commit(
        TestTable.PROTOCOL,
        TestTable.metadata("first", "double"),
        table.typedFile("a", "int32", 1, 2, 3));
    Publication first = publisher.publish(source(folder, icebergVersion), null);
    table.commit(remove("a"), table.add("a", 3, 1, 3, 0), table.typedFile("b", "int32", 4));
    publisher.publish(source(folder, icebergVersion), first);
  }

  private static TableSource source(Path folder, int icebergVersion) {
    return TestTable.source(
        LOCATION,
        new Mounted(new LocalStorage(), Locations.canonical(folder.toString())),
        TestTable.settings(icebergVersion, TableSettings.Copy.WHEN_NEEDED, 10));
  }

  /** Shows a folder at a fixed location, since Iceberg's files hold absolute ones. */
  private record Mounted(Storage disk, String folder) implements Storage {
    private String real(String location) {
      return location.replace(LOCATION, folder);
    }

    private FileInfo shown(FileInfo file) {
      return new FileInfo(
          file.location().replace(folder, LOCATION),
          file.size(),
          file.modifiedMillis(),
          file.tag());
    }

    @Override
    public Optional<FileInfo> stat(String location) {
      return disk.stat(real(location)).map(this::shown);
    }

    @Override
    public InputStream open(String location, long offset, long length) {
      return disk.open(real(location), offset, length);
    }

    @Override
    public Listing list(String location, String startAfter) {
      Listing listing = disk.list(real(location), startAfter);
      return new Listing(listing.files().stream().map(this::shown).toList(), listing.folders());
    }

    @Override
    public boolean isFolder(String location) {
      return disk.isFolder(real(location));
    }

    @Override
    public void walk(String location, Consumer<FileInfo> visitor) {
      disk.walk(real(location), file -> visitor.accept(shown(file)));
    }

    @Override
    public boolean create(String location, Content content) {
      return disk.create(real(location), content);
    }

    @Override
    public void put(String location, Content content) {
      disk.put(real(location), content);
    }

    @Override
    public void delete(String location) {
      disk.delete(real(location));
    }

    @Override
    public void close() {}
  }
}
