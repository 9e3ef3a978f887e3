package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaintenanceScheduleTest {
  @ParameterizedTest
  @CsvSource({"PT1S,1000", "PT1M,15000", "PT24H,3600000"})
  void cleanUpIsDueAfterAQuarterOfTheGracePeriod(Duration gracePeriod, long millis) {
    MaintenanceSchedule schedule = new MaintenanceSchedule(gracePeriod, 0);

    assertThat(schedule.claim(millis - 1)).isEmpty();
    assertThat(schedule.claim(millis)).contains(TableJob.CLEAN_UP);
  }

  @Test
  void onlyATableInUseIsRecheckedAndOnlyOnceAMinute() {
    MaintenanceSchedule schedule = new MaintenanceSchedule(Duration.ofHours(24), 0);
    assertThat(schedule.claim(60_000)).isEmpty();

    schedule.noteUse();
    assertThat(schedule.claim(60_000)).contains(TableJob.RECHECK);
    assertThat(schedule.claim(60_000)).isEmpty();
    schedule.noteDone(TableJob.RECHECK, 60_000);
    schedule.release();

    schedule.noteUse();
    assertThat(schedule.claim(119_999)).isEmpty();
    assertThat(schedule.claim(120_000)).contains(TableJob.RECHECK);
  }
}
