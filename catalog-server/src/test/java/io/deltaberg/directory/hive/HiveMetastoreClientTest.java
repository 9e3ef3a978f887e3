package io.deltaberg.directory.hive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.CatalogSettings;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Peers that are no metastore. The conformance tests have a real one. */
class HiveMetastoreClientTest {
  private static HiveMetastoreClient client(ServerSocket peer, Duration timeout) {
    URI uri = URI.create("thrift://127.0.0.1:" + peer.getLocalPort());
    return new HiveMetastoreClient(
        new CatalogSettings(
            CatalogSettings.Type.HIVE,
            uri,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            timeout));
  }

  @Test
  void aPeerThatNeverAnswersIsAnOutage() throws IOException {
    try (ServerSocket peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        HiveMetastoreClient client = client(peer, Duration.ofSeconds(1))) {
      assertThatThrownBy(() -> client.table("sales", "orders"))
          .isInstanceOf(MetastoreUnavailableException.class)
          .hasMessageContaining("timed out");
    }
  }

  @Test
  void aPeerOfAnotherProtocolIsAnOutage() throws IOException {
    try (ServerSocket peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        HiveMetastoreClient client = client(peer, Duration.ofMinutes(5))) {
      CompletableFuture<?> call =
          CompletableFuture.supplyAsync(() -> client.table("sales", "orders"));
      try (Socket socket = peer.accept()) {
        socket.getOutputStream().write("HTTP/1.1 404 Not Found\r\n\r\n".getBytes(UTF_8));

        assertThatThrownBy(call::join).hasCauseInstanceOf(MetastoreUnavailableException.class);
      }
    }
  }
}
