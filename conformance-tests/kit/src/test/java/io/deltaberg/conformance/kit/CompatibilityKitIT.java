package io.deltaberg.conformance.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.DocPage;
import io.deltaberg.conformance.Postgres;
import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompatibilityKitIT {
  @TempDir Path lake;

  @Test
  void passesOnSqlite() throws Exception {
    passes("");
  }

  @Test
  void passesOnPostgres() throws Exception {
    try (Postgres postgres = new Postgres()) {
      passes(Servers.database(postgres));
    }
  }

  private void passes(String database) throws Exception {
    try (ServerProcess server = Servers.start(lake, database, "1h")) {
      Map<String, String> settings = Servers.settings(server, "engineer");
      settings.put(Kit.FOLDER, Files.createDirectories(lake.resolve("_iceberg")).toString());

      Kit.Result result = Kit.run(settings);

      assertThat(result.failures()).isEmpty();
      assertThat(result.passed()).isGreaterThanOrEqualTo(145);
      assertThat(DocPage.read("conformance.md", server.uri()).text())
          .as("the reason for each skip")
          .contains(result.skipped());
    }
  }
}
