package io.deltaberg.conformance.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.http.Client.RawReply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@link Client} itself checks that each error here has an Iceberg body and is not a 500. */
@ExtendWith(Servers.class)
class BadInputIT {
  private final Client client;
  private final Path lake;

  BadInputIT(Servers.Open server) {
    client = server.client;
    lake = server.lake.root();
  }

  @AfterEach
  void logsNoStackTrace() throws IOException {
    assertThat(client.server().output()).doesNotContain("\tat ");
  }

  static Stream<String> strangeNames() {
    return Stream.of(
        "..",
        ".",
        "%2E%2E",
        "..%2Foutside",
        "..%1Foutside",
        "..%5Coutside",
        "%252E%252E",
        "..;x",
        "sales%2Forders",
        "*",
        "$",
        "%24%7B*%7D",
        "'",
        "%22",
        "%00",
        "%0D%0AX:y",
        "%",
        "%zz",
        "%C3",
        "%FF",
        "%u0041",
        "%ED%A0%80",
        "%1F",
        "sales%1F",
        "_delta_log",
        "{}",
        "%25s%25n",
        "x".repeat(300),
        "x".repeat(2000),
        "x%1F".repeat(100) + "x");
  }

  @ParameterizedTest
  @MethodSource("strangeNames")
  void aStrangeNameIsMalformedOrMissingOnEveryRoute(String name) throws IOException {
    for (OpenApi.Operation operation : OpenApi.operations()) {
      List<String> urls =
          Stream.of(
                  operation.url(name, "sales", "orders"),
                  operation.url("lake", name, "t"),
                  operation.url("lake", "sales", name))
              .filter(url -> !url.equals(operation.url("lake", "sales", "orders")))
              .filter(url -> !url.equals(operation.url("lake", "sales", "t")))
              .toList();
      for (String url : urls) {
        assertThat(client.raw(operation.method(), url).status())
            .as("%s %s", operation.method(), url)
            .isIn(400, 403, 404);
      }
    }
    assertThat(client.raw("GET", "/v1/namespaces?parent=" + name).status()).isIn(400, 404);
    assertThat(client.raw("GET", "/v1/config?warehouse=" + name).status()).isIn(400, 404);
    assertThat(lake.resolveSibling("outside/t/_deltaberg")).doesNotExist();
  }

  @Test
  void aSymbolicLinkDoesNotLeadOutOfTheWarehouse() throws IOException {
    Path link = Files.createSymbolicLink(lake.resolve("link"), lake.resolveSibling("outside"));
    try {
      client.get("/v1/namespaces/link/tables/t").then().statusCode(404);
      client.get("/v1/namespaces/link/tables").then().statusCode(404);
    } finally {
      Files.delete(link);
    }
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          GET,   /v1/namespaces?pageToken=&pageSize=0,             400, pageSize
          GET,   /v1/namespaces?pageSize=ten,                      400, pageSize
          GET,   /v1/namespaces?pageToken=!,                       400, pageToken
          GET,   /v1/namespaces?parent=%zz,                        400, percent-encoded
          GET,   /v1/namespaces/sales/tables/orders?snapshots=few, 400, snapshots
          GET,   /v1//namespaces,                                  400, malformed
          GET,   /v2/config,                                       404, no route
          PUT,   /v1/config,                                       405, no route
          BREW,  /v1/config,                                       405, no route
          AFTER, /v1/config,                                       405, no route
          POST,  /v1/oauth/tokens,                                 400, needs no token
          """)
  void saysWhatIsWrong(String method, String target, int status, String words) throws IOException {
    RawReply reply = client.raw(method, target);

    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.body()).contains(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Content-Length: many                        | 400
          Not a header                                | 400
          Host: a b                                   | 400
          Content-Type: application/json; charset=?   | 200
          Accept-Encoding: gzip;q=x, ", ;             | 200
          If-None-Match: ", W/                        | 200
          X-Iceberg-Access-Delegation: ;=", ,         | 200
          Cookie: ;;="                                | 200
          Sec-WebSocket-Key: x                        | 200
          Host: localhost:8181                        | 200
          Host: [::1]                                 | 200
          Origin: http://127.0.0.1:8181               | 200
          Host: rebound.example                       | 403
          Host: localhost.example                     | 403
          Host: 127.0.0.1.example                     | 403
          Origin: https://site.example                | 403
          Origin: null                                | 403
          """)
  void judgesHeaders(String header, int status) throws IOException {
    assertThat(client.raw("GET", "/v1/namespaces/sales/tables/orders", header).status())
        .isEqualTo(status);
  }

  @Test
  void refusesRequestsPastTheLimits() throws IOException {
    String tooLong = "x".repeat(66_000);

    assertThat(client.raw("GET", "/v1/config", "X-Filler: " + "x".repeat(60_000)).status())
        .isEqualTo(200);
    assertThat(client.raw("GET", "/v1/config", "X-Filler: " + tooLong).status()).isEqualTo(431);
    assertThat(client.raw("GET", "/v1/config?" + tooLong).status()).isEqualTo(414);
    // The body is never sent, so the refusal cannot have waited for it.
    assertThat(client.raw("POST", "/v1/oauth/tokens", "Content-Length: 9999999999").status())
        .isEqualTo(413);
  }

  @Test
  void repeatsOnlyAPlainRequestId() throws IOException {
    assertThat(client.raw("GET", "/v1/config", "X-Request-Id: job-7").head())
        .contains("X-Request-Id: job-7");
    assertThat(client.raw("GET", "/v1/config", "X-Request-Id: <b>").head())
        .containsPattern("X-Request-Id: [0-9a-f]{16}");
  }
}
