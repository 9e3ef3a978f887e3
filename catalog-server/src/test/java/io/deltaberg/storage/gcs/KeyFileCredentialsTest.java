package io.deltaberg.storage.gcs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileCredentialsTest {
  private HttpServer tokens;

  /** Each key names a path of its own, which comes back as its token. */
  @BeforeEach
  void serveTokens() throws IOException {
    tokens = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    tokens.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String reply = "{\"access_token\": \"%s\", \"expires_in\": 3600}";
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(reply.formatted(exchange.getRequestURI()).getBytes(UTF_8));
          }
        });
    tokens.start();
  }

  @AfterEach
  void stop() {
    tokens.stop(0);
  }

  private String key(String name) throws GeneralSecurityException {
    KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
    rsa.initialize(1024);
    return """
        {"type": "service_account", "client_id": "1", "client_email": "catalog@example.com",
         "private_key_id": "%1$s", "token_uri": "http://127.0.0.1:%2$d/%1$s",
         "private_key": "-----BEGIN PRIVATE KEY-----\\n%3$s\\n-----END PRIVATE KEY-----\\n"}
        """
        .formatted(
            name,
            tokens.getAddress().getPort(),
            Base64.getEncoder().encodeToString(rsa.generateKeyPair().getPrivate().getEncoded()));
  }

  @Test
  void theNextTokenComesFromARotatedKeyAndASpoiledFileChangesNothing(@TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("key.json"), key("first"));
    KeyFileCredentials credentials = KeyFileCredentials.open(file.toString());
    assertThat(credentials.refreshAccessToken().getTokenValue()).isEqualTo("/first");

    Files.writeString(file, key("second"));
    assertThat(credentials.refreshAccessToken().getTokenValue()).isEqualTo("/second");

    Files.writeString(file, "{");
    assertThat(credentials.refreshAccessToken().getTokenValue()).isEqualTo("/second");
  }
}
