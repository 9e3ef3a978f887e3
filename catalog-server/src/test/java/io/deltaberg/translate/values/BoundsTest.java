package io.deltaberg.translate.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.deltaberg.translate.schema.SchemaTranslator;
import io.deltaberg.translate.values.Bounds.Side;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Objects;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundsTest {
  private static Object bound(String type, boolean wasFloat, Side side, String json)
      throws IOException {
    try (JsonParser parser = new JsonFactory().createParser(json)) {
      parser.nextToken();
      return Bounds.of(SchemaTranslator.primitive(type).orElseThrow(), wasFloat, side, parser);
    }
  }

  private static int compareUtf8(String left, String right) {
    return Arrays.compareUnsigned(left.getBytes(UTF_8), right.getBytes(UTF_8));
  }

  @Property(seed = "3", tries = 2000)
  void stringBoundsHoldWhereverTheWriterCutThem(
      @ForAll("texts") String value,
      @ForAll @IntRange(max = 80) int length,
      @ForAll("tieBreakers") String tieBreaker) {
    String prefix = value.substring(0, Math.min(length, value.length()));
    String upper = Bounds.string(prefix + tieBreaker, Side.UPPER);

    assertThat(compareUtf8(Bounds.string(prefix, Side.LOWER), value)).isNotPositive();
    assertThat(upper == null || compareUtf8(upper, value) >= 0).as(upper).isTrue();
  }

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of(
            0, 0x61, 0x7E, 0x7F, 0xE9, 0xD7FF, 0xE000, 0xFFFD, 0xFFFF, 0x1F600, 0x10FFFF)
        .map(point -> Character.toString(point.intValue()))
        .list()
        .ofMaxSize(70)
        .map(points -> String.join("", points));
  }

  @Provide
  Arbitrary<String> tieBreakers() {
    return Arbitraries.of(
        "", Character.toString(0x7F), Character.toString(0xFFFD), Character.toString(0x10FFFF));
  }

  @Property(seed = "4", tries = 1000)
  void decimalBoundsHoldAfterPassingThroughADouble(
      @ForAll long unscaled, @ForAll @IntRange(max = 18) int scale) throws IOException {
    BigDecimal value = BigDecimal.valueOf(unscaled, scale);
    for (Side side : Side.values()) {
      assertThat(
              bound(
                  "decimal(38,%d)".formatted(scale),
                  false,
                  side,
                  Double.toString(value.doubleValue())))
          .isIn(value, null);
    }
  }

  @Property(seed = "5", tries = 500)
  void boundsOfAWidenedFloatHoldTheStoredValue(@ForAll float value) throws IOException {
    assertThat((Double) bound("double", true, Side.LOWER, Float.toString(value)))
        .isLessThanOrEqualTo(value);
    assertThat((Double) bound("double", true, Side.UPPER, Float.toString(value)))
        .isGreaterThanOrEqualTo(value);
  }

  @ParameterizedTest(name = "{0} {1} {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timestamp     | UPPER | "1970-01-01T00:00:00.001Z"      | 1999
          timestamp     | LOWER | "1970-01-01T09:00:00.001+09:00" | -59999000
          timestamp     | LOWER | "2020-01-01T00:00:00"           |
          timestamp     | LOWER | "1500-01-01T00:00:00Z"          |
          timestamp_ntz | UPPER | "1970-01-02"                    | 86400000999
          date          | LOWER | "1970-01-11"                    | 10
          double        | UPPER | "NaN"                           |
          double        | LOWER | 0.0                             | -0.0
          integer       | UPPER | 3000000000                      |
          long          | UPPER | 1.5e3                           |
          decimal(10,2) | UPPER | 1.5                             | 1.50
          decimal(10,2) | UPPER | 1e999999                        |
          string        | UPPER | "abc"                           | abd
          binary        | UPPER | "abc"                           |
          """)
  void givesOnlyBoundsThatAreCertain(String type, Side side, String json, String expected)
      throws IOException {
    assertThat(Objects.toString(bound(type, false, side, json), null)).isEqualTo(expected);
  }
}
