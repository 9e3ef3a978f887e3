package io.deltaberg.config;

import static io.deltaberg.config.error.InvalidSettingException.require;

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
      require(idlePoll == null, "idle-poll", "idle-poll needs poll");
    } else {
      require(poll.compareTo(Duration.ofSeconds(1)) >= 0, "poll", "poll must be at least 1s");
      require(poll.compareTo(Duration.ofDays(365)) <= 0, "poll", "poll must be at most 365d");
      idlePoll = idlePoll == null ? poll.multipliedBy(DEFAULT_IDLE_FACTOR) : idlePoll;
      require(
          idlePoll.compareTo(poll) >= 0, "idle-poll", "idle-poll must be at least as long as poll");
    }
    if (cron != null) {
      CronSchedule.parse(cron);
    }
    if (sqs != null) {
      require(
          sqs.toString().matches("https?://[^/]+/.+") && sqs.getHost() != null,
          "sqs",
          "sqs must be a queue URL, such as https://sqs.us-east-1.amazonaws.com/123456789012/lake");
    }
    if (webhookSecrets != null) {
      require(
          !webhookSecrets.isEmpty(),
          "webhook-secrets",
          "webhook-secrets must list at least one secret");
      for (String secret : webhookSecrets) {
        require(
            secret != null && secret.length() >= MIN_SECRET_LENGTH,
            "webhook-secrets",
            "each of webhook-secrets must have at least " + MIN_SECRET_LENGTH + " characters");
      }
      webhookSecrets = List.copyOf(webhookSecrets);
    }
  }

  @Override
  public String toString() {
    return "RefreshSettings[poll=%s, idlePoll=%s, cron=%s, sqs=%s, webhook=%s]"
        .formatted(poll, idlePoll, cron, sqs, webhookSecrets != null);
  }
}
