package io.deltaberg.translate.values;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.Definitions;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExistenceDefaultTest {
  private static Optional<Object> value(String type, String sql, ZoneId zone) {
    Column plain = requireNonNull(Definitions.history(Definitions.of("c:" + type)).column(1));
    return ExistenceDefault.of(
        new Column(
            "c",
            "c",
            plain.path(),
            0,
            true,
            plain.type(),
            JsonNodeFactory.instance.objectNode().put("EXISTS_DEFAULT", sql),
            plain.children()),
        zone);
  }

  @ParameterizedTest(name = "{1} as {0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          boolean       | TRUE                                  | true
          byte          | -1Y                                   | -1
          integer       | 42                                    | 42
          long          | -9223372036854775808L                 | -9223372036854775808
          long          | CAST(42 AS INT)                       | 42
          float         | CAST('NaN' AS FLOAT)                  | NaN
          double        | 1.5E10D                               | 1.5E10
          double        | CAST('-Infinity' AS DOUBLE)           | -Infinity
          double        | CAST('0.1' AS FLOAT)                  | 0.10000000149011612
          double        | CAST(1.9 AS INT)                      | 1.0
          decimal(5,2)  | 1.5BD                                 | 1.50
          string        | 'it\\'s \\\\ \\u00e9, (x)'            | it's \\ é, (x)
          string        | "a" COLLATE UTF8_LCASE                | a
          string        | 42                                    | 42
          binary        | X'0AFF'                               | 0aff
          date          | DATE '1970-01-03'                     | 2
          date          | '1970-01-03'                          | 2
          timestamp     | TIMESTAMP '1970-01-01 01:00:00.5+01:00' | 500000
          timestamp_ntz | TIMESTAMP_NTZ '1970-01-01 00:00:01'   | 1000000
          [integer]     | ARRAY(1, CAST(NULL AS INT))           | [1, null]
          [integer]     | CAST(ARRAY() AS ARRAY<INT>)           | []
          <string,long> | MAP('a', 1L, 'b', NULL)               | [a, 1, b, null]
          {a:long l:[date]} | NAMED_STRUCT('a', 1, 'l', ARRAY(DATE '1970-01-02')) | [1, [1]]
          timestamp     | TIMESTAMP '1970-01-01 00:00:00'       | unknown
          timestamp     | current_timestamp()                   | unknown
          date          | 2024                                  | unknown
          integer       | 1 + 1                                 | unknown
          integer       | 3000000000                            | unknown
          string        | 'open                                 | unknown
          string        | ARRAY()                               | unknown
          <string,long> | MAP(NULL, 1)                          | unknown
          variant       | PARSE_JSON('1')                       | unknown
          """)
  void readsSparksConstants(String type, String sql, String expected) {
    Object value = value(type, sql, null).orElse("unknown");

    assertThat(value instanceof ByteBuffer bytes ? hex(bytes) : value).hasToString(expected);
  }

  private static String hex(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  @Test
  void aTimestampWithoutAZoneTakesTheTablesZone() {
    assertThat(value("timestamp", "TIMESTAMP '1970-01-01 00:00:00'", ZoneId.of("-08:00")))
        .contains(8 * 3_600_000_000L);
  }

  @Property(seed = "11", tries = 300)
  void anyStringSurvivesSparksQuoting(@ForAll String text) {
    String sql = "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";

    assertThat(SqlLiteral.parse(sql).text()).isEqualTo(text);
  }
}
