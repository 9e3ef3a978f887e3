package io.deltaberg.conformance.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;

import io.deltaberg.conformance.SelfSigned;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.conformance.http.OpenApi.Operation;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What the server says about itself, and how it serves TLS. */
@ExtendWith(Servers.class)
class ServiceIT {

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
    SelfSigned tls = SelfSigned.in(folder);
    Client secure =
        Servers.start(
            folder,
            "{warehouses: {lake: {location: '%s'}}, tls: %s}".formatted(lake, tls.settings()));
    try (ServerProcess server = secure.server()) {
      assertThat(server.uri()).startsWith("https://");
      secure
          .request()
          .trustStore(tls.trustStore())
          .get("/v1/namespaces/sales/tables/orders")
          .then()
          .statusCode(200);
    }
  }
}
