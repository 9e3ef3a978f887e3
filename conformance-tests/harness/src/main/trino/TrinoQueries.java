import static io.trino.testing.TestingSession.testSessionBuilder;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.variant.Variant;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.StandaloneQueryRunner;
import io.trino.util.variant.VariantUtil;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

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
        answers.flush();
      }
    }
    System.exit(0);
  }

  private static Map<String, Object> answer(StandaloneQueryRunner trino, String statement) {
    try {
      MaterializedResult result = trino.execute(statement);
      return Map.of(
          "rows",
          result.getMaterializedRows().stream().map(row -> row(row, result.getTypes())).toList());
    } catch (RuntimeException e) {
      return Map.of("error", Throwables.getCausalChain(e).toString());
    }
  }

  private static List<Object> row(Object row, List<Type> types) {
    List<?> fields = row instanceof MaterializedRow whole ? whole.getFields() : (List<?>) row;
    return IntStream.range(0, fields.size())
        .mapToObj(i -> plain(fields.get(i), types.get(i)))
        .toList();
  }

  /** The runner gives bytes and times as the text that Trino's protocol has for them. */
  private static Object plain(Object value, Type type) {
    if (value == null) {
      return null;
    }
    List<Type> parts = type.getTypeParameters();
    if (type instanceof RowType) {
      return row(value, parts);
    } else if (value instanceof List<?> list) {
      return list.stream().map(each -> plain(each, parts.get(0))).toList();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(e -> row(Arrays.asList(e.getKey(), e.getValue()), parts))
          .toList();
    } else if (value instanceof Variant variant) {
      return VariantUtil.asJson(variant).toStringUtf8();
    } else if (type instanceof VarbinaryType) {
      return Map.of("hex", HexFormat.of().formatHex(Base64.getDecoder().decode(value.toString())));
    }
    return type instanceof TimestampWithTimeZoneType
        ? value.toString().replace(" UTC", "")
        : value.toString();
  }
}
