package io.deltaberg.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.NumericChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({"0,PT0S", "500ms,PT0.5S", "30 s,PT30S", "1.5h,PT90M", "1h30m,PT90M", "7d,PT168H"})
  void readsDurations(String text, Duration expected) {
    assertThat(Units.duration(text)).contains(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "30", "-1s", "1M", "1,5h", "s", "1h30", "9999999999999999999d"})
  void doesNotGuessAtDurations(String text) {
    assertThat(Units.duration(text)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"123,123", "100GB,100000000000", "1.5 kB,1500", "2GiB,2147483648", "512mb,512000000"})
  void readsSizes(String text, long expected) {
    assertThat(Units.size(text)).contains(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GB", "1G", "-1MB", "1,000MB", "10000PB"})
  void doesNotGuessAtSizes(String text) {
    assertThat(Units.size(text)).isEmpty();
  }

  @Property(seed = "1", tries = 200)
  void readsBackAnyDuration(@ForAll @LongRange(max = 3_000_000_000_000L) long millis) {
    Duration duration = Duration.ofMillis(millis);
    String text =
        "%dd%dh%dm%ds%dms"
            .formatted(
                duration.toDays(),
                duration.toHoursPart(),
                duration.toMinutesPart(),
                duration.toSecondsPart(),
                duration.toMillisPart());

    assertThat(Units.duration(text)).contains(duration);
  }

  @Property(seed = "2", tries = 500)
  void neverOverflows(
      @ForAll @StringLength(max = 25) @NumericChars @Chars({'d', 'p', 'b', '.'}) String text) {
    assertThat(Units.duration(text).orElse(Duration.ZERO).toMillis()).isNotNegative();
    assertThat(Units.size(text).orElse(0L)).isNotNegative();
  }
}
