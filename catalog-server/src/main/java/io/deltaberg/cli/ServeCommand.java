package io.deltaberg.cli;

import io.deltaberg.auth.AuditEvent;
import io.deltaberg.config.InputFiles;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.server.Server;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.URI;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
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

  @Option(
      names = "--no-warm-up",
      description =
          "Do not spend idle time after the start on preparing for the first large table.")
  private boolean noWarmUp;

  /** Tests turn rechecks and clean-up off, so that no timer publishes behind their backs. */
  @Option(names = "--maintenance", arity = "1", hidden = true)
  private boolean maintenance = true;

  @Override
  public Integer call() throws InterruptedException {
    Overrides flags =
        new Overrides(
            host, port, lake.metadataRoot(), lake.partitionTimeZone(), logFormat, writable);
    InputFiles files = new InputFiles();
    Settings settings = lake.settings(flags, files);
    Logging.use(settings.logFormat());
    Server server = Server.start(settings);
    Runtime.getRuntime().addShutdownHook(new Thread(server::close, "shutdown"));
    if (maintenance) {
      server.startMaintenance();
    }
    if (lake.canBeReadAgain()) {
      onHangUp(server.watch(files, again -> lake.settings(flags, again)));
    }
    announce(settings, server.uri());
    if (!noWarmUp) {
      server.warmUp();
    }
    server.awaitClose();
    return 0;
  }

  /** With auth, standard output is the audit log, in which every line must be JSON. */
  private void announce(Settings settings, URI uri) {
    String ready = "Listening on " + uri;
    if (settings.auth() == null) {
      spec.commandLine().getOut().println(ready);
      return;
    }
    // A space follows the address, for programs that pick it out of the line.
    new AuditEvent(
            "start", "deltaberg", uri.toString(), ready + " with auth", settings.host(), null, "")
        .log();
    if (settings.logFormat() == Settings.LogFormat.TEXT) {
      spec.commandLine().getErr().println(ready);
    }
  }

  /** The JDK's only way to catch SIGHUP is a class that the compiler warns of, hence reflection. */
  private static void onHangUp(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(ServeCommand.class).warn("SIGHUP will not reload the settings", e);
    }
  }
}
