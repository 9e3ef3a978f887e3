package io.deltaberg.conformance.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes the requests that Snowflake's documentation describes. It is not Snowflake. */
record Snowflake(String uri, String token) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Signs in as {@code TYPE = OAUTH} does, with scopes that the server has never heard of. */
  static Snowflake signIn(String uri) throws IOException, InterruptedException {
    String form =
        "grant_type=client_credentials&client_id=snowflake&client_secret=%s&scope=%s"
            .formatted(encode(Lake.SECRET), encode("catalog PRINCIPAL_ROLE:ALL"));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(uri + "/v1/oauth/tokens"))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form))
            .build();
    JsonNode reply = json(HTTP.send(request, HttpResponse.BodyHandlers.ofString()));
    assertThat(reply.get("token_type").asText()).isEqualToIgnoringCase("bearer");
    assertThat(reply.get("expires_in").asLong()).isPositive();
    return new Snowflake(uri, reply.get("access_token").asText());
  }

  HttpResponse<String> send(String method, String path) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(uri + "/v1/" + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .header("Authorization", "Bearer " + token)
            .header("X-Iceberg-Access-Delegation", "vended-credentials")
            .build();
    return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return json(send("GET", path));
  }

  /** The paths of the tables that a linked database finds. */
  List<String> discover() throws IOException, InterruptedException {
    String namespaces =
        get("config?warehouse=lake").at("/overrides/prefix").asText() + "/namespaces";
    List<String> paths = new ArrayList<>();
    for (JsonNode namespace : get(namespaces).get("namespaces")) {
      String tables = "%s/%s/tables".formatted(namespaces, encode(namespace.get(0).asText()));
      for (JsonNode table : get(tables).get("identifiers")) {
        paths.add(tables + "/" + encode(table.get("name").asText()));
      }
    }
    return paths;
  }

  /** Checks the files of loaded tables, with no credential but the replies'; gives their rows. */
  static List<Long> checkFiles(List<JsonNode> replies, Path folder)
      throws IOException, InterruptedException {
    ProcessBuilder check =
        new ProcessBuilder(
            Programs.tool("py/bin/python").toString(),
            Programs.ROOT + "/conformance-tests/clients/src/test/python/check_files.py");
    for (JsonNode reply : replies) {
      Path file = Files.createTempFile(folder, "reply", ".json");
      check.command().add(Files.writeString(file, reply.toString()).toString());
    }
    return Command.output(check).lines().map(Long::valueOf).toList();
  }

  static JsonNode json(HttpResponse<String> reply) throws IOException {
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return JSON.readTree(reply.body());
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
