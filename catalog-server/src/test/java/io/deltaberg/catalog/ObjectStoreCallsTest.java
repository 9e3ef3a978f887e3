package io.deltaberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.publish.MemoryStorage;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What loads and upkeep ask of an object store, where each call takes time and costs money. */
class ObjectStoreCallsTest extends CatalogFixture {
  private static final String TABLE = "s3://bucket/sales/orders";
  private static final Duration BETWEEN_LOADS = Duration.ofSeconds(30);

  /** The price of a listing or a write, in reads. */
  private static final double DEAR = 12.5;

  /** It has versions 0 to 3, of which the store starts with 0 and 1. */
  @TempDir static Path original;

  private final MemoryStorage bucket = new MemoryStorage(this::millis);

  @BeforeAll
  static void writeOrders() {
    SampleTable orders = SampleLake.orders(original);
    for (int version = 1; version <= 3; version++) {
      orders.append(1);
    }
  }

  @BeforeEach
  void fillBucket() throws IOException {
    try (Stream<Path> files = Files.walk(original)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".parquet")).toList()) {
        bucket.write(TABLE + "/" + original.relativize(file), Files.readAllBytes(file));
      }
    }
    commit(0);
    commit(1);
  }

  @Override
  Storage realStorage(WarehouseSettings warehouse) {
    return bucket;
  }

  private Warehouse replica() throws IOException {
    return openFile("warehouses: {lake: {location: 's3://bucket'}}");
  }

  private static String textOf(int version) throws IOException {
    return Files.readString(Path.of(LogFolder.commit(original.toString(), version)));
  }

  private void commit(int version) throws IOException {
    commit(version, textOf(version));
  }

  private void commit(int version, String text) {
    bucket.write(LogFolder.commit(TABLE, version), text.getBytes(UTF_8));
  }

  @CanIgnoreReturnValue
  private static Publication load(Warehouse warehouse) {
    return Futures.join(warehouse.loadAsync(name("sales.orders"))).publication();
  }

  /** Loads the table from each replica in turn, with all the upkeep that falls due. */
  private void serve(Duration time, Duration betweenLoads, Warehouse... replicas) {
    for (int turn = 0; turn < time.dividedBy(betweenLoads); turn++) {
      advance(betweenLoads);
      Stream.of(replicas).forEach(replica -> Parallel.await(replica.queueMaintenance()));
      load(replicas[turn % replicas.length]);
    }
  }

  private Warehouse replicaOfQuietTable() throws IOException {
    Warehouse warehouse = replica();
    load(warehouse);
    serve(Duration.ofDays(3), Duration.ofHours(1), warehouse);
    return warehouse;
  }

  private static String stat(int version) {
    return "stat " + LogFolder.commit(TABLE, version);
  }

  @Test
  void anUnchangedLoadIsOneRoundTrip() throws IOException {
    Warehouse warehouse = replica();
    load(warehouse);

    new CallRounds().then(stat(1), stat(2)).areAllThatIsNeededBy(storage, () -> load(warehouse));

    advance(Duration.ofMinutes(5));
    new CallRounds()
        .then("list .*/_delta_log", "stat .*/v1.metadata.json", "stat .*/v2.metadata.json")
        .areAllThatIsNeededBy(storage, () -> load(warehouse));
  }

  @Test
  void aLogThatIsCleanedAtOnceIsAskedInOrder() throws IOException {
    commit(
        0,
        textOf(0)
            .replace(
                "\"configuration\":{",
                "\"configuration\":{\"delta.logRetentionDuration\":\"interval 0 days\""));
    Warehouse warehouse = replica();
    load(warehouse);
    commit(2);

    assertThat(storage.callsDuring(() -> load(warehouse))).first().isEqualTo(stat(2));
    Thread caller = Thread.currentThread();
    storage.beforeEachCall(call -> assertThat(Thread.currentThread()).isSameAs(caller));
    assertThat(storage.callsDuring(() -> load(warehouse))).containsExactly(stat(3), stat(2));
  }

  @Test
  void aSmallFirstLoadIsElevenRoundTrips() throws IOException {
    Warehouse warehouse = replica();

    new CallRounds()
        .then("probe s3://bucket/_delta_log", "probe s3://bucket/sales/_delta_log", stat(0))
        .then("stat .*/version-hint.text")
        .then("list .*/metadata", "open .*/_last_checkpoint")
        .then("list .*/_delta_log")
        .then("open .*0.json", "open .*1.json", "open .*1.crc")
        .then("list .*/facts")
        .then("open .*.parquet")
        .then(
            stat(0), stat(1), "put .*.facts", "put .*/snap-0-.*", "put .*/snap-1-.*", "put .*.avro")
        .then("create .*/v1.metadata.json")
        .then("list .*/metadata", "put .*/version-hint.text")
        .then(stat(1))
        .areAllThatIsNeededBy(storage, () -> load(warehouse));
  }

  @Test
  void anAppendIsSixRoundTrips() throws IOException {
    Warehouse warehouse = replica();
    load(warehouse);
    commit(2);

    new CallRounds()
        .then(stat(1), stat(2))
        .then(
            stat(1),
            stat(2),
            stat(3),
            stat(4),
            "stat .*/v1.metadata.json",
            "stat .*/v2.metadata.json",
            "open .*2.json",
            "open .*2.crc")
        .then("open .*.parquet")
        .then(stat(1), stat(2), "put .*.facts", "put .*/snap-2-.*", "put .*.avro")
        .then("create .*/v2.metadata.json")
        .then("list .*/metadata", "put .*/version-hint.text")
        .areAllThatIsNeededBy(
            storage, () -> assertThat(load(warehouse).deltaVersion()).isEqualTo(2));
  }

  @Test
  void aCommitThatIsReplacedAfterItWasReadAheadIsReadAgain() throws IOException {
    Warehouse warehouse = replica();
    load(warehouse);
    commit(
        2,
        textOf(2)
            + textOf(3).lines().filter(line -> line.startsWith("{\"add")).findAny().orElseThrow());
    String replacement = textOf(2);
    CompletableFuture<Void> replaced = new CompletableFuture<>();
    storage.beforeEachCall(
        call -> {
          if (call.endsWith(".parquet") && replaced.complete(null)) {
            commit(2, replacement);
          }
        });

    assertThat(load(warehouse).metadata().currentSnapshot().summary())
        .containsEntry("total-records", "2");
  }

  @Test
  @Tag("slow")
  void upkeepOfAQuietTableCostsUnderATenthOfItsLoads() throws IOException {
    Duration week = Duration.ofDays(7);
    DoubleAdder cost = new DoubleAdder();
    Warehouse[] replicas = new Warehouse[2];
    for (int i = 0; i < replicas.length; i++) {
      replicas[i] = replica();
      load(replicas[i]);
      storage.beforeEachCall(call -> cost.add(call.matches("(stat|open) .*") ? 1 : DEAR));
    }
    serve(week, Duration.ofHours(1), replicas);
    cost.reset();

    serve(week, BETWEEN_LOADS, replicas);

    long loads = 2 * week.dividedBy(BETWEEN_LOADS);
    assertThat(cost.sum() / loads).isBetween(1.0, 1.1);
  }

  @Test
  void aQuietTableFindsCommitsBeyondAHoleWithinTenMinutes() throws IOException {
    Warehouse warehouse = replicaOfQuietTable();

    leaveOnlyVersionNine();
    bucket.write(TABLE + "/_delta_log/_last_checkpoint", "{\"version\":9}".getBytes(UTF_8));
    serve(Duration.ofMinutes(10), BETWEEN_LOADS, warehouse);

    assertThat(load(warehouse).deltaVersion()).isEqualTo(9);
  }

  @Test
  void aCheckpointThatNothingPointsToIsFoundWithinADay() throws IOException {
    Warehouse warehouse = replicaOfQuietTable();

    leaveOnlyVersionNine();
    advance(Duration.ofDays(1));

    assertThat(load(warehouse).deltaVersion()).isEqualTo(9);
  }

  private void leaveOnlyVersionNine() throws IOException {
    bucket.write(
        TABLE + "/_delta_log/%020d.checkpoint.0a.json".formatted(9),
        (textOf(0) + textOf(1) + textOf(2)).getBytes(UTF_8));
    commit(9, textOf(2));
  }

  @Test
  void aQuietTableIsMendedWithinAnHour() throws IOException {
    Warehouse warehouse = replicaOfQuietTable();

    bucket.removeIf(location -> location.contains("/_deltaberg/"));
    serve(Duration.ofHours(1), BETWEEN_LOADS, warehouse);

    assertThat(bucket.stat(load(warehouse).metadataLocation())).isPresent();
  }

  @Test
  void aQuietTableThatChangesIsCleanedUpAsItsGracePeriodEnds() throws IOException {
    Warehouse warehouse = replicaOfQuietTable();
    String superseded = load(warehouse).metadataLocation();
    commit(2);
    load(warehouse);

    serve(Duration.ofHours(23), Duration.ofHours(1), warehouse);
    assertThat(bucket.stat(superseded)).isPresent();
    serve(Duration.ofHours(2), Duration.ofHours(1), warehouse);
    assertThat(bucket.stat(superseded)).isEmpty();
  }
}
