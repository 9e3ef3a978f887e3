package io.deltaberg.datafile;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.parquet.ParquetValues;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.TimeZone;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LegacyCalendarTest {
  @ParameterizedTest
  @CsvSource({
    "-719164, 0001-01-01",
    "-141428, 1582-10-04",
    "-141427, 1582-10-15",
    "-354280, 1000-01-01"
  })
  void keepsTheWrittenDate(int hybridDay, LocalDate written) {
    assertThat(LocalDate.ofEpochDay(LegacyCalendar.rebaseDay(hybridDay))).isEqualTo(written);
  }

  /** The expected values are those of Spark 4.1. */
  @ParameterizedTest
  @CsvSource({
    "GMT+8:00, -62135596800000000, -62135424000000000",
    "GMT+8:00, -12219292800000001, -12219292800000001",
    "+08:00, -12219292800000001, -12220156800000001",
    "UTC+8, -12219292800000001, -12220156800000001",
    "-8:0, -12219289200000000, -12219289200000000",
    "Z, -3000000000000000, -3000000000000000",
    "PST, -12219289200000000, -12220153622000000",
    "America/Los_Angeles, -62135596800000000, -62135424422000000",
    "America/Los_Angeles, -3000000000000000, -3000000422000000",
    "Asia/Kolkata, -3000000000000000, -2999999470000000"
  })
  void takesEveryZoneAsSparkDoes(String zone, long stored, long read) {
    LegacyCalendar calendar =
        LegacyCalendar.of(
            Map.of("org.apache.spark.version", "2.4.8", "org.apache.spark.timeZone", zone),
            ZoneOffset.UTC);

    assertThat(calendar.rebaseMicros(stored)).isEqualTo(read);
    assertThat(stored < calendar.firstSafeMicros()).isEqualTo(stored != read);
  }

  @Property(seed = "6", tries = 500)
  void timestampsMoveWithTheirDay(
      @ForAll @IntRange(min = -719_164, max = 20_000) int day,
      @ForAll @IntRange(max = 86_399_999) int millis) {
    long time = millis * 1000L + 7;

    assertThat(
            new LegacyCalendar(true, true, TimeZone.getTimeZone("UTC"))
                .rebaseMicros(day * ParquetValues.MICROS_PER_DAY + time))
        .isEqualTo(LegacyCalendar.rebaseDay(day) * ParquetValues.MICROS_PER_DAY + time);
  }
}
