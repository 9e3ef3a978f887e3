package io.deltaberg.conformance.http;

import static java.util.regex.Matcher.quoteReplacement;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.deltaberg.conformance.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The API's description, against which every reply in these tests is checked. */
final class OpenApi {
  static final Path FILE = Programs.ROOT.resolve("openapi/deltaberg.yaml");

  private static final JsonNode DOCUMENT = read();
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
  private static final Map<JsonNode, Schema> SCHEMAS = new HashMap<>();

  record Operation(String method, String path, JsonNode description) {
    boolean isPublic() {
      return description.has("security") && description.get("security").isEmpty();
    }

    String id() {
      return description.get("operationId").asText();
    }

    boolean isWrite() {
      return description.at("/tags/0").asText().equals("Write");
    }

    boolean namesWarehouse() {
      return path.contains("{prefix}") || path.contains("{warehouse}");
    }

    /** An empty warehouse leaves the prefix out. */
    String url(String warehouse, String namespace, String name) {
      return path.replaceAll(
              "/\\{(prefix|warehouse)}",
              quoteReplacement(warehouse.isEmpty() ? "" : "/" + warehouse))
          .replace("{namespace}", namespace)
          .replaceAll("\\{\\w+}", quoteReplacement(name));
    }

    private boolean matches(String requestMethod, String requestPath) {
      String pattern =
          path.replace("/{prefix}", "(/(?!namespaces/)[^/]+)?").replaceAll("\\{\\w+}", "[^/]+");
      return method.equals(requestMethod) && requestPath.matches(pattern);
    }

    @Override
    public String toString() {
      return method + " " + path;
    }
  }

  private OpenApi() {}

  static List<Operation> operations() {
    return DOCUMENT.get("paths").properties().stream()
        .flatMap(
            path ->
                path.getValue().properties().stream()
                    .filter(item -> !item.getKey().equals("parameters"))
                    .map(
                        item ->
                            new Operation(
                                item.getKey().toUpperCase(Locale.ROOT),
                                path.getKey(),
                                item.getValue())))
        .toList();
  }

  /** A request that fits no operation may get only an error. */
  static void check(String method, String path, int status, String contentType, String body) {
    String what = "the %d for %s %s: %s".formatted(status, method, path, body);
    assertThat(status).as(what).isNotEqualTo(500);
    assertThat(body).as(what).doesNotContain("\tat ");
    Optional<JsonNode> declared =
        operations().stream()
            .filter(operation -> operation.matches(method, path))
            .map(operation -> operation.description().get("responses").get(String.valueOf(status)))
            .filter(response -> response != null)
            .findFirst();
    if (declared.isEmpty()) {
      assertThat(status).as("undeclared " + what).isGreaterThanOrEqualTo(400);
    }
    JsonNode content =
        resolve(declared.orElse(DOCUMENT.at("/components/responses/Error"))).path("content");
    // Jetty cannot tell that a request was a HEAD if it could not parse its first line.
    if (content.isMissingNode() || (method.equals("HEAD") && (status != 400 || body.isEmpty()))) {
      assertThat(body).as(what).isEmpty();
      return;
    }
    String mediaType = contentType.split(";")[0];
    assertThat(content.fieldNames()).toIterable().as(what).contains(mediaType);
    if (mediaType.equals("application/json")) {
      assertThat(schema(content.get(mediaType).get("schema")).validate(body, InputFormat.JSON))
          .as(what)
          .isEmpty();
    }
  }

  private static JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? DOCUMENT.at(node.get("$ref").asText().substring(1)) : node;
  }

  private static synchronized Schema schema(JsonNode declared) {
    return SCHEMAS.computeIfAbsent(
        declared,
        key -> {
          ObjectNode standalone = key.deepCopy();
          return REGISTRY.getSchema(
              standalone.set("$defs", DOCUMENT.at("/components/schemas")).toString());
        });
  }

  private static JsonNode read() {
    try {
      return new YAMLMapper()
          .readTree(Files.readString(FILE).replace("#/components/schemas/", "#/$defs/"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
