package io.deltaberg.translate.values;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeTextTest {
  private static final long MILLENNIA = 9_000L * 365 * 86_400 * 1_000_000;

  @Property(seed = "1", tries = 500)
  void readsWhatJavaTimeWrites(
      @ForAll @LongRange(min = -MILLENNIA, max = MILLENNIA) long micros,
      @ForAll @IntRange(min = -64_800, max = 64_800) int offsetSeconds) {
    OffsetDateTime time =
        Instant.EPOCH
            .plus(micros, ChronoUnit.MICROS)
            .atOffset(ZoneOffset.ofTotalSeconds(offsetSeconds));

    assertThat(TimeText.parse(time.toString()).instantMicros(ZoneId.of("Asia/Tokyo")))
        .isEqualTo(micros);
  }

  @Property(seed = "2", tries = 2000)
  void failsInOneWayOnly(@ForAll("nearMisses") String text) {
    try {
      assertThat(TimeText.parse(text).microsOfDay()).isBetween(0L, 86_399_999_999L);
    } catch (DateTimeException expected) {
      assertThat(expected).hasMessageNotContaining("null");
    }
  }

  @Provide
  Arbitrary<String> nearMisses() {
    String valid = "2024-02-29T23:59:59.123456+09:00";
    return Arbitraries.integers()
        .between(0, valid.length())
        .flatMap(
            cut ->
                Arbitraries.strings()
                    .withChars("019-:.+TZ x")
                    .ofMaxLength(4)
                    .map(tail -> valid.substring(0, cut) + tail));
  }

  @ParameterizedTest
  @CsvSource({
    "1970-01-01 09:00:00, 0",
    "1970-01-01 09:00:00.000001, 1",
    "1970-01-01T00:00:01Z, 1000000",
    "1970-01-02, 54000000000",
    "1970-01-01 08:59:59.999999999, -1"
  })
  void readsZonelessTextInTheGivenZone(String text, long micros) {
    assertThat(TimeText.parse(text).instantMicros(ZoneId.of("Asia/Tokyo"))).isEqualTo(micros);
  }
}
