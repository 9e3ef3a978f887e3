package io.deltaberg.conformance.metastores;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.metastore.MetastoreContract;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HiveDirectoryIT extends MetastoreContract {
  private static HiveMetastore hive;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    hive = new HiveMetastore(folder);
  }

  @AfterAll
  static void stop() {
    if (hive != null) {
      hive.close();
    }
  }

  @Override
  protected int port() {
    return hive.port();
  }

  @Override
  protected String catalogKeys(int port) {
    return "catalog: {type: hive, uri: 'thrift://127.0.0.1:%d', timeout: 5m}".formatted(port);
  }

  @Override
  protected void clear() throws TException {
    for (String database : hive.client().get_all_databases()) {
      for (String table : hive.client().get_all_tables(database)) {
        dropTable(TableIdentifier.of(database, table));
      }
    }
  }

  @Override
  protected void register(TableIdentifier name, String location) throws TException {
    create(name, "delta", location.replace("file://", "file:"));
  }

  /** The record that Spark writes for an external table. */
  private void create(TableIdentifier name, String provider, String path) throws TException {
    String database = name.namespace().toString();
    if (!hive.client().get_all_databases().contains(database)) {
      hive.client().create_database(new Database(database, "About " + database, null, Map.of()));
    }
    StorageDescriptor storage = new StorageDescriptor();
    storage.setCols(List.of(new FieldSchema("col", "array<string>", null)));
    storage.setLocation("file:%s/%s-__PLACEHOLDER__".formatted(home, name.name()));
    storage.setSerdeInfo(new SerDeInfo(null, "none", Map.of("path", path)));
    Table table = new Table();
    table.setDbName(database);
    table.setTableName(name.name());
    table.setTableType("EXTERNAL_TABLE");
    table.setSd(storage);
    table.setPartitionKeys(List.of());
    table.setParameters(
        Map.of(
            "EXTERNAL",
            "TRUE",
            "spark.sql.sources.provider",
            provider,
            "comment",
            "All " + name.name()));
    hive.client().create_table(table);
  }

  @Override
  protected void dropTable(TableIdentifier name) throws TException {
    hive.client().drop_table(name.namespace().toString(), name.name(), /* deleteData= */ false);
  }

  @Test
  void thePackagedServerReadsIt() throws Exception {
    SampleLake.orders(home.resolve("written")).append(3);
    Path table = Files.move(home.resolve("written"), home.resolve("lake/a b%20"));
    register(ORDERS, "file://" + table);
    create(ITEMS, "parquet", "file:" + home.resolve("lake/items"));
    TableDirectory directory = open("");

    assertThat(directory.comment(SALES)).contains("About sales");
    assertThat(directory.resolve(ORDERS).orElseThrow().comment()).isEqualTo("All orders");
    assertThat(
            Command.output(
                ServerProcess.command(
                    List.of("inspect", "--config", home.resolve("settings.yaml").toString()))))
        .containsPattern("sales.orders .* served")
        .containsPattern("sales.items +its format is parquet");
  }
}
