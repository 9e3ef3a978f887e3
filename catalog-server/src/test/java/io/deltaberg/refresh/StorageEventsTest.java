package io.deltaberg.refresh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StorageEventsTest {
  private static final String COMMIT = "/_delta_log/00000000000000000007.json";

  private static String s3(String eventName, String key) {
    return """
        {"Records": [{"eventName": "%s", "s3": {"bucket": {"name": "b"}, "object": {"key": "%s"}}}]}
        """
        .formatted(eventName, key);
  }

  private static List<String> commits(String message) {
    return StorageEvents.parse(message).commits();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ObjectCreated:Put",
        "ObjectCreated:Copy",
        "s3:ObjectCreated:CompleteMultipartUpload"
      })
  void decodesTheKeysOfS3AndMinio(String eventName) {
    assertThat(commits(s3(eventName, "lake%2Fa+b%2Bc" + COMMIT)))
        .containsExactly("s3://b/lake/a b+c" + COMMIT);
  }

  @Test
  void unwrapsSns() {
    String message = new TextNode(s3("ObjectCreated:Put", "t" + COMMIT)).toString();

    assertThat(commits("{\"Type\": \"Notification\", \"Message\": " + message + "}"))
        .containsExactly("s3://b/t" + COMMIT);
  }

  @Test
  void offersBothReadingsOfAnEventBridgeKey() {
    String event =
        """
        {"source": "aws.s3", "detail-type": "Object Created",
         "detail": {"bucket": {"name": "b"}, "object": {"key": "%s"}}}
        """;

    assertThat(commits(event.formatted("a+b" + COMMIT)))
        .containsExactly("s3://b/a+b" + COMMIT, "s3://b/a b" + COMMIT);
    assertThat(commits(event.formatted("100%" + COMMIT))).containsExactly("s3://b/100%" + COMMIT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "eventType": "Microsoft.Storage.BlobCreated"                  | url            | blob
          "eventType": "Microsoft.Storage.BlobRenamed"                  | destinationUrl | dfs
          "specversion": "1.0", "type": "Microsoft.Storage.BlobCreated" | url            | dfs
          """)
  void readsEventGrid(String type, String urlField, String service) {
    String event =
        """
        {%s, "subject": "/blobServices/default/containers/c/blobs/a b%s",
         "data": {"%s": "https://acct.%s.core.windows.net/c/a%%20b%s"}}
        """
            .formatted(type, COMMIT, urlField, service, COMMIT);

    assertThat(commits(event)).containsExactly("abfss://c@acct.dfs.core.windows.net/a b" + COMMIT);
    assertThat(commits("[" + event + "," + event + "]")).isEqualTo(commits(event));
  }

  @Test
  void findsEventGridsValidationCode() {
    String event =
        """
        [{"eventType": "Microsoft.EventGrid.SubscriptionValidationEvent",
          "data": {"validationCode": "512d38b6"}}]
        """;

    assertThat(StorageEvents.parse(event).validationCode()).contains("512d38b6");
  }

  @ParameterizedTest
  @CsvSource({
    "s3:ObjectAccessed:Get, t/_delta_log/00000000000000000007.json",
    "ObjectRemoved:Delete,  t/_delta_log/00000000000000000007.json",
    "ObjectCreated:Put,     t/_delta_log/00000000000000000007.crc",
    "ObjectCreated:Put,     t/_delta_log/.00000000000000000007.json.tmp",
    "ObjectCreated:Put,     t/_deltaberg/metadata/v7.metadata.json",
    "ObjectCreated:Put,     t/part-0.parquet",
    "ObjectCreated:Put,     t%zz/_delta_log/00000000000000000007.json"
  })
  void leavesOutAllButNewCommits(String eventName, String key) {
    assertThat(commits(s3(eventName, key))).isEmpty();
  }

  @Test
  void acceptsTheTestEvent() {
    assertThat(commits("{\"Service\": \"Amazon S3\", \"Event\": \"s3:TestEvent\"}")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "7", "{", "<xml/>", "{\"Type\": \"Notification\"}"})
  void refusesWhatIsNoJsonDocument(String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StorageEvents.parse(message))
        .withMessageStartingWith("A storage event must be");
  }

  @Test
  void refusesBottomlessNesting() {
    assertThatIllegalArgumentException().isThrownBy(() -> StorageEvents.parse("[".repeat(100_000)));
  }

  @Property(seed = "1", tries = 200)
  void anyKeySurvivesItsEncoding(@ForAll String table) {
    assertThat(commits(s3("ObjectCreated:Put", URLEncoder.encode(table + COMMIT, UTF_8))))
        .containsExactly("s3://b/" + table + COMMIT);
  }

  @Property(seed = "1", tries = 300)
  void familiarKeysInAnyShapeYieldNothing(@ForAll("misshapen") Object event) {
    JsonNode message = new ObjectMapper().valueToTree(List.of(event));

    assertThat(commits(message.toString())).isEmpty();
  }

  @Provide
  Arbitrary<Object> misshapen() {
    Arbitrary<String> keys =
        Arbitraries.of(
            "Records", "eventName", "s3", "detail-type", "detail", "eventType", "subject", "data");
    Arbitrary<Object> leaves =
        Arbitraries.of(
            1,
            "%",
            "Object Created",
            "ObjectCreated:Put",
            "Microsoft.Storage.BlobCreated",
            Map.of());
    return Arbitraries.recursive(
        () -> leaves,
        inner ->
            Arbitraries.oneOf(
                leaves,
                inner.list().ofMaxSize(2).asGeneric(),
                Arbitraries.maps(keys, inner).ofMaxSize(4).asGeneric()),
        4);
  }
}
