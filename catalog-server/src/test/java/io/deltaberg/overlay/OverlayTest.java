package io.deltaberg.overlay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.OverlaySettings;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.ImmutableCreateViewRequest;
import org.apache.iceberg.rest.requests.ImmutableRegisterTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.ImmutableSQLViewRepresentation;
import org.apache.iceberg.view.ImmutableViewVersion;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the overlay adds to Iceberg's catalog. The compatibility kit covers the rest. */
class OverlayTest {
  private static final Namespace SALES = Namespace.of("sales");
  private static final TableIdentifier ORDERS = name("orders");
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
  private static final DeltaNames DELTA =
      new DeltaNames(SALES::equals, namespace -> false, ORDERS::equals);

  @TempDir Path lake;
  private String location;
  private Storage storage;
  private Overlays overlays;
  private Overlay overlay;
  private NativeTables tables;
  private Path deltaFile;

  @BeforeEach
  void open() throws IOException {
    Files.createDirectories(lake.resolve("sales/orders/_delta_log"));
    deltaFile = Files.writeString(lake.resolve("sales/orders/part-0.parquet"), "rows");
    location = "file://" + lake;
    storage = Storages.open("lake", List.of(location), null, new SimpleMeterRegistry());
    overlays = new Overlays(OverlaySettings.DEFAULTS);
    overlay = overlays.open("lake", location, List.of(), storage, DELTA);
    tables = overlay.tables();
  }

  @AfterEach
  void deltaFolderIsUntouched() throws IOException {
    overlays.close();
    assertThat(files(lake.resolve("sales"))).containsExactly(deltaFile);
    assertThat(deltaFile).hasContent("rows");
  }

  @Test
  void deltaNameCannotBeTaken() {
    create("t", null);
    overlay.views().create(SALES, view("v"));
    String dropped = create("dropped", null).metadataFileLocation();
    tables.drop(name("dropped"));

    Stream.<Runnable>of(
            () -> create("orders", null),
            () -> tables.create(SALES, request("orders", null).stageCreate().build()),
            () -> tables.commit(ORDERS, finishCreate(location + "/_iceberg/x")),
            () -> tables.rename(name("t"), ORDERS),
            () -> register("orders", dropped, true),
            () -> overlay.views().create(SALES, view("orders")),
            () -> overlay.views().rename(name("v"), ORDERS),
            () -> createNamespace("sales"),
            () -> createNamespace("sales", "orders"),
            () -> createNamespace("sales", "orders", "below"))
        .forEach(take -> assertThatThrownBy(take::run).isInstanceOf(AlreadyExistsException.class));
    assertThatThrownBy(() -> overlay.namespaces().drop(SALES))
        .isInstanceOf(NamespaceNotEmptyException.class);
  }

