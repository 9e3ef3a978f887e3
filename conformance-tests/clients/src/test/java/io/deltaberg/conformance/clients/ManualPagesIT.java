package io.deltaberg.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.DocPage;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the curl and PyIceberg pages as they are printed. */
class ManualPagesIT {
  @TempDir static Path folder;
  private static ServerProcess server;

  @BeforeAll
  static void start() throws Exception {
    Lake lake = Lake.onDisk(folder);
    lake.orders().commit("append=1", "append=4", "delete=2");
    server = lake.serve();
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void curl() throws Exception {
    List<String> lines = Scripts.shell(page("curl").snippets("sh")).lines().toList();

    assertThat(lines).hasSize(4);
    assertThat(lines.get(0)).contains("[\"sales\"]");
    assertThat(lines.subList(1, 3)).containsExactly("orders", "[\"2\",\"5\"]");
    assertThat(Path.of(URI.create(lines.get(3)))).content().contains("\"table-uuid\"");
  }

  @Test
  void pyIceberg() throws Exception {
    assertThat(Scripts.python(page("pyiceberg").snippets("python")).lines())
        .containsExactly("[3, 5, 6]", "6", "3", "3");
  }

  @Test
  void pyIcebergCommandLine() throws Exception {
    assertThat(Scripts.shell(page("pyiceberg").snippets("sh")))
        .containsSubsequence(
            "sales", "sales.orders", "decimal(9, 2)", "Current snapshot", "region=east");
  }

  private static DocPage page(String client) throws IOException {
    return DocPage.read("clients/" + client + ".md", server.uri());
  }
}
