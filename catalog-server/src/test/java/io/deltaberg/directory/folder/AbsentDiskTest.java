package io.deltaberg.directory.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.directory.TableDirectory;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mounting needs privileges, so here an empty folder takes the place of one that is moved away. */
class AbsentDiskTest extends FolderFixture {
  private static final Namespace SALES = Namespace.of("sales");
  private static final TableIdentifier ORDERS = name("sales.orders");
  private static final String PLACED = "tables: {sales.orders: {location: '${HOME}/disk/a/t'}}";
  private static final String METADATA_ROOT = "metadata-root: '${HOME}/disk/meta'";
  private static final Content X = Content.of(new byte[1]);

  private void unmount(String path) throws IOException {
    Files.move(home.resolve(path), home.resolve(path + ".away"));
    Files.createDirectory(home.resolve(path));
  }

  private void mount(String path) throws IOException {
    FileUtils.deleteDirectory(home.resolve(path).toFile());
    Files.move(home.resolve(path + ".away"), home.resolve(path));
  }

  private static void assertOutage(TableDirectory directory, String location) {
    List.<Runnable>of(
            () -> directory.resolveAgain(ORDERS),
            () -> directory.noteNoLog(ORDERS, location),
            () -> directory.listTables(SALES),
            directory::discover)
        .forEach(call -> assertThatThrownBy(call::run).isInstanceOf(StorageException.class));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake", "lake/sales"})
  void aBareMountPointIsAnOutageAlsoAfterARestart(String disk) throws IOException {
    tables("sales/orders");
    TableDirectory running = open("");
    running.resolve(ORDERS);

    unmount(disk);
    Files.createFile(home.resolve(disk).resolve("NOT_MOUNTED"));
    assertOutage(running, location("sales/orders"));
    TableDirectory restarted = open("");
    assertOutage(restarted, location("sales/orders"));

    mount(disk);
    assertThat(running.listTables(SALES)).containsExactly(ORDERS);
    assertThat(restarted.resolve(ORDERS)).isPresent();
    assertThat(restarted.resolve(name("sales.absent"))).isEmpty();
  }

  @Test
  void otherNamespacesGoOnWorking() throws IOException {
    tables("sales/orders", "web/clicks");
    TableDirectory directory = open("");
    directory.listNamespaces(Namespace.empty());

    unmount("lake/sales");

    assertOutage(directory, location("sales/orders"));
    assertThat(directory.listNamespaces(Namespace.empty())).contains(SALES);
    assertThat(directory.listTables(Namespace.of("web"))).hasSize(1);
    assertThat(directory.resolve(name("web.absent"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk", "disk/a", "disk/a/t"})
  void soIsOneAtOrAboveATablesOwnLocation(String disk) throws IOException {
    tables("../disk/a/t");
    TableDirectory running = open(PLACED);

    unmount(disk);
    assertOutage(running, location("../disk/a/t"));
    assertOutage(open(PLACED), location("../disk/a/t"));

    mount(disk);
    assertThat(running.listTables(SALES)).containsExactly(ORDERS);
  }

  @Test
  void soIsAMountPointThatGoesWithItsDisk() throws IOException {
    tables("../disk/a/t");
    TableDirectory directory = open(PLACED);

    Files.move(home.resolve("disk"), home.resolve("away"));
    assertOutage(directory, location("../disk/a/t"));

    directory = open("");
    Files.delete(lake);
    assertOutage(directory, location("sales/orders"));
  }

  @Test
  void onANewMachineTheSettingsAndTheMetadataRootAreTheEvidence() throws IOException {
    Files.createDirectory(home.resolve("disk"));
    assertOutage(open(PLACED), location("../disk/a/t"));

    Files.createDirectories(home.resolve("disk/meta/file" + lake + "/sales/orders/_deltaberg"));
    assertOutage(open(METADATA_ROOT), location("sales/orders"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk", "disk/meta"})
  void nothingIsWrittenToOrMissingFromAnAbsentMetadataRoot(String disk) throws IOException {
    String file = location("../disk/meta/t/file");
    open(METADATA_ROOT);
    storage.put(file, X);

    unmount(disk);
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(() -> storage.stat(file)).isInstanceOf(StorageException.class);
      assertThatThrownBy(() -> storage.put(file, X)).isInstanceOf(StorageException.class);
      open(METADATA_ROOT);
    }
    assertThat(home.resolve(disk)).isEmptyDirectory();

    mount(disk);
    assertThat(storage.stat(file)).isPresent();
  }

  @Test
  void aNewLakeIsEmpty() throws IOException {
    for (String keys : List.of("", "", METADATA_ROOT)) {
      TableDirectory directory = open(keys);

      assertThat(directory.listNamespaces(Namespace.empty())).isEmpty();
      assertThat(directory.resolve(ORDERS)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake/sales/orders", "lake/sales", "disk/a/t"})
  void aDroppedTableIsMissingEvenIfItWasTheLast(String dropped) throws IOException {
    String keys = dropped.startsWith("disk") ? PLACED : METADATA_ROOT;
    tables(dropped.startsWith("disk") ? "../disk/a/t" : "sales/orders");
    Files.createDirectories(home.resolve("disk/meta/file" + lake + "/sales/orders/_deltaberg"));
    TableDirectory running = open(keys);
    String location = running.resolve(ORDERS).orElseThrow().location();

    FileUtils.deleteDirectory(home.resolve(dropped).toFile());
    running.noteNoLog(ORDERS, location);

    for (TableDirectory directory : List.of(running, open(keys))) {
      assertThat(directory.resolve(ORDERS)).isEmpty();
      assertThat(directory.discover().tables()).isEmpty();
    }
  }

  @Test
  void aMetadataRootMayBeDeletedAndMadeAgainBetweenRuns() throws IOException {
    String file = location("../disk/meta/t/file");
    open(METADATA_ROOT);
    storage.put(file, X);

    Path fresh = Files.createDirectory(home.resolve("fresh"));
    FileUtils.deleteDirectory(home.resolve("disk/meta").toFile());
    Files.move(fresh, home.resolve("disk/meta"));
    open(METADATA_ROOT);

    assertThat(storage.create(file, X)).isTrue();
  }
}
