package io.deltaberg.translate.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.translate.schema.SchemaTranslator;
import java.time.ZoneId;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionValuesTest {
  private static Object parse(String type, String text) {
    return PartitionValues.parse(
        SchemaTranslator.primitive(type).orElseThrow(), text, ZoneId.of("Asia/Tokyo"));
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boolean       | false                | false
          byte          | -7                   | -7
          double        | -inf                 | -Infinity
          float         | nan                  | NaN
          decimal(5,2)  | 1E+2                 | 100.00
          date          | 1969-12-31           | -1
          timestamp     | 1970-01-01 09:00:01  | 1000000
          timestamp     | 1970-01-01T00:00:01Z | 1000000
          timestamp_ntz | 1970-01-01 00:00:01  | 1000000
          """)
  void readsEachType(String type, String text, String expected) {
    assertThat(parse(type, text)).hasToString(expected);
  }

  @Property(seed = "7", tries = 300)
  void readsEveryDouble(@ForAll long bits) {
    Double value = Double.longBitsToDouble(bits);

    assertThat(parse("double", value.toString())).isEqualTo(value);
  }

  @Test
  void rejectsADecimalThatDoesNotFit() {
    assertThatThrownBy(() -> parse("decimal(3,2)", "1e999999999"))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
