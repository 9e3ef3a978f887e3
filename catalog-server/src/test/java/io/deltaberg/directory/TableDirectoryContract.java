package io.deltaberg.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableRefusedException;
import java.util.List;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every kind of {@link TableDirectory} promises. Each test starts with no namespace. */
public abstract class TableDirectoryContract {
  protected static final Namespace SALES = Namespace.of("sales");
  protected static final TableIdentifier ORDERS = TableIdentifier.of(SALES, "orders");
  protected static final TableIdentifier ITEMS = TableIdentifier.of(SALES, "items");
  protected static final TableIdentifier CLICKS = TableIdentifier.of("web", "clicks");

  /**
   * Opens a directory, which the subclass closes after the test.
   *
   * @param keys further keys of its warehouse, named {@code lake}, in YAML's flow style
   */
  protected abstract TableDirectory open(String keys) throws Exception;

  /** Makes a Delta table with a commit, and its namespace. Returns its canonical location. */
  protected abstract String createTable(TableIdentifier name) throws Exception;

  protected abstract void dropTable(TableIdentifier name) throws Exception;

  /** Until it is called again with false, the source of names fails every call. */
  protected abstract void setOutage(boolean down) throws Exception;

  /** Moves the directory's clock past the time for which it may keep listings and misses. */
  protected abstract void letCachesExpire();

  /** How many calls some work makes to the source of names and to storage. */
  protected abstract int callsDuring(Runnable work);

  /** What it takes to learn that a table that has only been listed may be read. */
  protected int callsForPermission() {
    return 0;
  }

  @Test
  void listsInNameOrderAndResolvesWhatItLists() throws Exception {
    String clicks = createTable(CLICKS);
    String orders = createTable(ORDERS);
    String items = createTable(ITEMS);
    TableDirectory directory = open("");

    assertThat(directory.listNamespaces(Namespace.empty()))
        .containsSubsequence(SALES, CLICKS.namespace());
    assertThat(directory.listNamespaces(SALES)).isEmpty();
    assertThat(directory.listTables(SALES)).containsExactly(ITEMS, ORDERS);
    assertThat(directory.namespaceExists(SALES)).isTrue();
    assertThat(directory.discover().tables()).containsExactly(ITEMS, ORDERS, CLICKS);
    assertThat(directory.discover().locations().values()).containsExactly(items, orders, clicks);
    ResolvedTable resolved = directory.resolve(ORDERS).orElseThrow();
    assertThat(resolved.name()).isEqualTo(ORDERS);
    assertThat(resolved.location()).isEqualTo(orders);
    assertThat(resolved.storage().isFolder(orders + "/_delta_log")).isTrue();
    assertThat(directory.tableAt(orders + "/_delta_log/1.json")).contains(ORDERS);
    assertThat(directory.tableAt(orders + "2/_delta_log/1.json")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"absent", "..", "orders/../items", "orders?x=1", "*", "%"})
  void otherNamesAreMissing(String name) throws Exception {
    createTable(ORDERS);
    createTable(ITEMS);
    TableDirectory directory = open("");

    assertThat(directory.resolve(TableIdentifier.of(SALES, name))).isEmpty();
    assertThat(directory.tableExists(TableIdentifier.of(name, "orders"))).isFalse();
    assertThat(directory.namespaceExists(Namespace.of(name))).isFalse();
    assertThatThrownBy(() -> directory.listTables(Namespace.of(name)))
        .isInstanceOf(NoSuchNamespaceException.class);
    assertThatThrownBy(() -> directory.listNamespaces(Namespace.of(name)))
        .isInstanceOf(NoSuchNamespaceException.class);
  }

  @Test
  void knownNamesAreResolvedFromMemory() throws Exception {
    createTable(ORDERS);
    createTable(ITEMS);
    TableDirectory directory = open("");

    directory.resolve(ORDERS);
    assertThat(callsDuring(() -> assertThat(directory.resolve(ORDERS)).isPresent())).isZero();
    directory.discover();
    assertThat(callsDuring(() -> assertThat(directory.resolve(ITEMS)).isPresent()))
        .isEqualTo(callsForPermission());
    assertThat(callsDuring(() -> assertThat(directory.resolve(ITEMS)).isPresent())).isZero();
  }

  @Test
  void noticesNewAndDroppedTables() throws Exception {
    String orders = createTable(ORDERS);
    createTable(CLICKS);
    TableDirectory directory = open("");
    directory.discover();
    assertThat(directory.resolve(ITEMS)).isEmpty();

    createTable(ITEMS);
    dropTable(ORDERS);
    dropTable(CLICKS);
    directory.noteNoLog(ORDERS, orders);

    assertThat(directory.resolve(ORDERS)).isEmpty();
    assertThat(directory.resolveAgain(CLICKS)).isEmpty();
    assertThat(directory.resolve(CLICKS)).isEmpty();
    letCachesExpire();
    assertThat(directory.resolve(ITEMS)).isPresent();
    assertThat(directory.listTables(SALES)).containsExactly(ITEMS);
  }

  @Test
  void anOutageIsNeverAMissingNameOrAShortListing() throws Exception {
    createTable(ORDERS);
    TableDirectory directory = open("");

    setOutage(true);
    List.<Runnable>of(
            () -> directory.resolve(ORDERS),
            () -> directory.tableExists(ORDERS),
            () -> directory.namespaceExists(SALES),
            () -> directory.listNamespaces(Namespace.empty()),
            () -> directory.listTables(SALES),
            directory::discover)
        .forEach(call -> assertThatThrownBy(call::run).isInstanceOf(StorageException.class));

    setOutage(false);
    assertThat(directory.resolve(ORDERS)).isPresent();
    assertThat(directory.listTables(SALES)).containsExactly(ORDERS);
  }

  @Test
  void excludedTablesAreMissingInEveryAnswer() throws Exception {
    String orders = createTable(ORDERS);
    createTable(ITEMS);
    createTable(CLICKS);
    TableDirectory directory = open("exclude: ['web.*', '*.ord?rs']");

    assertThat(directory.discover().tables()).containsExactly(ITEMS);
    assertThat(directory.listTables(SALES)).containsExactly(ITEMS);
    assertThat(directory.listNamespaces(Namespace.empty())).doesNotContain(CLICKS.namespace());
    assertThat(directory.namespaceExists(CLICKS.namespace())).isFalse();
    assertThat(directory.resolve(ORDERS)).isEmpty();
    assertThat(directory.resolve(CLICKS)).isEmpty();
    assertThat(directory.tableAt(orders)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exclude: 'web.*\u00a0'",
        "exclude: '“web.*”'",
        "exclude: 'tmp.*, web.*'",
        "exclude: 'tmp.* web.*'",
        "exclude: 'lake.web'",
        "exclude: 'web.'",
        "tables: {'web.clicks ': {exclude-columns: id}}",
        "tables: {lake.web.clicks: {exclude-columns: id}}",
        "tables: {clicks: {exclude-columns: id}}"
      })
  void anExclusionThatJustMissesATableRefusesIt(String keys) throws Exception {
    createTable(ORDERS);
    createTable(CLICKS);
    TableDirectory directory = open(keys);
    directory.discover();

    assertThatThrownBy(() -> directory.resolve(CLICKS))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageMatching(".*line \\d+ of the settings.*");
    assertThat(directory.tableExists(CLICKS)).isTrue();
    assertThat(directory.resolve(ORDERS)).isPresent();
  }
}
