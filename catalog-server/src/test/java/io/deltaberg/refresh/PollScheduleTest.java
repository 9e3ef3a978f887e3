package io.deltaberg.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PollScheduleTest {
  private final PollSchedule<Integer> schedule =
      new PollSchedule<>(Duration.ofSeconds(10), Duration.ofSeconds(60), new Random(1));
  private long now;

  @Test
  void backsOffWhileIdleAndReturnsOnAChange() {
    schedule.follow(List.of(1), now);
    waitUntilDue();

    assertThat(waitAfterFinding(5)).isBetween(8_000L, 10_000L);
    assertThat(waitAfterFinding(5)).isBetween(16_000L, 20_000L);
    assertThat(waitAfterFinding(5)).isBetween(32_000L, 40_000L);
    assertThat(waitAfterFinding(5)).isBetween(48_000L, 60_000L);
    assertThat(waitAfterFinding(5)).isBetween(48_000L, 60_000L);
    assertThat(waitAfterFinding(6)).isBetween(8_000L, 10_000L);
  }

  @Test
  void backsOffAfterAFailure() {
    schedule.follow(List.of(1), now);
    waitUntilDue();
    schedule.checked(1, null, now);

    assertThat(waitUntilDue()).isBetween(16_000L, 20_000L);
  }

  @Test
  void spreadsManyTablesOverTheInterval() {
    schedule.follow(IntStream.range(0, 3000).boxed().toList(), 0);

    for (int second = 1; second <= 10; second++) {
      assertThat(schedule.takeDue(second * 1000L)).hasSizeBetween(200, 400);
    }
    assertThat(schedule.takeDue(1_000_000)).as("all are still being checked").isEmpty();
  }

  @Test
  void aListingKeepsTheBackOffOfKnownTables() {
    schedule.follow(List.of(1), now);
    waitUntilDue();
    waitAfterFinding(5);
    schedule.follow(List.of(1), now);

    assertThat(waitAfterFinding(5)).isBetween(16_000L, 20_000L);
  }

  @Test
  void forgetsATableThatWentWhileItWasChecked() {
    schedule.follow(List.of(1), now);
    waitUntilDue();
    schedule.follow(List.of(), now);
    schedule.checked(1, 5L, now);

    assertThat(schedule.takeDue(1_000_000)).isEmpty();
  }

  private long waitAfterFinding(long version) {
    schedule.checked(1, version, now);
    return waitUntilDue();
  }

  private long waitUntilDue() {
    long start = now;
    while (schedule.takeDue(now).isEmpty() && now - start < 1_000_000) {
      now += 100;
    }
    return now - start;
  }
}
