package io.deltaberg.conformance.kit;

import io.deltaberg.conformance.Postgres;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.rest.RESTCatalog;

/** Writable servers with authentication on, and Iceberg's Java client for them. */
final class Servers {
  private Servers() {}

  /** The client {@code engineer} may write anywhere; the others hold less. */
  static ServerProcess start(Path lake, String database, String tokenLifetime)
      throws IOException, InterruptedException {
    Path settings = Files.createTempFile(lake, "_settings", ".yaml");
    Files.writeString(
        settings,
        """
        warehouses:
          lake: {location: "%s"}
        writable: {%s}
        auth:
          signing-keys: [a-signing-key-of-at-least-32-characters]
          token-lifetime: %s
          clients:
            engineer: {secrets: [engineer-secret]}
            analyst: {secrets: [analyst-secret]}
          grants:
            - {to: engineer, write: [lake]}
            - {to: analyst, read: [lake.sales], write: [lake.sandbox]}
        """
            .formatted(lake, database, tokenLifetime));
    return ServerProcess.serve("--config", settings.toString(), "--writable");
  }

  static String database(Postgres postgres) {
    return "database: '%s', user: %s, password: %s"
        .formatted(postgres.url(), Postgres.USER, Postgres.PASSWORD);
  }

  static Map<String, String> settings(ServerProcess server, String client) {
    return new HashMap<>(
        Map.of(
            "uri",
            server.uri(),
            "warehouse",
            "lake",
            "credential",
            client + ":" + client + "-secret"));
  }

  static RESTCatalog connect(ServerProcess server, String client) {
    return connect(settings(server, client));
  }

  static RESTCatalog connect(Map<String, String> settings) {
    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("lake", settings);
    return catalog;
  }
}
