package io.deltaberg.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefreshSettingsTest {
  @ParameterizedTest(name = "{0} after {1}")
  @CsvSource({
    "0 * * * *,                   2026-03-01T10:00:00Z, 2026-03-01T11:00:00Z",
    "*/15 * * * *,                2026-03-01T10:14:59.5Z, 2026-03-01T10:15:00Z",
    "0 9 * * * Asia/Tokyo,        2026-03-01T10:00:00Z, 2026-03-02T00:00:00Z",
    "0 9 * * MON +05:30,          2026-03-01T10:00:00Z, 2026-03-02T03:30:00Z",
    "0 9 * * * America/New_York,  2026-03-07T15:00:00Z, 2026-03-08T13:00:00Z",
    "0 0 29 2 *,                  2026-03-01T10:00:00Z, 2028-02-29T00:00:00Z"
  })
  void cronFiresInItsZone(String cron, Instant after, Instant expected) {
    assertThat(CronSchedule.parse(cron).next(after)).contains(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "hourly,               five fields",
    "0 0 * * * *,          '''*'' is not a time zone'",
    "0 * * * * Mars/Base,  '''Mars/Base'' is not a time zone'",
    "61 * * * *,           61",
    "0 0 31 2 *,           no date matches"
  })
  void explainsABadCron(String cron, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RefreshSettings(null, null, cron, null, null))
        .withMessageContaining(reason);
  }

  @Test
  void idleTablesWaitTenTimesAsLongByDefault() {
    assertThat(new RefreshSettings(Duration.ofSeconds(30), null, null, null, null).idlePoll())
        .hasMinutes(5);
  }

  @Test
  void refusesValuesThatCannotWork() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RefreshSettings(Duration.ZERO, null, null, null, null))
        .withMessage("poll must be at least 1s");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RefreshSettings(null, Duration.ofHours(1), null, null, null))
        .withMessage("idle-poll needs poll");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RefreshSettings(null, null, null, URI.create("arn:aws:sqs:q"), null))
        .withMessageStartingWith("sqs must be a queue URL");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RefreshSettings(null, null, null, null, List.of("hunter2")))
        .withMessageContaining("at least 16 characters")
        .withMessageNotContaining("hunter2");
  }

  @Test
  void printsNoSecret() {
    assertThat(new RefreshSettings(null, null, null, null, List.of("0123456789abcdef")).toString())
        .doesNotContain("0123456789abcdef");
  }
}
