package io.deltaberg.conformance.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the page's sources to what Spotless and Error Prone demand of the Java ones. */
class WebSourcesIT {
  private static String run(String program, String... arguments) throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(Programs.tool("web-lint/node_modules/.bin/" + program).toString());
    command.command().addAll(List.of(arguments));
    command.redirectErrorStream(true);
    return Command.output(command.directory(Programs.ROOT.resolve("catalog-server").toFile()));
  }

  @Test
  void areFormattedAndPassTheLinter() throws Exception {
    assertThat(run("biome", "ci", "--error-on-warnings", "--colors=off"))
        .containsPattern("Checked [1-9]\\d* files");
  }

  @Test
  void agreeWithTheirTypeAnnotations() throws Exception {
    assertThat(run("tsc", "--project", "jsconfig.json")).isEmpty();
  }
}
