package io.deltaberg.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.server.Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "demo", description = "Serve a small sample lake, and print commands to try.")
final class DemoCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(names = "--port", paramLabel = "N", description = "The port; 0 takes a free one (8181).")
  private @Nullable Integer port;

  private volatile @Nullable Server running;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path lake = Files.createTempDirectory("deltaberg-demo-");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(lake), "shutdown"));
    Settings settings =
        SettingsFile.forLocation(
            lake.toString(), new Overrides(null, port, null, null, null, false));
    SampleLake.write(lake);
    Server server = Server.start(settings);
    running = server;
    server.startMaintenance();

    PrintWriter out = spec.commandLine().getOut();
    out.print(guide().replace("{uri}", server.uri().toString()).replace("{lake}", lake.toString()));
    out.println("Listening on " + server.uri());
    server.awaitClose();
    return 0;
  }

  private static String guide() throws IOException {
    try (InputStream in = requireNonNull(DemoCommand.class.getResourceAsStream("demo.txt"))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private void stop(Path lake) {
    Server server = running;
    if (server != null) {
      server.close();
    }
    FileUtils.deleteQuietly(lake.toFile());
  }
}
