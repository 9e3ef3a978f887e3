package io.deltaberg.cli;

import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.server.Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.Proxy;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;

/** A rehearsal of the usual work. The launcher has the JVM save the classes that it loads. */
@Command(name = "prepare", description = "Make later starts of this installation faster.")
final class PrepareCommand implements Callable<Integer> {
  private static final String TABLES = "/v1/namespaces/sales/tables";

  @Override
  public Integer call() throws IOException {
    Path lake = Files.createTempDirectory("deltaberg-prepare-");
    try {
      rehearse(lake);
    } finally {
      FileUtils.deleteDirectory(lake.toFile());
    }
    return 0;
  }

  private static void rehearse(Path lake) throws IOException {
    Logging.beQuiet();
    SampleTable orders = SampleLake.orders(lake.resolve("sales/orders"));
    orders.append(10);
    Path file =
        Files.writeString(
            lake.resolve("settings.yaml"), "{port: 0, warehouses: {lake: {location: '${LAKE}'}}}");
    try (Server server =
        Server.start(SettingsFile.read(file, Map.of("LAKE", lake.toString()), Overrides.NONE))) {
      get(server, "/v1/config");
      get(server, TABLES);
      get(server, TABLES + "/orders");
      orders.append(10);
      get(server, TABLES + "/orders");
    }
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Main.run(nowhere, nowhere, "inspect", lake.toString());
    Main.run(nowhere, nowhere, "verify", lake.toString(), "--json");
  }

  private static void get(Server server, String path) throws IOException {
    URLConnection connection = server.uri().resolve(path).toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Accept-Encoding", "gzip");
    try (InputStream reply = connection.getInputStream()) {
      reply.readAllBytes();
    }
  }
}
