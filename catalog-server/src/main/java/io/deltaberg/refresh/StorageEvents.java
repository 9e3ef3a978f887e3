package io.deltaberg.refresh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one notification from a store says about Delta commits. It understands S3 and MinIO records,
 * bare or inside an SNS envelope, EventBridge events, and both of Event Grid's schemas.
 *
 * @param commits the locations of the commit files that were created; untrusted
 * @param validationCode what Event Grid wants echoed before it delivers to a webhook
 */
public record StorageEvents(List<String> commits, Optional<String> validationCode) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A catalog-managed table's commit is staged first, and may be published much later. */
  private static final Pattern COMMIT =
      Pattern.compile("/_delta_log/(\\d{20}|_staged_commits/\\d{20}\\.[\\w-]+)\\.json\\z");

  private static final Pattern BLOB_SUBJECT =
      Pattern.compile("/blobServices/default/containers/([^/]+)/blobs/(.+)", Pattern.DOTALL);
  private static final Pattern BLOB_HOST =
      Pattern.compile("https?://([^./]+)\\.(?:blob|dfs)\\.([^/]+)/");

  /**
   * Events of any other kind, and about any other file, are left out. That includes reads, which
   * our own refresh causes, and which would otherwise set off the next refresh.
   *
   * @throws IllegalArgumentException if the message is not a JSON object or array
   */
  public static StorageEvents parse(String message) {
    JsonNode root = readTree(message);
    if (root.path("Type").asText().equals("Notification")) {
      root = readTree(root.path("Message").asText());
    }
    List<JsonNode> events = root.isArray() ? root.valueStream().toList() : List.of(root);
    return new StorageEvents(
        events.stream()
            .flatMap(StorageEvents::createdFiles)
            .filter(file -> COMMIT.matcher(file).find())
            .distinct()
            .toList(),
        events.stream()
            .filter(event -> gridType(event).endsWith(".SubscriptionValidationEvent"))
            .map(event -> event.at("/data/validationCode").asText())
            .findFirst());
  }

  private static JsonNode readTree(String text) {
    try {
      JsonNode root = JSON.readTree(text);
      if (root.isContainerNode()) {
        return root;
      }
      throw new IllegalArgumentException("A storage event must be a JSON object or array");
    } catch (IOException e) {
      throw new IllegalArgumentException("A storage event must be valid JSON", e);
    }
  }

  private static Stream<String> createdFiles(JsonNode event) {
    if (event.has("Records")) {
      return event
          .path("Records")
          .valueStream()
          .filter(record -> record.path("eventName").asText().contains("ObjectCreated:"))
          .flatMap(record -> formDecoded(s3Location(record.path("s3"))));
    }
    if (event.path("detail-type").asText().equals("Object Created")) {
      // AWS does not say whether EventBridge encodes keys, and a hint too many does no harm.
      String location = s3Location(event.path("detail"));
      return Stream.concat(Stream.of(location), formDecoded(location));
    }
    return switch (gridType(event)) {
      case "Microsoft.Storage.BlobCreated" -> blobLocation(event, "/data/url");
      // On ADLS Gen2, Delta commits by renaming a temporary file.
      case "Microsoft.Storage.BlobRenamed" -> blobLocation(event, "/data/destinationUrl");
      default -> Stream.empty();
    };
  }

  private static String s3Location(JsonNode s3) {
    return "s3://" + s3.at("/bucket/name").asText() + "/" + s3.at("/object/key").asText();
  }

  private static Stream<String> formDecoded(String text) {
    try {
      return Stream.of(URLDecoder.decode(text, UTF_8));
    } catch (IllegalArgumentException notEncoded) {
      return Stream.empty();
    }
  }

  private static String gridType(JsonNode event) {
    return event.path(event.has("specversion") ? "type" : "eventType").asText();
  }

  /** The subject holds the path as plain text; only the URL names the account. */
  private static Stream<String> blobLocation(JsonNode event, String urlField) {
    Matcher subject = BLOB_SUBJECT.matcher(event.path("subject").asText());
    Matcher host = BLOB_HOST.matcher(event.at(urlField).asText());
    if (!subject.matches() || !host.lookingAt()) {
      return Stream.empty();
    }
    return Stream.of(
        "abfss://%s@%s.dfs.%s/%s"
            .formatted(subject.group(1), host.group(1), host.group(2), subject.group(2)));
  }
}
