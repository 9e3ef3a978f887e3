package io.deltaberg.server;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A server in this process, and a client that signs in as whoever it is told. */
final class RunningServer implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Server server;

  record Answer(int status, JsonNode body, HttpResponse<String> response) {
    String text(String pointer) {
      return body.at(pointer).asText();
    }
  }

  /** Each user's token is {@link #token}. {@code ${HOME}} is the folder. */
  RunningServer(Path home, String yaml) throws IOException {
    Path file = Files.writeString(home.resolve("settings.yaml"), "port: 0\n" + yaml);
    server = Server.start(SettingsFile.read(file, Map.of("HOME", home.toString()), Overrides.NONE));
    // The check of the settings' names would otherwise race the test for its catalog's replies.
    Scheduler scheduler = server.generations().current().catalog().scheduler();
    await().atMost(Duration.ofMinutes(5)).until(() -> scheduler.reservedBytes() == 0);
  }

  /** The {@code auth} key for these users and their grants, such as {@code read: lake}. */
  static String auth(Map<String, String> grants) {
    return "auth: {clients: {%s}, grants: [%s]}\n"
        .formatted(
            grants.keySet().stream()
                .map(user -> "%s: {tokens: %s}".formatted(user, token(user)))
                .collect(joining(", ")),
            grants.entrySet().stream()
                .map(grant -> "{to: %s, %s}".formatted(grant.getKey(), grant.getValue()))
                .collect(joining(", ")));
  }

  private static String token(String user) {
    return user + "-0123456789-0123456789-0123456789";
  }

  Answer get(String user, String path) {
    return send(user, request(path));
  }

  Answer post(String user, String path, String json) {
    return send(
        user,
        request(path)
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString(json.replace('\'', '"'))));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
        server.uri().resolve(path.startsWith("/") ? path : "/v1/lake/namespaces/" + path));
  }

  private Answer send(String user, HttpRequest.Builder request) {
    HttpResponse<String> response =
        http.sendAsync(
                request.header("Authorization", "Bearer " + token(user)).build(),
                BodyHandlers.ofString())
            .join();
    try {
      return new Answer(
          response.statusCode(), new ObjectMapper().readTree(response.body()), response);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
