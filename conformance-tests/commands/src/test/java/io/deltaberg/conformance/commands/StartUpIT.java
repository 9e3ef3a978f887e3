package io.deltaberg.conformance.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartUpIT {
  @TempDir Path lake;

  private static void assertOneLine(Run run, String... words) {
    assertThat(run.exit()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err().lines()).singleElement().asString().contains(words);
  }

  @Test
  void aMissingFolder() {
    assertOneLine(Run.deltaberg("serve", lake.resolve("absent")), "no such folder", "absent");
  }

  @Test
  void aBusyPort() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      int port = taken.getLocalPort();

      assertOneLine(Run.deltaberg("serve", lake, "--port", port), ":" + port, "--port");
    }
  }

  @Test
  void aMetadataRootThatCannotBeMade() throws IOException {
    Path root = Files.createFile(lake.resolve("file")).resolve("meta");

    assertOneLine(Run.deltaberg("serve", lake, "--metadata-root", root), "cannot create", "meta");
  }

  @Test
  void aBadSetting() throws IOException {
    Path file = Files.writeString(lake.resolve("s.yaml"), "\uFEFFport: 0\r\nwarehouse: {}\r\n");

    assertOneLine(Run.deltaberg("serve", "--config", file), "s.yaml, line 2", "'warehouses'");
  }

  @Test
  void aBadFlag() {
    assertOneLine(Run.deltaberg("serve", lake, "--port", "many"), "--port", "--help");
  }

  @Test
  void anOpenAddressWithNoAuthentication() {
    assertOneLine(Run.deltaberg("serve", lake, "--port", 0, "--host", "0.0.0.0"), "auth");
  }
}
