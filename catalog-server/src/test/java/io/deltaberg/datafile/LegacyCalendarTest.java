package io.deltaberg.datafile;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.parquet.ParquetValues;
import java.time.LocalDate;
import java.time.ZoneOffset;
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

  @Property(seed = "6", tries = 500)
  void timestampsMoveWithTheirDay(
      @ForAll @IntRange(min = -719_164, max = 20_000) int day,
      @ForAll @IntRange(max = 86_399_999) int millis) {
    long time = millis * 1000L + 7;

    assertThat(
            new LegacyCalendar(true, true, ZoneOffset.UTC)
                .rebaseMicros(day * ParquetValues.MICROS_PER_DAY + time))
        .isEqualTo(LegacyCalendar.rebaseDay(day) * ParquetValues.MICROS_PER_DAY + time);
  }
}
