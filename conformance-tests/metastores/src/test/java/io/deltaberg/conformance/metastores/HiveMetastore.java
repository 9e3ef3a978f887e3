package io.deltaberg.conformance.metastores;

import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** A real Hive Metastore over Derby in memory, in a process of its own. */
final class HiveMetastore implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);

  private final int port = Daemon.freePort();
  private final Process process;
  private final ThriftHiveMetastore.Client client;

  HiveMetastore(Path folder) throws Exception {
    Programs.requireOnlyLoopback();
    Path log = folder.resolve("metastore.log");
    String hive =
        Files.readString(
            Programs.ROOT.resolve("conformance-tests/hive-metastore/target/classpath.txt"));
    Path launcher =
        Path.of(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx384m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djavax.jdo.option.ConnectionURL=jdbc:derby:memory:metastore;create=true",
                "-Dhive.metastore.schema.verification=false",
                "-Ddatanucleus.schema.autoCreateAll=true",
                "-Dhive.metastore.warehouse.dir=file:" + folder.resolve("warehouse"),
                "-cp",
                hive.strip() + File.pathSeparator + launcher,
                Launcher.class.getName(),
                Integer.toString(port))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    client = new ThriftHiveMetastore.Client(new TBinaryProtocol(connect(log)));
  }

  private TSocket connect(Path log) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (process.isAlive() && Instant.now().isBefore(deadline)) {
      try {
        TSocket socket = new TSocket("127.0.0.1", port);
        socket.open();
        return socket;
      } catch (TTransportException notListeningYet) {
        Thread.sleep(200);
      }
    }
    close();
    throw new IOException("The metastore did not start:\n" + Files.readString(log));
  }

  int port() {
    return port;
  }

  ThriftHiveMetastore.Client client() {
    return client;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  /** Hive's own {@code main} needs a logging library that Spark's selection leaves out. */
  static final class Launcher {
    private Launcher() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
      Object bridge =
          Class.forName("org.apache.hadoop.hive.shims.ShimLoader")
              .getMethod("getHadoopThriftAuthBridge")
              .invoke(null);
      Class.forName("org.apache.hadoop.hive.metastore.HiveMetaStore")
          .getMethod(
              "startMetaStore",
              int.class,
              Class.forName("org.apache.hadoop.hive.thrift.HadoopThriftAuthBridge"))
          .invoke(null, Integer.parseInt(arguments[0]), bridge);
    }
  }
}
