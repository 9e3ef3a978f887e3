import static io.trino.testing.TestingSession.testSessionBuilder;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.MaterializedRow;
import io.trino.testing.StandaloneQueryRunner;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Runs statements in a one-node Trino. ReaderProgram describes the two files that it is given. */
final class TrinoQueries {
  public static void main(String[] arguments) throws Exception {
    StandaloneQueryRunner trino =
        new StandaloneQueryRunner(testSessionBuilder().setTimeZoneKey(TimeZoneKey.UTC_KEY).build());
    trino.installPlugin(new IcebergPlugin());
    ObjectMapper json = new ObjectMapper();
    try (PrintWriter answers = new PrintWriter(arguments[1], "UTF-8")) {
      for (String statement : Files.readAllLines(Path.of(arguments[0]))) {
        answers.println(json.writeValueAsString(answer(trino, statement)));
      }
    }
    System.exit(0);
  }

  private static Map<String, Object> answer(StandaloneQueryRunner trino, String statement) {
    try {
      return Map.of("rows", plain(trino.execute(statement).getMaterializedRows()));
    } catch (RuntimeException e) {
      return Map.of("error", Throwables.getCausalChain(e).toString());
    }
  }

  private static Object plain(Object value) {
    if (value instanceof MaterializedRow row) {
      return plain(row.getFields());
    } else if (value instanceof List<?> list) {
      return list.stream().map(TrinoQueries::plain).toList();
    } else if (value instanceof Map<?, ?> map) {
      return plain(
          map.entrySet().stream().map(e -> Arrays.asList(e.getKey(), e.getValue())).toList());
    } else if (value instanceof byte[] bytes) {
      return Map.of("hex", HexFormat.of().formatHex(bytes));
    } else if (value instanceof ZonedDateTime time) {
      return time.toInstant().toString();
    }
    return value == null ? null : value.toString();
  }
}
