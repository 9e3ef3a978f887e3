package io.deltaberg.conformance.clouds;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.directory.WarehouseLocations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Two replicas that serve a warehouse in each cloud, started once for all the tests that ask for
 * them. A warehouse lies in the folder of its name in its store's bucket {@code lake}.
 */
final class CloudLakes implements AutoCloseable {
  static final String READER = "token-that-reads-every-warehouse-0123456789";
  static final String ANALYST = "analyst:secret-of-the-analyst";

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final Map<String, Store> stores = new HashMap<>();
  private final Map<Store, Storage> buckets = new HashMap<>();

  private final Warehouses timerless;
  final UploadedOrders orders;
  final MinioStore s3;
  final GcsStore gcs;
  final Client first;
  final Client second;

  private CloudLakes() throws Exception {
    Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "lakes");
    try {
      s3 = own(MinioStore.start(folder.resolve("minio")));
      gcs = own(GcsStore.start(folder));
      AzuriteStore azure = own(AzuriteStore.start(folder));
      stores.putAll(Map.of("s3", s3, "apart", s3, "azure", azure, "gcs", gcs));
      s3.minio().createBucket("metadata");
      orders = UploadedOrders.write(folder.resolve("orders"));
      Path config = Files.writeString(folder.resolve("settings.yaml"), settings(azure));
      timerless = own(openWithStillClock(SettingsFile.read(config, Map.of(), Overrides.NONE)));
      first = new Client(own(ServerProcess.serve("--config", config.toString())), READER);
      second = new Client(own(ServerProcess.serve("--config", config.toString())), READER);
    } catch (Exception | AssertionError e) {
      close();
      throw e;
    }
  }

  private String settings(AzuriteStore azure) {
    return """
        warehouses:
          s3:
            location: s3a://lake/s3
            storage: %1$s
            vending: {role-arn: "arn:aws:iam::123456789012:role/reader", lifetime: 30m}
          apart:
            location: s3://lake/apart
            metadata-root: s3://metadata/root
            storage: %1$s
            vending: {}
          azure:
            location: azure://account.blob.core.windows.net/lake/azure
            storage: %2$s
          gcs:
            location: gs://lake/gcs
            storage: %3$s
            vending: {sts-endpoint: "%4$s"}
        auth:
          signing-keys: [key-that-signs-the-tokens-0123456789]
          clients:
            reader: {tokens: [%5$s]}
            analyst: {secrets: [%6$s]}
          grants:
            - {to: reader, read: ["*"]}
            - {to: analyst, read: [s3.sales.python, apart.sales.python]}
        """
        .formatted(
            s3.yaml(),
            azure.yaml(),
            gcs.yaml(),
            gcs.gcs().endpoint(),
            READER,
            ANALYST.split(":")[1]);
  }

  private static Warehouses openWithStillClock(Settings settings) {
    MeterRegistry meters = new SimpleMeterRegistry();
    return Warehouses.open(
        settings,
        each ->
            Storages.open(
                each.name(), new WarehouseLocations(each).roots(), each.storage(), meters),
        meters,
        Clock.fixed(Instant.now(), ZoneOffset.UTC));
  }

  /** A third replica for counting requests: it is in this process, and no time passes for it. */
  Warehouse withoutTimers(String warehouse) {
    return timerless.warehouse(warehouse).orElseThrow();
  }

  Proxy proxy(String warehouse) {
    return stores.get(warehouse).proxy();
  }

  /** The whole bucket of a warehouse, with every right. */
  Storage storage(String warehouse) {
    return buckets.computeIfAbsent(
        stores.get(warehouse), store -> own(store.open(store.bucket("lake"))));
  }

  String location(String warehouse, String table) {
    return "%s/%s/sales/%s".formatted(stores.get(warehouse).bucket("lake"), warehouse, table);
  }

  /** Makes a table of orders at a version, and returns its path in the catalog. */
  String create(String warehouse, String table, int version) throws IOException {
    orders.upload(storage(warehouse), location(warehouse, table), version);
    return Client.table(warehouse, table);
  }

  void commit(String warehouse, String table, int version) throws IOException {
    orders.commit(storage(warehouse), location(warehouse, table), version);
  }

  private <T extends AutoCloseable> T own(T resource) {
    started.push(resource);
    return resource;
  }

  @Override
  public void close() throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }

  static final class Shared implements BeforeAllCallback, ParameterResolver {
    /** Starts the lakes here, because JUnit turns a skip in a resolver into an error. */
    @Override
    public void beforeAll(ExtensionContext context) {
      lakes(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == CloudLakes.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return lakes(context);
    }

    private static Object lakes(ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .getOrComputeIfAbsent(CloudLakes.class, key -> start());
    }

    private static CloudLakes start() {
      try {
        return new CloudLakes();
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
