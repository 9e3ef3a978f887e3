package io.deltaberg.directory.glue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.glue.StubGlue.Reply;
import io.deltaberg.directory.metastore.MetastoreContract;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract on a Glue that pages, and the rules that all catalogs share. */
@Tag("slow")
class GlueDirectoryTest extends MetastoreContract {
  private static final TableIdentifier COPY = TableIdentifier.of("web", "copy");

  private StubGlue glue;

  @Override
  protected void clear() throws IOException {
    glue = new StubGlue();
  }

  @AfterEach
  void stop() {
    glue.close();
  }

  @Override
  protected int port() {
    return glue.port();
  }

  @Override
  protected String catalogKeys(int port) {
    return StubGlue.keys(port, "");
  }

  @Override
  protected void register(TableIdentifier name, String location) {
    glue.register(name.toString(), location);
  }

  @Override
  protected void dropTable(TableIdentifier name) {
    glue.drop(name.toString());
  }

  private void registerOrders(String fields) throws IOException {
    String location = folder("a b%20");
    glue.register("sales.orders", location)
        .setAll(
            (ObjectNode)
                new ObjectMapper()
                    .readTree(
                        fields
                            .replace('\'', '"')
                            .replace("HERE", location.replace("file://", "file:"))));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{'Parameters': {'classification': 'delta'}}",
        "{'Parameters': {'spark.sql.sources.provider': 'DELTA'}, 'StorageDescriptor': {'Location': 's3://b/orders-__PLACEHOLDER__', 'SerdeInfo': {'Parameters': {'path': 'HERE'}}}}"
      })
  void eachWritersRecordIsServedFromItsLiteralPath(String fields) throws Exception {
    registerOrders(fields);

    assertThat(open("").resolve(ORDERS).orElseThrow().location()).endsWith("/lake/a b%20");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      {'TableType': 'VIRTUAL_VIEW'} | it is a view
      {'Parameters': {'table_type': 'ICEBERG', 'classification': 'delta'}} | an Iceberg table
      {'Parameters': {'spark.sql.sources.provider': 'csv'}} | its format is csv
      {'Parameters': {}} | not registered as a Delta table
      {'TargetTable': {'Name': 't'}} | a link
      {'StorageDescriptor': {'Location': 'HERE/_symlink_format_manifest'}} | symlink manifest
      """)
  void otherTablesAreNotListedAndTheReportSaysWhy(String fields, String why) throws Exception {
    registerOrders(fields);
    TableDirectory directory = open("");

    assertThat(directory.resolve(ORDERS)).isEmpty();
    assertThat(directory.listTables(SALES)).isEmpty();
    assertThat(directory.discover().skipped())
        .singleElement()
        .matches(
            skipped -> skipped.location().equals("sales.orders") && skipped.reason().contains(why));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      {'IsRegisteredWithLakeFormation': true} | Lake Formation
      {'StorageDescriptor': {}} | no location
      {'StorageDescriptor': {'Location': 'HERE-__PLACEHOLDER__'}} | placeholder
      {'StorageDescriptor': {'Location': 'dbfs:/mnt/orders'}} | dbfs:/mnt/orders is not in a store
      {'StorageDescriptor': {'Location': 'hdfs://node/orders'}} | hdfs://node/orders is not in a store
      {'StorageDescriptor': {'Location': '/mnt/orders'}} | /mnt/orders is not in a store
      {'StorageDescriptor': {'Location': 's3a://id:secret@b/t'}} | s3a://***@b/t
      {'StorageDescriptor': {'Location': 'HERE/../../secrets'}} | outside allowed-locations
      """)
  void whatMustNotBeReadIsRefusedWithItsCause(String fields, String why) throws Exception {
    registerOrders(fields);

    assertRefused(open(""), ORDERS, why);
  }

  @Test
  void aTableThatComesToHoldAnotherIsRefusedEvenIfThatOneIsHidden() throws Exception {
    String orders = createTable(ORDERS);
    glue.register("sales.manifest", orders + "/_symlink_format_manifest").putObject("Parameters");
    glue.register("sales.neighbour", orders + "-2/t");
    TableDirectory directory = open("exclude: web");
    assertThat(directory.resolve(ORDERS)).isPresent();

    glue.register("web.parquet", orders + "/inner").putObject("Parameters");
    letCachesExpire();
    assertRefused(directory, ORDERS, "holds another table");
    assertThat(directory.tablesInside(orders))
        .singleElement()
        .matches(inner -> inner.reason().contains("web.parquet"));

    glue.drop("web.parquet");
    letCachesExpire();
    assertThat(directory.resolve(ORDERS)).isPresent();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      exclude: nothing | true | true
      tables: {sales.orders: {exclude-columns: ssn}} | true | false
      tables: {sales.orders: {exclude-columns: a}, web.copy: {exclude-columns: a}} | true | true
      tables: {sales.orders: {exclude-columns: a}, web.copy: {format-version: 3}} | false | false
      """)
  void twoNamesForOneLocationAreServedOnlyAlike(String keys, boolean orders, boolean copy)
      throws Exception {
    register(COPY, createTable(ORDERS));
    TableDirectory directory = open(keys);

    Map.of(ORDERS, orders, COPY, copy)
        .forEach(
            (name, isServed) -> {
              if (isServed) {
                assertThat(directory.resolve(name)).isPresent();
              } else {
                assertRefused(directory, name, "has other settings");
              }
            });
  }

  @Test
  void aSecondNameEscapesNeitherAnExclusionNorLakeFormation() throws Exception {
    register(COPY, createTable(ORDERS));
    assertRefused(open("exclude: sales"), COPY, "is excluded");
    assertThat(open("exclude: sales, tables: {web.copy: {}}").resolve(COPY)).isPresent();

    glue.register("sales.orders", folder("sales.orders"))
        .put("IsRegisteredWithLakeFormation", true);
    assertRefused(open("tables: {web.copy: {}}"), COPY, "the catalog restricts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      200 | {}
      200 | <html>
      200 | {"Table": {"Name": "other"}, "TableList": [{}]}
      200 | {"Table": 7, "TableList": [null]}
      200 | {"TableList": [], "NextToken": "again"}
      404 | Not Found
      400 | {"__type": "InvalidInputException"}
      """)
  void nonsenseIsAnOutage(int status, String body) throws Exception {
    createTable(ORDERS);
    TableDirectory directory = open("");
    glue.setFault(request -> request.has("DatabaseName") ? new Reply(status, null, body) : null);

    assertThatThrownBy(() -> directory.resolve(ORDERS)).isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> directory.listTables(SALES)).isInstanceOf(StorageException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"7", "Thu, 1 Jan 1970 00:00:07 GMT"})
  void throttlingMidwayGivesNoShortListingAndIsWaitedOut(String retryAfter) throws Exception {
    createTable(ORDERS);
    createTable(ITEMS);
    TableDirectory directory = open("");
    glue.setFault(
        request -> request.path("NextToken").asInt() == 3 ? new Reply(429, retryAfter, "") : null);
    assertThatThrownBy(() -> directory.listTables(SALES)).isInstanceOf(StorageException.class);
    glue.setFault(request -> null);

    advance(Duration.ofSeconds(5));
    Runnable tooEarly =
        () ->
            assertThatExceptionOfType(MetastoreUnavailableException.class)
                .isThrownBy(() -> directory.resolve(ORDERS))
                .matches(e -> e.retryAfter().equals(Duration.ofSeconds(2)));
    assertThat(callsDuring(tooEarly)).isZero();
    advance(Duration.ofSeconds(2));
    assertThat(directory.listTables(SALES)).containsExactly(ITEMS, ORDERS);
  }

  @Test
  void aDatabaseThatMayNotBeListedStopsNoOther() throws Exception {
    createTable(ORDERS);
    createTable(CLICKS);
    glue.setFault(
        request ->
            request.path("DatabaseName").asText("sales").equals("sales")
                ? null
                : Reply.error("AccessDeniedException"));
    TableDirectory directory = open("");

    assertThat(directory.resolve(ORDERS)).isPresent();
    assertThat(directory.resolve(TableIdentifier.of("unlisted", "t"))).isEmpty();
    assertThatThrownBy(() -> directory.resolve(CLICKS)).isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> directory.listTables(CLICKS.namespace()))
        .isInstanceOf(StorageException.class);
    assertThat(directory.discover().skipped())
        .singleElement()
        .matches(skipped -> skipped.reason().contains("denied"));
  }

  @Test
  void aLoadDoesNotWaitForTheSurveyOfASlowCatalog() throws Exception {
    createTable(ORDERS);
    createTable(CLICKS);
    TableDirectory directory = open("");
    glue.setFault(
        request -> {
          advance(Duration.ofSeconds(1));
          return null;
        });
    directory.discover();
    glue.setFault(
        request ->
            request.path("DatabaseName").asText().equals("web") ? Reply.error("Broken") : null);
    advance(Duration.ofHours(1));

    assertThat(directory.resolve(ORDERS)).isPresent();
  }
}
