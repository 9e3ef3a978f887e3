package io.deltaberg.directory.unity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.metastore.MetastoreContract;
import io.deltaberg.directory.unity.FakeUnity.Reply;
import io.deltaberg.storage.StorageException;
import java.net.URI;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The contract on a Unity Catalog whose pages are short, empty and in no order. */
class UnityDirectoryTest extends MetastoreContract {
  private final FakeUnity unity = new FakeUnity();

  @AfterEach
  void stop() {
    unity.close();
  }

  @Override
  protected void clear() {
    // Each test has a catalog of its own.
  }

  @Override
  protected int port() {
    return URI.create(unity.uri()).getPort();
  }

  @Override
  protected String catalogKeys(int port) {
    return "catalog: {type: unity, uri: 'http://127.0.0.1:%d', name: main, timeout: 5m}"
        .formatted(port);
  }

  @Override
  protected void register(TableIdentifier name, String location) {
    unity.add(name.toString(), location);
  }

  @Override
  protected void dropTable(TableIdentifier name) {
    unity.drop(name.toString());
  }

  @Override
  protected int callsDuring(Runnable work) {
    return unity.requestsDuring(work).size();
  }

  @Override
  protected int callsForPermission() {
    return 1;
  }

  @Test
  void aPolicyThatIsAddedLaterStopsTheTableWithinTheCacheTime() throws Exception {
    FakeUnity.Table orders = unity.add("sales.orders", folder("orders"));
    createTable(ITEMS);
    TableDirectory directory = open("");
    assertThat(directory.resolve(ORDERS)).isPresent();
    assertThat(directory.resolve(ITEMS)).isPresent();

    orders.with("'row_filter': {}");
    unity.override(
        call ->
            call.path().endsWith("credentials")
                ? Reply.of(
                    400, "{'error_code': 'INVALID_PARAMETER_VALUE', 'message': 'It has a policy'}")
                : null);
    letCachesExpire();

    assertRefused(directory, ORDERS, "row filter");
    assertRefused(directory, ITEMS, "It has a policy");
  }

  @Test
  void noCredentialIsAskedForAListingOrForALocationThatIsNotAllowed() throws Exception {
    createTable(ITEMS);
    register(ORDERS, "file://%s/lake/%%2E%%2E/outside".formatted(home));
    TableDirectory directory = open("");

    assertThat(directory.discover().tables()).containsExactly(ITEMS, ORDERS);
    assertRefused(directory, ORDERS, "outside allowed-locations");
    assertThat(unity.requests()).noneMatch(call -> call.path().endsWith("credentials"));
  }

  @Test
  void throttlingMidwayGivesNoShortListing() throws Exception {
    createTable(ORDERS);
    createTable(ITEMS);
    TableDirectory directory = open("");
    unity.override(
        call ->
            "&+3".equals(call.query().get("page_token"))
                ? Reply.of(429, "{'error_code': 'REQUEST_LIMIT_EXCEEDED'}")
                : null);

    assertThatThrownBy(() -> directory.listTables(SALES))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("REQUEST_LIMIT_EXCEEDED");
  }

  @Test
  void aRecordOfAnotherSchemaGivesNoShortListing() throws Exception {
    createTable(ORDERS);
    unity.override(
        call ->
            call.path().equals("/tables")
                ? Reply.of(
                    200,
                    "{'tables': [{'schema_name': 'other', 'name': 'orders', 'table_type': 'VIEW'}]}")
                : null);

    assertThatThrownBy(() -> open("").listTables(SALES))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("a table of another");
  }
}
