package io.deltaberg.directory.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.TableDirectoryContract;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.directory.wiring.TableDirectories;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What every outside catalog promises on top of {@link TableDirectoryContract}. The directory
 * reaches the catalog through a {@link Relay}, and its clock stands still.
 */
public abstract class MetastoreContract extends TableDirectoryContract {
  protected Path home;
  protected Relay relay;
  private final List<AutoCloseable> opened = new ArrayList<>();
  private volatile Instant now = Instant.EPOCH;
  private final InstantSource clock = () -> now;

  /** Where the catalog listens, on loopback. */
  protected abstract int port();

  /** The warehouse's {@code catalog} key, and others that it needs, for a catalog at this port. */
  protected abstract String catalogKeys(int port);

  /** Drops every table that an earlier test made. */
  protected abstract void clear() throws Exception;

  /** Registers a Delta table, and its schema if that is new. The location is plain text. */
  protected abstract void register(TableIdentifier name, String location) throws Exception;

  @BeforeEach
  protected void startRelay(@TempDir Path folder) throws Exception {
    home = folder;
    Files.createDirectory(home.resolve("lake"));
    clear();
    relay = new Relay(port());
    opened.add(relay);
  }

  @AfterEach
  protected void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @Override
  protected TableDirectory open(String keys) throws IOException {
    Path file =
        Files.writeString(
            home.resolve("settings.yaml"),
            "warehouses: {lake: {%s, allowed-locations: '%s/lake', metadata-root: '%s/lake/ours/root', %s}}"
                .formatted(catalogKeys(relay.port()), home, home, keys));
    WarehouseSettings settings =
        SettingsFile.read(file, Map.of(), Overrides.NONE).warehouses().get(0);
    TableDirectory directory =
        TableDirectories.open(
            settings,
            new LocalStorage(new WarehouseLocations(settings).roots()),
            new Parallel(),
            clock.withZone(ZoneOffset.UTC));
    opened.add(directory);
    return directory;
  }

  /** Makes a folder with a log, and returns its location. */
  protected String folder(String path) throws IOException {
    Path table = home.resolve("lake").resolve(path);
    Files.writeString(
        Files.createDirectories(table.resolve("_delta_log")).resolve("00000000000000000000.json"),
        "{}");
    return "file://" + table;
  }

  @Override
  protected String createTable(TableIdentifier name) throws Exception {
    String location = folder(name.toString());
    register(name, location);
    return location;
  }

  @Override
  protected void setOutage(boolean down) throws IOException {
    relay.setDown(down);
  }

  @Override
  protected void letCachesExpire() {
    advance(Duration.ofSeconds(30));
  }

  protected void advance(Duration time) {
    now = now.plus(time);
  }

  @Override
  protected int callsDuring(Runnable work) {
    int before = relay.writes();
    work.run();
    return relay.writes() - before;
  }

  protected static void assertRefused(TableDirectory directory, TableIdentifier name, String why) {
    assertThatThrownBy(() -> directory.resolve(name))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining(why);
    assertThat(directory.listTables(name.namespace())).contains(name);
  }

  @Test
  void aDroppedOrRepointedTableIsNoticedWithinTheCacheTime() throws Exception {
    createTable(ORDERS);
    createTable(ITEMS);
    TableDirectory directory = open("");
    directory.resolve(ORDERS);
    dropTable(ORDERS);
    dropTable(ITEMS);
    String moved = folder("moved");
    register(ITEMS, moved);
    letCachesExpire();

    assertThat(directory.resolve(ORDERS)).isEmpty();
    assertThat(directory.resolve(ITEMS).orElseThrow().location()).isEqualTo(moved);
    assertThat(directory.tableAt(moved + "/_delta_log")).contains(ITEMS);
  }

  @Test
  void anExpiredAnswerIsNotUsedDuringAnOutage() throws Exception {
    createTable(ORDERS);
    TableDirectory directory = open("");
    directory.resolve(ORDERS);
    setOutage(true);
    assertThat(directory.resolve(ORDERS)).isPresent();
    letCachesExpire();

    assertThatThrownBy(() -> directory.resolve(ORDERS)).isInstanceOf(StorageException.class);
  }

  @Test
  void aConnectionThatWasCutWhileIdleCostsNoFailure() throws Exception {
    createTable(ORDERS);
    TableDirectory directory = open("");
    directory.resolve(ORDERS);
    setOutage(false);

    assertThat(directory.resolveAgain(ORDERS)).isPresent();
  }

  @ParameterizedTest
  @CsvSource({
    "../outside, outside allowed-locations",
    "../lake2/t, outside allowed-locations",
    "ours, holds the metadata root",
    "ours/root/file/t, own files",
    "t/_deltaberg/copies, own files"
  })
  void aLocationThatIsNotTheCatalogsToGiveIsRefused(String path, String why) throws Exception {
    register(ORDERS, "file://" + home.resolve("lake").resolve(path).normalize());

    assertRefused(open(""), ORDERS, why);
  }

  @Test
  void anotherSpellingNeverResolves() throws Exception {
    createTable(ORDERS);
    TableDirectory directory = open("");

    assertThat(directory.resolve(TableIdentifier.of("SALES", "Orders"))).isEmpty();
    assertThat(directory.resolve(TableIdentifier.of("sales", "orders "))).isEmpty();
  }

  @Test
  void aTableWithNoLogIsRefusedAndNotMissing() throws Exception {
    String location = createTable(ORDERS);
    TableDirectory directory = open("");

    assertThatThrownBy(() -> directory.noteNoLog(ORDERS, location))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("no Delta log");
  }
}
