package io.deltaberg.config;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.deltaberg.config.error.InvalidSettingException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;

/** Five cron fields and an optional time zone, such as {@code 0 * * * * Asia/Tokyo}. */
public final class CronSchedule {
  private static final int FIELDS = 5;

  private final ExecutionTime times;
  private final ZoneId zone;

  private CronSchedule(ExecutionTime times, ZoneId zone) {
    this.times = times;
    this.zone = zone;
  }

  /** Without a zone, times are in UTC, so that replicas agree wherever they run. */
  public static CronSchedule parse(String text) {
    List<String> words = List.of(text.strip().split("\\s+"));
    if (words.size() != FIELDS && words.size() != FIELDS + 1) {
      throw invalid(text, "it needs five fields and an optional time zone");
    }
    CronSchedule schedule;
    try {
      CronParser parser =
          new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
      schedule =
          new CronSchedule(
              ExecutionTime.forCron(parser.parse(String.join(" ", words.subList(0, FIELDS)))),
              words.size() > FIELDS ? ZoneId.of(words.get(FIELDS)) : ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw invalid(text, "'%s' is not a time zone".formatted(words.get(FIELDS)));
    } catch (RuntimeException e) {
      throw invalid(text, String.valueOf(e.getMessage()));
    }
    if (schedule.next(Instant.EPOCH).isEmpty()) {
      throw invalid(text, "no date matches it");
    }
    return schedule;
  }

  /** The first time strictly after the given one. */
  public Optional<Instant> next(Instant after) {
    return times.nextExecution(after.atZone(zone)).map(ZonedDateTime::toInstant);
  }

  private static IllegalArgumentException invalid(String text, String reason) {
    return new InvalidSettingException(
        "cron",
        "cron '%s' is not valid: %s. An example is '0 * * * * Asia/Tokyo'".formatted(text, reason));
  }
}
