package io.deltaberg.conformance.clients;

import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs snippets one after another in one interpreter, as a reader of the manual would. */
final class Scripts {
  private Scripts() {}

  static String shell(List<String> snippets) throws IOException, InterruptedException {
    ProcessBuilder bash =
        new ProcessBuilder("bash", "-euo", "pipefail", "-c", String.join("\n", snippets));
    String tools = Programs.tool("py/bin/pyiceberg").getParent().toString();
    String curl = Programs.tool("curl/bin/jq").getParent().toString();
    bash.environment()
        .put("PATH", String.join(File.pathSeparator, curl, tools, System.getenv("PATH")));
    return run(bash);
  }

  static String python(List<String> snippets) throws IOException, InterruptedException {
    return python(Programs.tool("py/bin/python"), snippets);
  }

  static String python(Path python, List<String> snippets)
      throws IOException, InterruptedException {
    return run(new ProcessBuilder(python.toString(), "-c", String.join("\n", snippets)));
  }

  private static String run(ProcessBuilder builder) throws IOException, InterruptedException {
    builder.environment().put("CLIENT_SECRET", Lake.SECRET);
    builder.environment().put("COLUMNS", "400");
    return Command.output(builder);
  }
}