  @Test
  void metadataThatCouldNotBeReadBackIsNotAccepted() {
    String before = create("t", null).metadataFileLocation();
    // The values share one string, so only the metadata file takes much memory.
    Map<String, String> properties = new HashMap<>();
    String value = "x".repeat(1 << 20);
    IntStream.range(0, 128).forEach(i -> properties.put("key" + i, value));
    UpdateTableRequest grow =
        new UpdateTableRequest(List.of(), List.of(new MetadataUpdate.SetProperties(properties)));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> tables.commit(name("t"), grow))
        .withMessageContaining("larger than 128 MiB");
    assertThat(tables.load(name("t"), SnapshotMode.ALL).orElseThrow().metadataLocation())
        .isEqualTo(before);
  }

  @Test
  void vacantLocationInTheOverlayIsHonoured() {
    assertThat(create("t", "file:" + lake + "/_iceberg/mine/t/").location())
        .isEqualTo(location + "/_iceberg/mine/t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/sales/orders",
        "/_iceberg",
        "/_iceberg2/t",
        "/_iceberg/../sales/orders",
        "/_iceberg/.catalog",
        "/_iceberg/t/_delta_log",
        "/_iceberg/t*",
        "/_iceberg/link/orders/t",
        "/_iceberg/taken",
        "/_iceberg/taken/t",
        "/_iceberg/TAKEN/T",
        "/_iceberg/taken/t/below",
        "/_iceberg/dropped",
        "/_iceberg/staged",
        "/_iceberg/stray",
      })
  void anyOtherLocationIsReplaced(String requested) throws IOException {
    Files.createSymbolicLink(lake.resolve("_iceberg/link"), lake.resolve("sales"));
    Files.writeString(Files.createDirectory(lake.resolve("_iceberg/stray")).resolve("file"), "x");
    create("taken", location + "/_iceberg/taken/t");
    create("dropped", location + "/_iceberg/dropped");
    tables.drop(name("dropped"));
    tables.create(SALES, request("staged", location + "/_iceberg/staged").stageCreate().build());

    assertThat(create("t", location + requested).location())
        .startsWith(location + "/_iceberg/sales.t-");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> tables.commit(name("u"), finishCreate(location + requested)))
        .withMessageContaining("Use the location that the staged create returned");
  }

  @ParameterizedTest
  @CsvSource({
    "write.metadata.path, LAKE/sales/orders",
    "write.metadata.path, LAKE/_iceberg/other",
    "write.data.path, LAKE/_iceberg/t/../../sales/orders",
    "s3.endpoint, http://127.0.0.1:1",
    "py-io-impl, some.Class",
    "write.location-provider.impl, some.Class",
  })
  void propertyCannotRedirectWritersOrReaders(String key, String value) throws IOException {
    Map<String, String> properties = new HashMap<>(Map.of(key, value.replace("LAKE", location)));
    create("t", location + "/_iceberg/t");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> tables.commit(name("t"), set("t", properties)));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> tables.create(SALES, request("u", null).setProperties(properties).build()));
    assertThat(load("t").properties()).doesNotContainKey(key);
    assertThat(files(lake.resolve("_iceberg/t"))).hasSize(1);
    assertThat(tables.list(SALES)).containsExactly(name("t"));
  }

  @Test
  void tableDoesNotMove() {
    String folder = create("t", null).location();
    MetadataUpdate move = new MetadataUpdate.SetLocation(location + "/sales/orders");
    MetadataUpdate other = new MetadataUpdate.SetProperties(Map.of("k", "v"));

    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> tables.commit(name("t"), new UpdateTableRequest(List.of(), List.of(move))));
    tables.commit(name("t"), new UpdateTableRequest(List.of(), List.of(move, other)));
    assertThat(load("t").location()).isEqualTo(folder);
  }

  @Test
  void transactionCommitsAllTablesOrNone() throws IOException {
    TableMetadata before = create("a", null);
    create("b", null);
    UpdateTableRequest stale =
        UpdateTableRequest.create(
            name("b"), List.of(new UpdateRequirement.AssertCurrentSchemaID(7)), List.of());

    assertThatThrownBy(() -> tables.commitAll(List.of(set("a", Map.of("k", "1")), stale)))
        .isInstanceOf(CommitFailedException.class);
    assertThat(load("a").metadataFileLocation()).isEqualTo(before.metadataFileLocation());
    assertThat(files(path(before.location()))).hasSize(1);

    tables.commitAll(List.of(set("a", Map.of("k", "2")), set("b", Map.of("k", "2"))));
    assertThat(load("a").properties()).containsEntry("k", "2");
    assertThat(load("b").properties()).containsEntry("k", "2");
  }

  @Test
  void purgeDeletesItsOwnFolderAlone() throws IOException {
    Path folder = path(create("t", location + "/_iceberg/t1").location());
    create("neighbour", location + "/_iceberg/t10");
    Files.writeString(folder.resolve("data.parquet"), "x");
    Files.createSymbolicLink(folder.resolve("link"), lake.resolve("sales/orders"));

    tables.purge(name("t"));

    assertThat(files(folder)).isEmpty();
    assertThat(load("neighbour")).isNotNull();
    assertThat(create("t", location + "/_iceberg/t1").location()).endsWith("/t1");
  }

  @Test
  void purgeRefusesAFolderThatBecameADeltaTable() throws IOException {
    Path log = path(create("t", null).location()).resolve("_delta_log");
    Files.writeString(Files.createDirectory(log).resolve("00000000000000000000.json"), "{}");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> tables.purge(name("t")))
        .withMessageContaining("holds a Delta table");
    assertThat(tables.exists(name("t"))).isTrue();
  }

  @Test
  void forgedPredecessorsAreNotDeleted() throws IOException {
    Path neighbour = path(create("neighbour", null).metadataFileLocation());
    String forged =
        "\"metadata-log\":[{\"timestamp-ms\":1,\"metadata-file\":\"%s\"},{\"timestamp-ms\":2,\"metadata-file\":\"%s\"}]"
            .formatted(deltaFile, neighbour);
    edit(create("t", null), "\"metadata-log\":[]", forged);

    tables.commit(
        name("t"),
        set(
            "t",
            Map.of(
                "write.metadata.delete-after-commit.enabled", "true",
                "write.metadata.previous-versions-max", "1")));

    assertThat(load("t").previousFiles()).hasSize(1);
    assertThat(neighbour).exists();
  }

  @Test
  void editedOrDamagedMetadataIsRefusedButCanBeDropped() throws IOException {
    TableMetadata edited = create("edited", null);
    edit(edited, edited.location(), location + "/sales/orders");
    edit(create("damaged", null), "{", "<");
    Files.writeString(path(overlay.views().create(SALES, view("v")).metadataLocation()), "?");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> load("edited"))
        .withMessageContaining("its metadata file was edited");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> load("damaged"))
        .withMessageContaining("not a valid Iceberg metadata file");
    tables.drop(name("edited"));
    tables.drop(name("damaged"));
    overlay.views().drop(name("v"));
    assertThat(tables.list(SALES)).isEmpty();
    assertThat(overlay.views().list(SALES)).isEmpty();
  }

  @Test
  void registerTakesOnlyAFolderThatTheCallerMayHave() throws IOException {
    String live = create("live", null).metadataFileLocation();
    TableMetadata forged = create("forged", null);
    edit(forged, forged.location(), location + "/sales/orders");
    tables.drop(name("forged"));
    TableMetadata dropped = create("dropped", null);
    tables.drop(name("dropped"));

    for (String file :
        List.of(
            live,
            forged.metadataFileLocation(),
            deltaFile.toString(),
            location + "/_iceberg/.catalog/catalog.db")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> register("t", file, true))
          .withMessageStartingWith("Cannot register");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> register("t", dropped.metadataFileLocation(), false));
    register("t", dropped.metadataFileLocation(), true);
    assertThat(load("t").uuid()).isEqualTo(dropped.uuid());
  }

  @Test
  void namespaceHasOneNameOnly() {
    createNamespace("a", "b");

    assertThat(overlay.namespaces().properties(Namespace.of("a"))).isPresent();
    assertThat(overlay.namespaces().properties(Namespace.of("A"))).isEmpty();
    assertThat(overlay.namespaces().properties(Namespace.of("a.b"))).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> createNamespace("a.c"));
  }

  @Test
  void overlayNeverOverlapsDeltaFolders() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> overlays.open("one", location + "/sales/orders", List.of(), storage, DELTA))
        .withMessageContaining("is a Delta table");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> overlays.open("two", location, List.of(location + "/_iceberg/t"), storage, DELTA))
        .withMessageContaining("Move it out");
  }

  private static TableIdentifier name(String table) {
    return TableIdentifier.of(SALES, table);
  }

  private static CreateTableRequest.Builder request(String table, String location) {
    return CreateTableRequest.builder().withName(table).withSchema(SCHEMA).withLocation(location);
  }

  private TableMetadata create(String table, String requested) {
    return tables.create(SALES, request(table, requested).build()).tableMetadata();
  }

  private TableMetadata load(String table) {
    return tables.load(name(table), SnapshotMode.ALL).orElseThrow().tableMetadata();
  }

  private void register(String table, String file, boolean mayWriteFormerOwner) {
    tables.register(
        SALES,
        ImmutableRegisterTableRequest.builder().name(table).metadataLocation(file).build(),
        owner -> mayWriteFormerOwner);
  }

  private void createNamespace(String... levels) {
    overlay
        .namespaces()
        .create(CreateNamespaceRequest.builder().withNamespace(Namespace.of(levels)).build());
  }

  private static UpdateTableRequest finishCreate(String location) {
    return new UpdateTableRequest(
        List.of(new UpdateRequirement.AssertTableDoesNotExist()),
        List.of(new MetadataUpdate.SetLocation(location)));
  }

  private static UpdateTableRequest set(String table, Map<String, String> properties) {
    return UpdateTableRequest.create(
        name(table), List.of(), List.of(new MetadataUpdate.SetProperties(properties)));
  }

  private static CreateViewRequest view(String view) {
    return ImmutableCreateViewRequest.builder()
        .name(view)
        .schema(SCHEMA)
        .viewVersion(
            ImmutableViewVersion.builder()
                .versionId(1)
                .schemaId(0)
                .timestampMillis(1)
                .defaultNamespace(SALES)
                .addRepresentations(
                    ImmutableSQLViewRepresentation.builder()
                        .dialect("spark")
                        .sql("SELECT id FROM orders")
                        .build())
                .build())
        .build();
  }

  private static void edit(TableMetadata table, String from, String to) throws IOException {
    Path file = path(table.metadataFileLocation());
    assertThat(file).content().contains(from);
    Files.writeString(file, Files.readString(file).replace(from, to));
  }

  private static Path path(String location) {
    return Path.of(location.substring("file://".length()));
  }

  private static List<Path> files(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }
}
