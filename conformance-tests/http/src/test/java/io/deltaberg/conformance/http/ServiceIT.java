package io.deltaberg.conformance.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;

import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.conformance.http.OpenApi.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What the server says about itself, and how it serves TLS. */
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
