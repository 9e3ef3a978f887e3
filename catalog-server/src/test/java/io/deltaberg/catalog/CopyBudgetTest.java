package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.Futures;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.publish.cleanup.CleanUp;
import io.deltaberg.table.TableRefusedException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The bound on a warehouse's copies, and their meter. */
class CopyBudgetTest extends CatalogFixture {
  private SampleTable first;

  /** Has room for the copies of one of the two tables. */
  private String bounded;

  @BeforeEach
  void writeTwoTables() throws IOException {
    first = SampleLake.orders(lake.resolve("sales/first"));
    first.append(1);
    SampleLake.orders(lake.resolve("sales/second")).append(1);
    load(open("copy: portable, metadata-root: '${HOME}/trial'"), "sales.first");
    bounded = "copy: portable, max-total-copy-size: " + (long) (meter() * 1.2);
  }

  private static long load(Warehouse warehouse, String table) {
    return Futures.join(warehouse.loadAsync(name(table))).publication().deltaVersion();
  }

  private double meter() {
    return meters.get("deltaberg.copies").gauge().value();
  }

  private List<File> parquetFiles(String folder) throws IOException {
    try (Stream<Path> files = Files.walk(lake.resolve(folder))) {
      return files.map(Path::toFile).filter(file -> file.getName().endsWith(".parquet")).toList();
    }
  }

  private static void assertNoRoomFor(Warehouse warehouse, String table) {
    assertThatThrownBy(() -> load(warehouse, table))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("`max-total-copy-size: 1MB`");
  }

  @Test
  void aTableThatDoesNotFitIsRefusedBeforeAnythingIsCopied() throws IOException {
    Warehouse warehouse = open(bounded);

    assertThat(load(warehouse, "sales.first")).isEqualTo(1);
    assertNoRoomFor(warehouse, "sales.second");

    assertThat(parquetFiles("sales/second")).hasSize(1);
    assertThat(parquetFiles("sales/first/_deltaberg"))
        .singleElement()
        .satisfies(copy -> assertThat(meter()).isEqualTo((double) copy.length()));
  }

  @Test
  void aRestartCountsTheCopiesOfTablesThatItHasNotLoaded() throws IOException {
    load(open(bounded), "sales.first");

    Warehouse restarted = open(bounded);

    assertNoRoomFor(restarted, "sales.second");
    assertThat(load(restarted, "sales.first")).isEqualTo(1);
  }

  @Test
  void cleanUpMakesRoom() throws IOException {
    Warehouse warehouse = open(bounded);
    File source = parquetFiles("sales/first").get(0);
    load(warehouse, "sales.first");

    Files.delete(source.toPath());
    new CleanUp(warehouse.source(name("sales.first")), 0).deleteOrphanedCopies();

    assertThat(meter()).isZero();
    assertThat(load(warehouse, "sales.second")).isEqualTo(1);
  }

  @Test
  void historyIsGivenUpBeforeTheTableIs() throws IOException {
    Path table = lake.resolve("sales/first");
    Path replaced = table.relativize(parquetFiles("sales/first").get(0).toPath());
    first.append(1);
    Files.writeString(
        table.resolve("_delta_log/%020d.json".formatted(3)),
        "{\"remove\":{\"path\":\"%s\",\"dataChange\":true}}".formatted(replaced));

    LoadedTable loaded = Futures.join(open(bounded).loadAsync(name("sales.first")));

    assertThat(loaded.publication().table().snapshots()).hasSize(1);
    assertThat(parquetFiles("sales/first/_deltaberg")).hasSize(1);
  }
}
