package io.deltaberg.overlay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.deltaberg.config.OverlaySettings;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.ImmutableRegisterTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every release must open what the first one wrote, since nothing can rebuild it. */
class OverlayFormatTest {
  private static final Namespace RESULTS = Namespace.of("results");

  @TempDir Path lake;
  private final Overlays overlays = new Overlays(OverlaySettings.DEFAULTS);

  @BeforeEach
  void restore() throws Exception {
    Path fixture = Path.of(getClass().getResource("/overlay-format-1").toURI());
    try (Stream<Path> files = Files.walk(fixture)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = lake.resolve(fixture.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.writeString(copy, Files.readString(file).replace("LAKE", "file://" + lake));
      }
    }
    Files.createDirectory(lake.resolve("_iceberg/.catalog"));
    execute(Files.readString(lake.resolve("catalog.sql")));
  }

  @AfterEach
  void close() {
    overlays.close();
  }

  @Test
  void readsAndWritesFormatOne() {
    Overlay overlay = open();
    TableIdentifier kept = TableIdentifier.of(RESULTS, "kept");
    UpdateTableRequest change =
        new UpdateTableRequest(
            List.of(), List.of(new MetadataUpdate.SetProperties(Map.of("k", "v"))));

    assertThat(overlay.namespaces().properties(RESULTS).orElseThrow())
        .containsEntry("owner", "finance");
    assertThat(overlay.tables().list(RESULTS)).containsExactly(kept);
    assertThat(overlay.tables().commit(kept, change).tableMetadata().uuid())
        .isEqualTo("71911877-8e1e-44c1-a450-ae6f63998128");
    assertThat(overlay.views().load(TableIdentifier.of(RESULTS, "recent")).metadata().uuid())
        .isEqualTo("5fb93bda-dfcc-41fa-9f37-ef0d86db518f");
  }

  @Test
  void droppedTableStaysUnderItsOwnersGrants() {
    NativeTables tables = open().tables();
    RegisterTableRequest request =
        ImmutableRegisterTableRequest.builder()
            .name("again")
            .metadataLocation(
                lake
                    + "/_iceberg/dropped/metadata/"
                    + "00000-7c7c7666-872b-4a55-afa0-a103e539ebc7.metadata.json")
            .build();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> tables.register(RESULTS, request, owner -> false));
    tables.register(RESULTS, request, TableIdentifier.of(RESULTS, "dropped")::equals);
    assertThat(tables.exists(TableIdentifier.of(RESULTS, "again"))).isTrue();
  }

  @Test
  void refusesANewerFormat() throws SQLException {
    execute("UPDATE deltaberg_overlay SET format = 1000");

    assertThatIllegalArgumentException()
        .isThrownBy(this::open)
        .withMessageContaining("a newer release");
  }

  private Overlay open() {
    String location = "file://" + lake;
    return overlays.open(
        "lake",
        location,
        List.of(),
        Storages.open("lake", List.of(location), null, new SimpleMeterRegistry()),
        new DeltaNames(namespace -> false, namespace -> false, table -> false));
  }

  private void execute(String sql) throws SQLException {
    String url = "jdbc:sqlite:" + lake.resolve("_iceberg/.catalog/catalog.db");
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }
}
