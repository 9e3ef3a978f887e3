package io.deltaberg.conformance.operations;

import static io.deltaberg.conformance.operations.RefreshedLakes.WEBHOOK_SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.operations.RefreshedLakes.Table;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each strategy keeps the stored metadata current while no client loads any table. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RefreshIT {
  @TempDir static Path folder;
  private static Recording recording;
  private static RefreshedLakes lakes;
  private static Http anyone;
  private static Http sender;

  @BeforeAll
  static void start() throws Exception {
    recording = Recording.of(folder.resolve("recording"), 4);
    recording.create(Recording.Target.folder(folder.resolve("scheduled/sales/orders")));
    lakes = RefreshedLakes.start(folder);
    anyone = new Http(lakes.server().uri(), null);
    sender = new Http(lakes.server().uri(), WEBHOOK_SECRET);
  }

  @AfterAll
  static void stop() {
    if (lakes != null) {
      lakes.close();
    }
  }

  @AfterEach
  void nothingWasLoadedAndNothingFailed() throws Exception {
    assertThat(anyone.meter("deltaberg_loads_total")).isZero();
    for (String warehouse : List.of("polled", "scheduled", "hooked", "queued")) {
      assertThat(anyone.meter("deltaberg_refresh_failures_total", warehouse))
          .as(warehouse)
          .isZero();
    }
    assertThat(lakes.server().output()).doesNotContain("\tat ", WEBHOOK_SECRET);
  }

  private static void eventually(ThrowingRunnable assertion) {
    Awaitility.await().atMost(Duration.ofMinutes(3)).ignoreExceptions().untilAsserted(assertion);
  }

  private static void awaitVersion(Table table, int version) {
    eventually(() -> assertThat(table.publishedVersion()).isEqualTo(version));
  }

  private static void isFoundAndFollowed(Table table) throws Exception {
    recording.create(table.target());
    awaitVersion(table, 0);
    for (int version = 1; version <= 3; version++) {
      recording.commit(table.target(), version);
    }
    awaitVersion(table, 3);
  }

  private static String created(String bucket, String table, int version) {
    return """
        {"Records": [{"eventName": "ObjectCreated:Put", "s3": {"bucket": {"name": "%s"},
          "object": {"key": "%s/_delta_log/%020d.json"}}}]}
        """
        .formatted(bucket, table, version);
  }

  @Test
  @Order(0) // Before the pauses between attempts have grown long.
  void keepsTryingAQueueThatCannotBeRead() throws Exception {
    eventually(() -> assertThat(lakes.server().output()).contains("Cannot read the queue"));
    Table table = lakes.onMoto("direct", "early/orders");
    recording.create(table.target());

    String queue = lakes.moto().createQueue("commits-made-later");
    lakes.moto().send(queue, created("direct", "early/orders", 0));

    awaitVersion(table, 0);
  }

  @Test
  void pollFindsAndFollowsANewTableBesideABrokenOne() throws Exception {
    Path broken = Files.createDirectories(folder.resolve("polled/sales/broken/_delta_log"));
    Files.writeString(broken.resolve("%020d.json".formatted(0)), "{not json");

    isFoundAndFollowed(lakes.onDisk("polled/sales/orders"));
    eventually(
        () -> assertThat(anyone.meter("deltaberg_tables", "polled", "refused")).isEqualTo(1));
  }

  @Test
  @Order(Integer.MAX_VALUE) // The other tests pass the time until the next full minute.
  void cronFindsAndPublishesATable() {
    awaitVersion(lakes.onDisk("scheduled/sales/orders"), 0);
  }

  @Test
  void minioNotificationsAreFollowed() throws Exception {
    isFoundAndFollowed(lakes.onMinio("lake/sales/a b+c é"));

    assertThat(anyone.meter("deltaberg_refresh_events_total", "hooked", "ignored")).isPositive();
  }

  @Test
  void maxStalenessPacesEvents() throws Exception {
    Table table = lakes.onMinio("lake/sales/paced");
    recording.create(table.target());
    awaitVersion(table, 0);

    recording.commit(table.target(), 1);
    sender.post("/events", created("hooked", "lake/sales/paced", 1));
    isFoundAndFollowed(lakes.onMinio("lake/sales/unpaced"));

    assertThat(table.publishedVersion()).isZero();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"direct, lake/sales/a b", "fanned, a b", "bridged, a b"})
  void queuedNotificationsAreFollowed(String bucket, String key) throws Exception {
    isFoundAndFollowed(lakes.onMoto(bucket, key));
  }

  @Test
  void garbageInTheQueueIsDeletedAndStopsNothing() throws Exception {
    List.of("not json", "[1, null]", "{\"Records\": 7}", created("other", "lake/t", 1))
        .forEach(message -> lakes.moto().send(lakes.moto().queueUrl(), message));

    isFoundAndFollowed(lakes.onMoto("direct", "lake/sales/after_garbage"));
    eventually(() -> assertThat(lakes.moto().messagesLeft()).isZero());
    assertThat(anyone.meter("deltaberg_refresh_events_total", "queued", "invalid")).isPositive();
  }

  @Test
  void repeatedLateAndFalseEventsChangeNothing() throws Exception {
    Table table = lakes.onMinio("lake/sales/steady");
    isFoundAndFollowed(table);
    String generation = table.reader().read("_deltaberg/metadata/version-hint.text");
    Table outside = lakes.onMinio("outside");
    recording.create(outside.target());

    for (String event :
        List.of(
            created("hooked", "lake/sales/steady", 3),
            created("hooked", "lake/sales/steady", 0),
            created("hooked", "lake/sales/steady", 999),
            created("hooked", "lake/sales/missing", 0),
            created("hooked", "lake/../outside", 0),
            created("hooked", "lake/%00/%0A", 0),
            created("", "", 0),
            "{\"Event\": \"s3:TestEvent\"}")) {
      assertThat(sender.post("/events", event).statusCode()).as(event).isEqualTo(204);
    }
    isFoundAndFollowed(lakes.onMinio("lake/sales/after_noise"));

    assertThat(table.reader().read("_deltaberg/metadata/version-hint.text")).isEqualTo(generation);
    assertThat(lakes.minio().send("GET", "hooked", "prefix=outside%2F_deltaberg", new byte[0]))
        .asString()
        .doesNotContain("<Key>");
  }

  @Test
  void theWebhookNeedsItsSecretAndJson() throws Exception {
    String event = created("hooked", "lake/t", 0);

    assertThat(anyone.post("/events", event).statusCode()).isEqualTo(401);
    assertThat(anyone.post("/events?secret=wrong", event).statusCode()).isEqualTo(401);
    assertThat(anyone.send("OPTIONS", "/events", "").statusCode()).isEqualTo(401);
    HttpResponse<String> garbage = sender.post("/events", "<xml/>");
    assertThat(garbage.statusCode()).isEqualTo(400);
    assertThat(garbage.body()).contains("must be valid JSON");
  }

  @Test
  void answersBothOfEventGridsHandshakes() throws Exception {
    String path = "/events?secret=" + WEBHOOK_SECRET;
    String validation =
        """
        [{"eventType": "Microsoft.EventGrid.SubscriptionValidationEvent",
          "data": {"validationCode": "512d38b6"}}]
        """;

    HttpResponse<String> echo = anyone.post(path, validation);
    assertThat(echo.statusCode()).isEqualTo(200);
    assertThat(echo.body()).isEqualTo("{\"validationResponse\":\"512d38b6\"}");

    HttpResponse<String> consent =
        anyone.send("OPTIONS", path, "", "WebHook-Request-Origin", "eventgrid.azure.net");
    assertThat(consent.statusCode()).isEqualTo(200);
    assertThat(consent.headers().firstValue("WebHook-Allowed-Origin"))
        .contains("eventgrid.azure.net");
  }
}
