import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.iceberg.relocated.com.google.common.base.Throwables;

/** Runs statements as Flink batch jobs. ReaderProgram describes the two files that it is given. */
final class FlinkQueries {
  public static void main(String[] arguments) throws Exception {
    TableEnvironment flink = TableEnvironment.create(startCluster());
    ObjectMapper json = new ObjectMapper();
    try (PrintWriter answers = new PrintWriter(arguments[1], "UTF-8")) {
      for (String statement : Files.readAllLines(Path.of(arguments[0]))) {
        answers.println(json.writeValueAsString(answer(flink, statement)));
        answers.flush();
      }
    }
    System.exit(0);
  }

  /** Returns settings that send every job to one cluster. By default each job starts its own. */
  private static Configuration startCluster() throws Exception {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "rest.address", "127.0.0.1",
                "rest.bind-address", "127.0.0.1",
                "rest.bind-port", "0",
                "execution.runtime-mode", "batch",
                "parallelism.default", "1",
                "table.exec.iceberg.infer-source-parallelism", "false",
                "table.local-time-zone", "UTC"));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(2)
                .build());
    cluster.start();
    settings.setString("execution.target", "remote");
    settings.setString("rest.port", String.valueOf(cluster.getRestAddress().get().getPort()));
    return settings;
  }

  private static Map<String, Object> answer(TableEnvironment flink, String statement) {
    try (CloseableIterator<Row> result = flink.executeSql(statement).collect()) {
      List<Object> rows = new ArrayList<>();
      result.forEachRemaining(row -> rows.add(plain(row)));
      return Map.of("rows", rows);
    } catch (Exception e) {
      return Map.of("error", Throwables.getCausalChain(e).toString());
    }
  }

  private static Object plain(Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.getArity()).mapToObj(i -> plain(row.getField(i))).toList();
    } else if (value instanceof Object[] array) {
      return Arrays.stream(array).map(FlinkQueries::plain).toList();
    } else if (value instanceof Map<?, ?> map) {
      return plain(
          map.entrySet().stream().map(e -> new Object[] {e.getKey(), e.getValue()}).toArray());
    } else if (value instanceof byte[] bytes) {
      return Map.of("hex", HexFormat.of().formatHex(bytes));
    }
    return value == null ? null : value.toString();
  }
}
