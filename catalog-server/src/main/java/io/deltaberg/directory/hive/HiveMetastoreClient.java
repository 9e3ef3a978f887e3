package io.deltaberg.directory.hive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.directory.metastore.HiveStyleTable;
import io.deltaberg.directory.metastore.MetastoreClient;
import io.deltaberg.directory.metastore.MetastoreTable;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a Hive Metastore, version 2.3 or later, over plain Thrift. The protocol has no pages. */
public final class HiveMetastoreClient implements MetastoreClient {
  private static final int BATCH = 100;

  private final ThriftConnections connections;

  public HiveMetastoreClient(CatalogSettings settings) {
    connections =
        new ThriftConnections(
            requireNonNull(settings.uri()), settings.timeoutOrDefault(), CONNECTIONS);
  }

  @Override
  public boolean ignoresCase() {
    return true;
  }

  @Override
  public Page<Schema> schemas(@Nullable String token) {
    List<String> names =
        connections.call(ThriftHiveMetastore.Client::get_all_databases).orElseThrow();
    return new Page<>(names.stream().map(name -> new Schema(name, null, null)).toList(), null);
  }

  /** A listing has only names, and asking for every database's record would slow each one down. */
  @Override
  public Optional<String> comment(Schema schema) {
    return database(schema.name()).map(Database::getDescription);
  }

  private Optional<Database> database(String name) {
    return connections.call(metastore -> metastore.get_database(name));
  }

  @Override
  public Optional<Page<MetastoreTable>> tables(String schema, @Nullable String token) {
    List<String> names =
        connections.call(metastore -> metastore.get_all_tables(schema)).orElse(List.of());
    // A database that does not exist is listed as empty.
    if (names.isEmpty() && database(schema).isEmpty()) {
      return Optional.empty();
    }
    List<MetastoreTable> tables = new ArrayList<>();
    for (List<String> batch : Lists.partition(names, BATCH)) {
      GetTablesRequest request = new GetTablesRequest(schema);
      request.setTblNames(batch);
      request.setCapabilities(capabilities());
      Optional<List<Table>> found =
          connections.call(
              metastore -> metastore.get_table_objects_by_name_req(request).getTables());
      if (found.isEmpty()) {
        return Optional.empty();
      }
      found.get().forEach(table -> tables.add(toTable(table)));
    }
    return Optional.of(new Page<>(tables, null));
  }

  @Override
  public Optional<MetastoreTable> table(String schema, String name) {
    GetTableRequest request = new GetTableRequest(schema, name);
    request.setCapabilities(capabilities());
    return connections
        .call(metastore -> metastore.get_table_req(request).getTable())
        .map(HiveMetastoreClient::toTable);
  }

  /** Without this, Hive 3 fails any request that includes one of its insert-only tables. */
  private static ClientCapabilities capabilities() {
    return new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES));
  }

  private static MetastoreTable toTable(Table table) {
    if (table.getDbName() == null || table.getTableName() == null) {
      throw new MetastoreUnavailableException("The Hive Metastore gave a table with no name", null);
    }
    Optional<StorageDescriptor> storage = Optional.ofNullable(table.getSd());
    return new HiveStyleTable(
            table.getDbName(),
            table.getTableName(),
            table.getTableType(),
            null,
            requireNonNullElse(table.getParameters(), Map.of()),
            storage.map(StorageDescriptor::getLocation).orElse(null),
            storage
                .map(StorageDescriptor::getSerdeInfo)
                .map(SerDeInfo::getParameters)
                .orElse(Map.of()))
        .toTable(null);
  }

  @Override
  public void close() {
    connections.close();
  }
}
