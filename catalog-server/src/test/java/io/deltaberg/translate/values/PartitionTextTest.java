package io.deltaberg.translate.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.translate.schema.SchemaTranslator;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionTextTest {
  private static final long MILLENNIA = 9_000L * 365 * 86_400 * 1_000_000;

  private static Object parse(String type, String text) {
    return parse(type, text, "Asia/Tokyo");
  }

  private static Object parse(String type, String text, String zone) {
    return PartitionText.parse(
        SchemaTranslator.primitive(type).orElseThrow(), text, ZoneId.of(zone));
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boolean       | False                            | false
          boolean       | ' Y '                            | true
          boolean       | 0                                | false
          byte          | -7                               | -7
          integer       | ' +007 '                         | 7
          integer       | 7.0                              | 7
          long          | -7.9                             | -7
          long          | NULL                             | null
          long          | __HIVE_DEFAULT_PARTITION__       | null
          date          | '  '                             | null
          string        | ' null '                         | ' null '
          double        | -inf                             | -Infinity
          double        | +INFINITY                        | Infinity
          double        | 1E3d                             | 1000.0
          float         | nan                              | NaN
          float         | -0.0                             | -0.0
          decimal(5,2)  | 1E+2                             | 100.00
          decimal(5,2)  | .005                             | 0.01
          date          | 1969-12-31                       | -1
          date          | 1970-1-5                         | 4
          date          | 1970-2                           | 31
          date          | 1971                             | 365
          date          | 1970-01-02T23:00:00-08:00        | 1
          date          | 1970-01-02 noon                  | 1
          timestamp     | 1970-01-01 09:00:01              | 1000000
          timestamp     | 1970-1-1 9:0:1.5                 | 1500000
          timestamp     | 1970-01-01 09                    | 0
          timestamp     | 1970-01-02                       | 54000000000
          timestamp     | 1970-01-01T00:00:01Z             | 1000000
          timestamp     | 1970-01-01 00:00:00.0000019 UTC  | 1
          timestamp     | 1970-01-01 01:00:00+1:00         | 0
          timestamp     | 1970-01-01 01:05:00GMT+1:5       | 0
          timestamp     | 1970-01-01 01:00:00+0100         | 0
          timestamp     | 1969-12-31 16:00:00 PST          | 0
          timestamp     | 1970-01-01 01:00:00 Europe/Paris | 0
          timestamp_ntz | 1970-01-01 00:00:01              | 1000000
          timestamp_ntz | 1970-01-01T00:00:01+09:00        | 1000000
          """)
  void readsWhatSparkCasts(String type, String text, String expected) {
    assertThat(String.valueOf(parse(type, text))).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boolean      | on
          integer      | 1e3
          integer      | 2147483648
          integer      | ٧
          decimal(3,2) | 10
          decimal(3,2) | 1e999999999
          date         | 20-01-05
          date         | 2020-02-30
          date         | 2020/01/05
          date         | 20200105
          timestamp    | 12:00:00
          timestamp    | 2020-01-05 24:00:00
          timestamp    | 2020-01-05 10:00:00 Mars
          timestamp    | 2020-01-05 10%3A00%3A00
          """)
  void rejectsWhatHasNoClearMeaning(String type, String text) {
    assertThatThrownBy(() -> parse(type, text))
        .isInstanceOfAny(IllegalArgumentException.class, DateTimeException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "2024-11-03 01:30:00, 2024-11-03T08:30:00Z",
    "2024-03-10 02:30:00, 2024-03-10T10:30:00Z"
  })
  void aRepeatedHourIsTheEarlierAndASkippedOneMovesOn(String text, Instant expected) {
    assertThat(parse("timestamp", text, "America/Los_Angeles"))
        .isEqualTo(expected.toEpochMilli() * 1000);
  }

  @Property(seed = "7", tries = 300)
  void readsEveryNumber(@ForAll long bits, @ForAll @IntRange(max = 18) int scale) {
    Double value = Double.longBitsToDouble(bits);
    BigDecimal decimal = BigDecimal.valueOf(bits, scale);

    assertThat(parse("double", value.toString())).isEqualTo(value);
    assertThat(parse("long", "\t" + bits + ".0 ")).isEqualTo(bits);
    assertThat(parse("decimal(38,%d)".formatted(scale), decimal.toString())).isEqualTo(decimal);
  }

  @Property(seed = "8", tries = 300)
  void readsEveryDatePaddedOrNot(@ForAll @IntRange(min = -719_162, max = 2_932_896) int day) {
    LocalDate date = LocalDate.ofEpochDay(day);

    assertThat(parse("date", date.toString())).isEqualTo(day);
    assertThat(parse("date", date.toString().replace("-0", "-"))).isEqualTo(day);
  }

  @Property(seed = "9", tries = 300)
  void readsEveryTimestampAndKnowsWhetherItHasAZone(
      @ForAll @LongRange(min = -MILLENNIA, max = MILLENNIA) long micros,
      @ForAll @IntRange(min = -1080, max = 1080) int offsetMinutes) {
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(offsetMinutes * 60);
    OffsetDateTime time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atOffset(offset);
    String local = time.toLocalDateTime().toString().replace('T', ' ');

    assertThat(parse("timestamp", time.toString())).isEqualTo(micros);
    assertThat(parse("timestamp", local, offset.getId())).isEqualTo(micros);
    assertThat(PartitionText.lacksZone(time.toString())).isFalse();
    assertThat(PartitionText.lacksZone(local)).isTrue();
  }

  @Property(seed = "10", tries = 2000)
  void onlyTextWithoutAZoneDependsOnTheSetting(
      @ForAll @IntRange(max = 26) int cut,
      @ForAll @Chars({'0', '1', '-', ':', '.', '+', 'T', 'Z', ' '}) @StringLength(max = 4)
          String tail) {
    String text = "2024-02-29 23:59:59.123456".substring(0, cut) + tail;
    Object inTokyo;
    try {
      inTokyo = parse("timestamp", text);
    } catch (IllegalArgumentException | DateTimeException rejected) {
      return;
    }

    assertThat(String.valueOf(inTokyo).equals(String.valueOf(parse("timestamp", text, "UTC"))))
        .isNotEqualTo(PartitionText.lacksZone(text));
  }
}
