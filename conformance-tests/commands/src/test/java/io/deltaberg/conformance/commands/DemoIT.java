package io.deltaberg.conformance.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  private static ServerProcess demo;
  private static Path lake;

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    demo = ServerProcess.start(List.of("demo", "--port", "0"), Map.of());
    lake = Path.of(printed("They are in (.+), which"));
  }

  @AfterAll
  static void stopsQuietlyAndDeletesItsLake() throws IOException {
    demo.close();

    assertThat(demo.output()).endsWith("Listening on " + demo.uri() + "\n");
    assertThat(lake).doesNotExist();
  }

  private static String printed(String pattern) throws IOException {
    return Pattern.compile(pattern)
        .matcher(demo.output())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private static ProcessBuilder snippet(String client) throws IOException {
    return new ProcessBuilder("sh", "-ec", printed("(?s)(# " + client + ".*?)\n\n"));
  }

  @Test
  void theCurlSnippetWorksAsPrinted() throws IOException, InterruptedException {
    Programs.onPath("curl");

    assertThat(Command.output(snippet("curl")))
        .contains("\"name\":\"customers\"", "\"metadata-location\"", "\"current-snapshot-id\":4");
  }

  @Test
  void thePyIcebergSnippetWorksAsPrinted() throws IOException, InterruptedException {
    ProcessBuilder python = snippet("PyIceberg");
    python.environment().put("PATH", Programs.tool("py/bin") + ":" + System.getenv("PATH"));

    assertThat(Command.output(python))
        .contains("europe", "1000 rows now", "500 rows at Delta version 2");
  }

  @Test
  void theOtherCommandsWorkOnItsLakeInThePosixLocale(@TempDir Path folder) throws IOException {
    String root = folder.resolve("mëta").toString();

    JsonNode verified = inPosixLocale("verify", lake.toString(), "--metadata-root", root, "--json");
    assertThat(verified.findValuesAsText("rows")).containsExactly("200", "1000", "3000");
    assertThat(Path.of(root)).isNotEmptyDirectory();

    inPosixLocale("purge", lake.toString(), "--metadata-root", root, "--json", "--yes");
    assertThat(Path.of(root)).isEmptyDirectory();
  }

  private static JsonNode inPosixLocale(String... arguments) throws IOException {
    ProcessBuilder command = ServerProcess.command(List.of(arguments));
    command.environment().put("LC_ALL", "POSIX");
    Run run = Run.of(command);
    assertThat(run.exit()).as(run.toString()).isZero();
    assertThat(run.err()).isEmpty();
    return new ObjectMapper().readTree(run.out());
  }
}
