package io.deltaberg.conformance.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.conformance.ServerProcess;
import io.restassured.RestAssured;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;

/** Requests to one server. URLs go out as written, and replies are checked against the OpenAPI. */
record Client(ServerProcess server) {
  record RawReply(int status, String head, String body) {}

  RequestSpecification request() {
    return RestAssured.given()
        .baseUri(server.uri())
        .urlEncodingEnabled(false)
        .filter(
            (request, expected, chain) -> {
              Response reply = chain.next(request, expected);
              OpenApi.check(
                  request.getMethod(),
                  URI.create(request.getURI()).getRawPath(),
                  reply.statusCode(),
                  requireNonNullElse(reply.contentType(), ""),
                  new String(reply.asByteArray(), UTF_8));
              return reply;
            });
  }

  RequestSpecification as(String token) {
    return request().header("Authorization", "Bearer " + token);
  }

  Response get(String url) {
    return request().get(url);
  }

  /** For what an HTTP library would mend or refuse to send. */
  RawReply raw(String method, String target, String... headers) throws IOException {
    try (Socket socket = connect()) {
      String lines = String.join("\r\n", headers);
      if (!lines.contains("Host:")) {
        lines = ("Host: localhost\r\n" + lines).strip();
      }
      socket
          .getOutputStream()
          .write(
              "%s %s HTTP/1.1\r\nConnection: close\r\n%s\r\n\r\n"
                  .formatted(method, target, lines)
                  .getBytes(UTF_8));
      String[] reply =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      int status = Integer.parseInt(reply[0].split(" ")[1]);
      String contentType = reply[0].replaceFirst("(?is).*\ncontent-type: ([^\r]*).*", "$1");
      OpenApi.check(method, target.split("\\?")[0], status, contentType, reply[1]);
      return new RawReply(status, reply[0], reply[1]);
    }
  }

  Socket connect() throws IOException {
    URI uri = URI.create(server.uri());
    Socket socket = new Socket(uri.getHost(), uri.getPort());
    socket.setSoTimeout(120_000);
    return socket;
  }
}
