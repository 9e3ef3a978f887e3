package io.deltaberg.conformance.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.defaults.internal.data.vector.DefaultLongVector;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.unitycatalog.UCCatalogManagedClient;
import io.delta.kernel.unitycatalog.UCTableIdentifier;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.storage.commit.TableIdentifier;
import io.delta.storage.commit.uccommitcoordinator.UCDeltaModels.StagingTableInfo;
import io.delta.storage.commit.uccommitcoordinator.UCDeltaTokenBasedRestClient;
import io.deltaberg.conformance.Unity;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;

/**
 * A catalog-managed table of one column, {@code id}, in {@code main.db}, which Delta Kernel creates
 * and writes through Unity Catalog.
 */
final class ManagedTable {
  private static final StructType SCHEMA = new StructType().add("id", LongType.LONG);
  private static final String WRITER = "conformance";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Engine engine = DefaultEngine.create(new Configuration());
  private final Unity unity;
  private final UCCatalogManagedClient client;
  private final UCTableIdentifier name;
  private final String id;
  private final String location;

  ManagedTable(Unity unity, String table, Map<String, String> moreProperties) throws IOException {
    UCDeltaTokenBasedRestClient rest =
        new UCDeltaTokenBasedRestClient(
            Map.of(
                "uri",
                unity.uri(),
                "auth.type",
                "static",
                "auth.token",
                "any",
                "credentialVending.enabled",
                "false"),
            Configuration::new);
    StagingTableInfo staging =
        rest.createStagingTable(new TableIdentifier(new String[] {"main", "db"}, table));
    this.unity = unity;
    this.client = new UCCatalogManagedClient(rest);
    this.name = new UCTableIdentifier("main", "db", table);
    this.id = staging.getTableId().toString();
    this.location = staging.getLocation();
    Map<String, String> properties = new HashMap<>(staging.getRequiredProperties());
    properties.remove(UCCatalogManagedClient.UC_TABLE_ID_KEY);
    properties.putAll(moreProperties);
    client
        .buildCreateTableTransaction(id, location, SCHEMA, WRITER, name)
        .withTableProperties(properties)
        .build(engine)
        .commit(engine, CloseableIterable.emptyIterable());
  }

  /** Its {@code _delta_log} lacks the commits that have not been published. */
  DeltaFolder folder() {
    return new DeltaFolder(Path.of(URI.create(location)));
  }

  private Snapshot snapshot() {
    return client.loadSnapshot(engine, id, location, name, Optional.empty(), Optional.empty());
  }

  /** Commits a file with the ids from one up to, but not including, another. */
  void append(long from, long to) throws IOException {
    Transaction transaction =
        snapshot().buildUpdateTableTransaction(WRITER, Operation.WRITE).build(engine);
    Row state = transaction.getTransactionState(engine);
    long[] ids = LongStream.range(from, to).toArray();
    ColumnVector[] columns = {
      new DefaultLongVector(LongType.LONG, ids.length, Optional.empty(), ids)
    };
    FilteredColumnarBatch batch =
        new FilteredColumnarBatch(
            new DefaultColumnarBatch(ids.length, SCHEMA, columns), Optional.empty());
    DataWriteContext context = Transaction.getWriteContext(engine, state, Map.of());
    var files =
        engine
            .getParquetHandler()
            .writeParquetFiles(
                context.getTargetDirectory(),
                Transaction.transformLogicalData(
                    engine, state, Utils.singletonCloseableIterator(batch), Map.of()),
                context.getStatisticsColumns());
    transaction.commit(
        engine,
        CloseableIterable.inMemoryIterable(
            Transaction.generateAppendActions(engine, state, files, context)));
  }

  /** Copies the ratified commits into {@code _delta_log}. */
  void publish() throws IOException {
    snapshot().publish(engine);
  }

  /**
   * Ratifies a commit that Delta's Spark writer makes, for what Kernel cannot write. That writer
   * cannot reach Unity, so it works on the table's files under a log of the same commits without
   * the catalogManaged feature.
   *
   * @param statement in which {@code $t} stands for the table
   */
  void runInSpark(DeltaFolder unmanaged, String statement) throws Exception {
    long version = snapshot().getVersion() + 1;
    mirrorInto(unmanaged);
    unmanaged.run(statement);
    copyData(unmanaged.path(), folder().path());
    String file = "%020d.%s.json".formatted(version, UUID.randomUUID());
    Path staged =
        Files.createDirectories(folder().path().resolve("_delta_log/_staged_commits"))
            .resolve(file);
    Files.copy(commit(unmanaged, version), staged);
    update(
        """
        'action': 'add-commit', 'commit': {'version': %d, 'timestamp': %d, 'file-name': '%s',
          'file-size': %d, 'file-modification-timestamp': %2$d}"""
            .formatted(version, inCommitMillis(unmanaged, version), file, Files.size(staged)));
  }

  /** Makes Unity forget the staged files of the versions up to this one. */
  void reportPublished(long version) throws Exception {
    update("'action': 'set-latest-backfilled-version', 'latest-published-version': " + version);
  }

  private void update(String fields) throws Exception {
    unity.send(
        "POST",
        "/delta/v1/catalogs/main/schemas/db/tables/" + name.getTableName(),
        "{'requirements': [{'type': 'assert-table-uuid', 'uuid': '%s'}], 'updates': [{%s}]}"
            .formatted(id, fields));
  }

  static long inCommitMillis(DeltaFolder table, long version) throws IOException {
    String firstAction = Files.readAllLines(commit(table, version)).get(0);
    return JSON.readTree(firstAction).at("/commitInfo/inCommitTimestamp").asLong();
  }

  /** Makes another folder an ordinary table with this one's files and ratified commits. */
  void mirrorInto(DeltaFolder unmanaged) throws Exception {
    JsonNode table =
        JSON.readTree(
            unity.send(
                "GET", "/delta/v1/catalogs/main/schemas/db/tables/" + name.getTableName(), ""));
    Map<Long, Path> staged = new HashMap<>();
    for (JsonNode commit : table.path("commits")) {
      staged.put(
          commit.get("version").asLong(),
          folder()
              .path()
              .resolve("_delta_log/_staged_commits/" + commit.get("file-name").asText()));
    }
    Files.createDirectories(unmanaged.path().resolve("_delta_log"));
    copyData(folder().path(), unmanaged.path());
    for (long version = 0; version <= table.get("latest-table-version").asLong(); version++) {
      if (!Files.exists(commit(unmanaged, version))) {
        String actions = Files.readString(staged.getOrDefault(version, commit(folder(), version)));
        Files.writeString(
            commit(unmanaged, version),
            actions
                .replaceAll("\"catalogManaged\",|,\"catalogManaged\"", "")
                .replace("io.unitycatalog.tableId", "mirrored.id"));
      }
    }
  }

  private static Path commit(DeltaFolder table, long version) {
    return table.path().resolve("_delta_log/%020d.json".formatted(version));
  }

  private static void copyData(Path from, Path to) throws IOException {
    for (Path file : Lake.files(from)) {
      Path copy = to.resolve(from.relativize(file));
      if (!file.startsWith(from.resolve("_delta_log")) && !Files.exists(copy)) {
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }
}
