package io.deltaberg.conformance.clouds;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The corpus in MinIO, read by PyIceberg with vended credentials alone. */
final class MinioCorpusIT {
  @Test
  void nothingIsWrongAndOnlyTheAwsSdkIsLoaded(@TempDir Path folder) throws Exception {
    Path tables = Files.createDirectories(folder.resolve("copy/corpus"));
    String archive = Programs.shared("corpus/tables.tar.gz").toString();
    Command.output(new ProcessBuilder("tar", "-xzf", archive, "-C", tables.toString()));
    Path classes = folder.resolve("classes.log");

    try (Minio minio = Minio.start(folder.resolve("minio"))) {
      minio.createBucket("lake");
      minio.upload(tables, "lake", "corpus");
      Path config =
          Files.writeString(
              folder.resolve("settings.yaml"),
              """
              warehouses:
                lake:
                  location: s3://lake
                  storage: {endpoint: "%s", path-style: true}
                  vending: {}
                  # PyIceberg gets only this table's filters wrong, and the checker tries none.
                  tables: {corpus.made_widening_plain: {accept-misreads: [pyiceberg]}}
              """
                  .formatted(minio.endpoint()));
      // The server's identity comes from the SDK's default chain.
      Map<String, String> environment = new HashMap<>(minio.environment());
      environment.put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=" + classes);
      try (ServerProcess server =
          ServerProcess.start(
              List.of("serve", "--port", "0", "--config", config.toString()), environment)) {
        ProcessBuilder checker =
            new ProcessBuilder(
                Programs.tool("py/bin/python").toString(),
                "src/test/python/check_corpus.py",
                Programs.shared("tools/check_pyiceberg.py").toString(),
                "s3://lake/corpus",
                tables.toString(),
                "--corpus=" + Programs.shared("corpus"),
                server.uri());
        checker.environment().keySet().removeIf(name -> name.startsWith("AWS_"));

        String report = Command.output(checker);
        System.out.print(report);
        assertThat(report).contains(" right").doesNotContain("wrong", "failed");
      }
    }
    assertThat(Files.readAllLines(classes))
        .anyMatch(line -> line.contains(" software.amazon.awssdk."))
        .noneMatch(line -> line.matches(".* (com\\.azure|com\\.google\\.(api|auth))\\..*"));
  }
}
