package io.deltaberg.cli;

import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.server.Server;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "serve", description = "Serve a lake's Delta tables as an Iceberg REST catalog.")
final class ServeCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private LakeOptions lake;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on; loopback only, unless auth is set (127.0.0.1).")
  private @Nullable String host;

  @Option(names = "--port", paramLabel = "N", description = "The port; 0 takes a free one (8181).")
  private @Nullable Integer port;

  @Option(
      names = "--writable",
      description = "Also keep native Iceberg tables and views. Delta tables stay read-only.")
  private boolean writable;

  @Option(names = "--log-format", paramLabel = "FORMAT", description = "text or json (text).")
  private Settings.@Nullable LogFormat logFormat;

  @Override
  public Integer call() throws InterruptedException {
    Settings settings =
        lake.settings(
            new Overrides(
                host, port, lake.metadataRoot(), lake.partitionTimeZone(), logFormat, writable));
    Logging.use(settings.logFormat());
    Server server = Server.start(settings);
    Runtime.getRuntime().addShutdownHook(new Thread(server::close, "shutdown"));
    spec.commandLine().getOut().println("Listening on " + server.uri());
    server.awaitClose();
    return 0;
  }
}
