package io.deltaberg.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.DocPage;
import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrinoPageIT {
  @Test
  void runsThePageAsItIsPrinted(@TempDir Path folder) throws Exception {
    Lake lake = Lake.onDisk(folder);
    lake.orders().commit("append=1", "append=4", "delete=2");
    try (ServerProcess server = lake.serve()) {
      DocPage page = DocPage.read("clients/trino.md", server.uri());
      try (Trino trino = Trino.start(folder, page.snippets("properties").get(0))) {
        trino.awaitReady();
        List<String> rows = new ArrayList<>();
        for (String statement : String.join("", page.snippets("sql")).strip().split(";")) {
          rows.addAll(trino.query(statement));
        }

        assertThat(String.join(" ", rows))
            .isEqualTo(
                """
                ["orders"] ["east",2,"3.00"] ["west",3,"2.50"] [6] [3] [3] [3] [5] [6]\
                """);
      }
    }
  }
}
