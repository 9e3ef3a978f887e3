package io.deltaberg.conformance.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.ServerProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class ServeIT {
  @TempDir Path lake;

  @Test
  void logsOneJsonLineForARefusalHoweverOftenItIsPolled() throws Exception {
    Path log = Files.createDirectories(lake.resolve("sales/broken/_delta_log"));
    Files.writeString(log.resolve("00000000000000000000.json"), "{}\n");
    try (ServerProcess server = ServerProcess.serve(lake.toString(), "--log-format", "json")) {
      HttpRequest load =
          HttpRequest.newBuilder(URI.create(server.uri() + "/v1/namespaces/sales/tables/broken"))
              .build();
      HttpClient client = HttpClient.newHttpClient();
      for (int i = 0; i < 3; i++) {
        assertThat(client.send(load, HttpResponse.BodyHandlers.discarding()).statusCode())
            .isEqualTo(400);
      }

      assertThat(server.output().lines()).hasSize(2);
      JsonNode line = new ObjectMapper().readTree(server.output().lines().toList().get(1));
      assertThat(line.get("level").asText()).isEqualTo("WARN");
      assertThat(line.get("message").asText()).contains("sales.broken");
      assertThat(line.path("requestId").asText()).isNotEmpty();
    }
  }

  @Test
  void sigtermLetsARequestInProgressFinish() throws Exception {
    byte[] body = "{\"namespace\":[\"late\"]}".getBytes(UTF_8);
    try (ServerProcess server = ServerProcess.serve(lake.toString(), "--writable");
        Socket socket = connect(server)) {
      BufferedReader reply =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      String head =
          "POST /v1/namespaces HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
              + "Expect: 100-continue\r\nContent-Length: %d\r\n\r\n".formatted(body.length);
      socket.getOutputStream().write(head.getBytes(UTF_8));
      assertThat(reply.readLine()).contains("100");
      assertThat(reply.readLine()).isEmpty();

      CompletableFuture<Void> stopped = CompletableFuture.runAsync(server::close);
      while (accepts(server)) {
        Thread.sleep(10);
      }
      socket.getOutputStream().write(body);

      assertThat(reply.readLine()).isEqualTo("HTTP/1.1 200 OK");
      stopped.join();
    }
  }

  private static Socket connect(ServerProcess server) throws IOException {
    URI uri = URI.create(server.uri());
    return new Socket(uri.getHost(), uri.getPort());
  }

  private static boolean accepts(ServerProcess server) throws IOException {
    try (Socket socket = connect(server)) {
      return socket.isConnected();
    } catch (SocketException refusedOrReset) {
      return false;
    }
  }
}
