package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A caller of the catalog with a bearer token, who always asks for vended credentials. */
record Client(ServerProcess server, String token) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The path of a table in the namespace {@code sales}. */
  static String table(String warehouse, String name) {
    return "/v1/%s/namespaces/sales/tables/%s"
        .formatted(warehouse, URLEncoder.encode(name, UTF_8).replace("+", "%20"));
  }

  HttpResponse<String> get(String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(server.uri() + "/").resolve(path))
            .header("Authorization", "Bearer " + token)
            .header("X-Iceberg-Access-Delegation", "vended-credentials")
            .build();
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }

  /** The body of a reply that must be a success. */
  JsonNode json(String path) {
    HttpResponse<String> reply = get(path);
    assertThat(reply.statusCode()).as("%s: %.1000s", path, reply.body()).isEqualTo(200);
    return parse(reply.body());
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
