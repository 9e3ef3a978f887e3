package io.deltaberg.conformance.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.containsString;

import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.conformance.http.OpenApi.Operation;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What the server says about itself, and how it starts and stops. */
@ExtendWith(Servers.class)
class ServiceIT {
  private static final String PASSWORD = "changeit";

  private final Client client;
  private final Path lake;

  ServiceIT(Servers.Open server) {
    client = server.client;
    lake = server.lake.root();
  }

  @Test
  void servesItsOwnDescription() {
    assertThat(OpenApi.FILE).hasBinaryContent(client.get("/openapi.yaml").asByteArray());
  }

  @Test
  void advertisesExactlyTheDescribedIcebergOperations() {
    assertThat(client.get("/v1/config").<List<String>>path("endpoints"))
        .containsExactlyInAnyOrderElementsOf(
            OpenApi.operations().stream()
                .filter(operation -> operation.path().contains("{prefix}"))
                .map(Operation::toString)
                .toList());
  }

  @Test
  void everyReadAnswersAsDescribed() {
    OpenApi.operations().stream()
        .filter(operation -> operation.method().equals("GET"))
        .filter(operation -> !operation.path().matches(".*\\{(view|file)}"))
        .forEach(read -> client.get(read.url("lake", "sales", "orders")).then().statusCode(200));
  }

  @Test
  void countsRequestsByRouteRatherThanByName() {
    client.get("/v1/namespaces/sales").then().statusCode(200);

    client
        .get("/metrics")
        .then()
        .body(
            containsString(
                "deltaberg_http_requests_seconds_count{method=\"GET\","
                    + "route=\"/v1/{prefix}/namespaces/{namespace}\",status=\"200\"}"));
  }

  @Test
  void willNotStartOnABusyPort() throws Exception {
    String port = String.valueOf(URI.create(client.server().uri()).getPort());

    assertThat(failureToServe("--port", port)).contains("127.0.0.1:" + port, "in use");
  }

  @Test
  void willNotStartOffLoopbackWithoutAuth() throws Exception {
    assertThat(failureToServe("--port", "0", "--host", "0.0.0.0")).contains("0.0.0.0", "auth");
  }

  @Test
  void servesTlsFromPemFiles(@TempDir Path folder) throws Exception {
    KeyStore keys = selfSigned(folder);
    writePem(folder.resolve("tls.crt"), "CERTIFICATE", keys.getCertificate("server").getEncoded());
    writePem(
        folder.resolve("tls.key"),
        "PRIVATE KEY",
        keys.getKey("server", PASSWORD.toCharArray()).getEncoded());
    Client secure =
        Servers.start(
            folder,
            """
            warehouses: {lake: {location: '%s'}}
            tls: {certificate: '%2$s/tls.crt', key: '%2$s/tls.key'}
            """
                .formatted(lake, folder));

    try (ServerProcess server = secure.server()) {
      assertThat(server.uri()).startsWith("https://");
      secure
          .request()
          .trustStore(keys)
          .get("/v1/namespaces/sales/tables/orders")
          .then()
          .statusCode(200);
    }
  }

  @Test
  void finishesARequestInProgressAfterSigterm(@TempDir Path folder) throws Exception {
    Client stopping = Servers.start(folder, "warehouses: {lake: {location: '%s'}}".formatted(lake));
    try (ServerProcess server = stopping.server();
        Socket socket = stopping.connect()) {
      BufferedReader reply =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      String head =
          "POST /v1/oauth/tokens HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1\r\nExpect: 100-continue\r\n\r\n";
      socket.getOutputStream().write(head.getBytes(UTF_8));
      assertThat(reply.readLine()).isEqualTo("HTTP/1.1 100 Continue");

      CompletableFuture<Void> stopped = CompletableFuture.runAsync(server::close);
      await().atMost(Duration.ofMinutes(1)).until(() -> refusesConnections(stopping));
      socket.getOutputStream().write('x');

      assertThat(reply.lines()).anyMatch(line -> line.contains("needs no token"));
      stopped.join();
    }
  }

  private static boolean refusesConnections(Client client) {
    try (Socket socket = client.connect()) {
      return !socket.isConnected();
    } catch (IOException e) {
      return true;
    }
  }

  private String failureToServe(String... options) throws Exception {
    ProcessBuilder command = ServerProcess.command(List.of("serve", lake.toString()));
    command.command().addAll(List.of(options));
    command.environment().putAll(Servers.QUICK_START);
    Process process = command.redirectErrorStream(true).start();
    try {
      await().atMost(Duration.ofMinutes(2)).until(() -> !process.isAlive());
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.exitValue()).isNotZero();
      assertThat(output).hasLineCount(1);
      return output;
    } finally {
      process.destroyForcibly();
    }
  }

  private static KeyStore selfSigned(Path folder) throws Exception {
    Path store = folder.resolve("keys.p12");
    ProcessBuilder keytool =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/keytool",
            "-keystore",
            store.toString(),
            "-storepass",
            PASSWORD);
    keytool
        .command()
        .addAll(
            List.of(
                "-genkeypair -alias server -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1"
                    .split(" ")));
    assertThat(keytool.start().waitFor()).isZero();
    return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
  }

  private static void writePem(Path file, String label, byte[] der) throws IOException {
    Files.writeString(
        file,
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
  }
}
