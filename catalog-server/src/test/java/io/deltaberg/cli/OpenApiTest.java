package io.deltaberg.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.http.Route;
import io.deltaberg.server.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The conformance tests walk the description to try every route's authorization. */
class OpenApiTest {
  @Test
  void describesExactlyTheRoutesOfTheServer(@TempDir Path lake) throws IOException {
    JsonNode paths =
        new YAMLMapper().readTree(Path.of("../openapi/deltaberg.yaml").toFile()).get("paths");
    List<String> described = new ArrayList<>();
    for (var path : paths.properties()) {
      path.getValue().properties().stream()
          .filter(item -> item.getValue().has("operationId"))
          .forEach(
              item -> described.add(item.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()));
    }
    Settings settings =
        new Settings(
            List.of(WarehouseSettings.of("lake", lake.toString(), null)),
            null,
            Settings.DEFAULT_HOST,
            0,
            null,
            Settings.LogFormat.TEXT,
            1 << 20,
            null);

    try (Server server = Server.start(settings)) {
      assertThat(server.routes().all().stream().map(Route::toString))
          .containsExactlyInAnyOrderElementsOf(described);
    }
  }
}
