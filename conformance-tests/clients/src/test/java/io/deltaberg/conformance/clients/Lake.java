package io.deltaberg.conformance.clients;

import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.Orders;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * A lake with the table {@code sales.orders}, and the settings that serve it with authentication.
 *
 * @param warehouse the YAML of the warehouse's settings
 */
record Lake(Path folder, Orders orders, String warehouse) {
  /** Holds characters that a careless client or snippet would mangle. */
  static final String SECRET = "s3cret+with&odd=signs";

  static final String BEARER_TOKEN = "a-long-lived-token-of-32-or-more-characters";

  static Lake onDisk(Path folder) throws IOException {
    Path lake = Files.createDirectories(folder.resolve("lake"));
    return new Lake(folder, Orders.in(lake), "{location: '%s'}".formatted(lake));
  }

  static Lake on(Minio minio, Path folder) throws IOException, InterruptedException {
    minio.createBucket("bucket");
    Map<String, String> writer = new HashMap<>(minio.environment());
    writer.put("AWS_ENDPOINT_URL", minio.endpoint());
    writer.put("AWS_ALLOW_HTTP", "true");
    return new Lake(
        folder,
        new Orders("s3://bucket/lake/sales/orders", writer),
        "{location: 's3://bucket/lake', storage: %s, vending: {role-arn: '%s'}}"
            .formatted(minio.storageSettings(), "arn:aws:iam::123456789012:role/reader"));
  }

  /** The same lake, with more keys in its warehouse's settings. */
  Lake with(String keys) {
    return new Lake(folder, orders, "{" + keys + ", " + warehouse.substring(1));
  }

  ServerProcess serve() throws IOException, InterruptedException {
    String settings =
        """
        warehouses:
          lake: %s
        writable: {database: 'jdbc:sqlite:%s/catalog.db'}
        auth:
          signing-keys: [a-signing-key-of-at-least-32-characters]
          clients:
            analyst: {secrets: ['%3$s']}
            snowflake: {secrets: ['%3$s'], tokens: [%4$s]}
          grants:
            - {to: analyst, read: [lake], write: [lake.results]}
            - {to: snowflake, read: [lake]}
        """
            .formatted(warehouse, folder, SECRET, BEARER_TOKEN);
    Path file = Files.writeString(folder.resolve("settings.yaml"), settings);
    return ServerProcess.serve("--config", file.toString());
  }
}
