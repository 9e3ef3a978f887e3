package io.deltaberg.config;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a warehouse's tables are translated ahead of their loads. The strategies can be combined.
 *
 * @param poll how often a table that is changing is checked
 * @param idlePoll the longest that an idle table goes unchecked; ten times {@code poll} if absent
 * @param cron a {@link CronSchedule}
 * @param sqs the URL of a queue that receives S3 notifications
 * @param webhookSecrets any one of them lets its sender post storage events
 */
public record RefreshSettings(
    @Nullable Duration poll,
    @Nullable Duration idlePoll,
    @Nullable String cron,
    @Nullable URI sqs,
    @Nullable List<String> webhookSecrets) {

  public static final RefreshSettings NONE = new RefreshSettings(null, null, null, null, null);

  private static final int DEFAULT_IDLE_FACTOR = 10;
  private static final int MIN_SECRET_LENGTH = 16;

  public RefreshSettings {
    if (poll == null) {
      check(idlePoll == null, "idle-poll needs poll");
    } else {
      check(poll.compareTo(Duration.ofSeconds(1)) >= 0, "poll must be at least 1s");
      check(poll.compareTo(Duration.ofDays(365)) <= 0, "poll must be at most 365d");
      idlePoll = idlePoll == null ? poll.multipliedBy(DEFAULT_IDLE_FACTOR) : idlePoll;
      check(idlePoll.compareTo(poll) >= 0, "idle-poll must be at least as long as poll");
    }
    if (cron != null) {
      CronSchedule.parse(cron);
    }
    if (sqs != null) {
      check(
          sqs.toString().matches("https?://[^/]+/.+") && sqs.getHost() != null,
          "sqs must be a queue URL, such as https://sqs.us-east-1.amazonaws.com/123456789012/lake");
    }
    if (webhookSecrets != null) {
      check(!webhookSecrets.isEmpty(), "webhook-secrets must list at least one secret");
      for (String secret : webhookSecrets) {
        check(
            secret != null && secret.length() >= MIN_SECRET_LENGTH,
            "each of webhook-secrets must have at least " + MIN_SECRET_LENGTH + " characters");
      }
      webhookSecrets = List.copyOf(webhookSecrets);
    }
  }

  private static void check(boolean holds, String message) {
    if (!holds) {
      throw new IllegalArgumentException(message);
    }
  }

  @Override
  public String toString() {
    return "RefreshSettings[poll=%s, idlePoll=%s, cron=%s, sqs=%s, webhook=%s]"
        .formatted(poll, idlePoll, cron, sqs, webhookSecrets != null);
  }
}
