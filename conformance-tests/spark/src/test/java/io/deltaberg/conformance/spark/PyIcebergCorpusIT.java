package io.deltaberg.conformance.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.deltaberg.conformance.Programs;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Reads the corpus with PyIceberg, and checks each manifest entry against its data file. */
@Execution(CONCURRENT)
class PyIcebergCorpusIT {
  /**
   * PyIceberg is refused these tables because it gets filters wrong, as {@link ReaderMatrixIT}
   * shows. The checker makes only full scans, which are right, and so allows no refusal.
   */
  private static final String WIDENED_FLOAT =
      """
      tables:
        db.made_widening_plain: {accept-misreads: [pyiceberg]}
        db.golden_type_widening: {accept-misreads: [pyiceberg]}
      """;

  @Test
  void nothingIsWrongByDefault() throws Exception {
    check("");
  }

  @Test
  void onlyBrokenTablesAreRefusedWithRemedies() throws Exception {
    check(Corpus.REMEDIES, "--no-refusals");
  }

  private static void check(String settings, String... options) throws Exception {
    ProcessBuilder checker =
        new ProcessBuilder(
            Programs.tool("py/bin/python").toString(),
            Programs.shared("tools/check_pyiceberg.py").toString(),
            "--namespace=" + Lake.NAMESPACE,
            "--strict",
            "--only=" + Corpus.ONLY);
    checker.command().addAll(List.of(options));
    Lake lake = Corpus.unpack("pyiceberg");
    try (Server server = lake.serve(WIDENED_FLOAT + settings)) {
      checker.command().add(server.process().uri());
      Process process = checker.redirectErrorStream(true).start();
      String report = new String(process.getInputStream().readAllBytes(), UTF_8);

      assertThat(process.waitFor()).as("%s%n%s", lake.root(), report).isZero();
    }
  }
}
