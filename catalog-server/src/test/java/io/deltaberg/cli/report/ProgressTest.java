package io.deltaberg.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.table.CheckProgress;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void writesToALogOnlyWhileFilesAreBeingChecked() {
    StringWriter log = new StringWriter();
    CheckProgress check = new CheckProgress();
    try (Progress progress =
        new Progress(
            new PrintWriter(log), "Syncing", 2, () -> check.describe().stream().toList())) {
      progress.show();
      assertThat(log.toString()).isEmpty();

      progress.advance();
      check.start(50_000);
      check.advance();
      progress.show();
    }

    assertThat(log.toString()).contains("Syncing: 1 of 2 tables; 1 of 50,000 data files checked");
  }
}
