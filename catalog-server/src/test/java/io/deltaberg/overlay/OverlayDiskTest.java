package io.deltaberg.overlay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.OverlaySettings;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The overlay while the disk of its files, or of its database, is absent. */
class OverlayDiskTest {
  private static final Namespace SALES = Namespace.of("sales");
  private static final TableIdentifier KEPT = TableIdentifier.of(SALES, "kept");

  @TempDir Path home;
  private final List<Overlays> opened = new ArrayList<>();

  @BeforeEach
  void makeDisks() throws IOException {
    Files.createDirectory(home.resolve("lake"));
    Files.createDirectory(home.resolve("db"));
  }

  @AfterEach
  void stop() {
    opened.forEach(Overlays::close);
  }

  private NativeTables start(String database) {
    String url = database == null ? null : "jdbc:sqlite:" + home.resolve(database);
    Overlays overlays = new Overlays(new OverlaySettings(url, null, null));
    opened.add(overlays);
    String lake = "file://" + home.resolve("lake");
    DeltaNames delta = new DeltaNames(SALES::equals, namespace -> false, table -> false);
    return overlays.open("lake", lake, List.of(), new LocalStorage(List.of(lake)), delta).tables();
  }

  private static void create(NativeTables tables, String name) {
    Schema schema = new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
    tables.create(SALES, CreateTableRequest.builder().withName(name).withSchema(schema).build());
  }

  private static void assertUnavailable(NativeTables tables) {
    assertThatThrownBy(() -> tables.load(KEPT, SnapshotMode.ALL))
        .isInstanceOfAny(StorageException.class, ServiceUnavailableException.class);
    assertThatThrownBy(() -> create(tables, "lost"))
        .isInstanceOfAny(StorageException.class, ServiceUnavailableException.class);
  }

  @ParameterizedTest
  @CsvSource({", lake", ", lake/_iceberg", "db/catalog.db, db", "db/catalog.db, lake"})
  void nothingIsMissingOrAcceptedAndNoNewDatabaseIsMade(String database, String disk)
      throws IOException {
    NativeTables running = start(database);
    create(running, "kept");

    Path away = Files.move(home.resolve(disk), home.resolve(disk + ".away"));
    Path mountPoint = Files.createDirectory(home.resolve(disk));
    assertUnavailable(running);
    assertThatThrownBy(() -> start(database)).isInstanceOf(StorageException.class);

    Files.delete(mountPoint);
    Files.move(away, mountPoint);
    assertThat(running.list(SALES)).containsExactly(KEPT);
  }

  @Test
  void theDatabaseKnowsThatFilesAreMissing() throws IOException {
    create(start("db/catalog.db"), "kept");

    Files.move(home.resolve("lake/_iceberg"), home.resolve("away"));

    assertUnavailable(start("db/catalog.db"));
  }
}
