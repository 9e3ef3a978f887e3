package io.deltaberg.refresh;

import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.s3.Aws;
import io.deltaberg.storage.s3.AwsTransport;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

/** Reads S3 notifications from a queue. No other class here loads the AWS SDK. */
final class SqsListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SqsListener.class);
  private static final Pattern REGION =
      Pattern.compile("(?:^|\\.)([a-z]{2,4}(?:-[a-z]+)+-\\d+)\\.");

  /** The most that SQS allows of each. */
  private static final int BATCH = 10;

  private static final int LONG_POLL_SECONDS = 20;

  /** Under the default visibility timeout of 30 s, after which a message is delivered again. */
  private static final int HOLD_SECONDS = 20;

  private static final int RECEIVERS = 2;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private final String queueUrl;
  private final EventRefresh events;
  private final RefreshMeters meters;
  private final SqsClient sqs;
  private final Scheduler scheduler;
  private final Scheduler.Queue calls;
  private volatile boolean closed;

  SqsListener(
      URI queue,
      StorageSettings storage,
      Scheduler scheduler,
      EventRefresh events,
      RefreshMeters meters) {
    this.scheduler = scheduler;
    this.calls = scheduler.queue(2 * RECEIVERS);
    this.queueUrl = queue.toString();
    this.events = events;
    this.meters = meters;
    this.sqs =
        SqsClient.builder()
            .endpointOverride(URI.create(queue.getScheme() + "://" + queue.getAuthority()))
            .region(region(queue, storage))
            .credentialsProvider(new Aws(storage).credentials())
            .httpClientBuilder(
                AwsTransport.builder(storage.timeoutOrDefault())
                    .socketTimeout(storage.timeoutOrDefault().plusSeconds(LONG_POLL_SECONDS)))
            .build();
  }

  /** Requests are signed for the queue's own region, which AWS puts in its host name. */
  static Region region(URI queue, StorageSettings storage) {
    Matcher named = REGION.matcher(queue.getHost());
    return Region.of(
        named.find() ? named.group(1) : Objects.requireNonNullElse(storage.region(), "us-east-1"));
  }

  void start() {
    for (int i = 0; i < RECEIVERS; i++) {
      start(() -> receive(FIRST_PAUSE));
    }
  }

  private void start(Runnable call) {
    Object alone = new Object();
    calls.submit(
        alone,
        alone,
        heap -> {
          call.run();
          return true;
        });
  }

  private void receive(Duration pauseOnFailure) {
    try {
      List<Message> messages =
          sqs.receiveMessage(
                  request ->
                      request
                          .queueUrl(queueUrl)
                          .maxNumberOfMessages(BATCH)
                          .waitTimeSeconds(LONG_POLL_SECONDS))
              .messages();
      if (!messages.isEmpty()) {
        handle(messages);
      }
      start(() -> receive(FIRST_PAUSE));
    } catch (RuntimeException | OutOfMemoryError e) {
      report("read", e);
      Duration longer = pauseOnFailure.multipliedBy(2);
      scheduler.after(
          pauseOnFailure,
          () -> start(() -> receive(longer.compareTo(LONGEST_PAUSE) < 0 ? longer : LONGEST_PAUSE)));
    }
  }

  /** Deleting only after the work lets another replica take over from one that is stopped. */
  @SuppressWarnings("FutureReturnValueIgnored") // Deletion reports its own failures.
  private void handle(List<Message> messages) {
    CompletableFuture.allOf(
            messages.stream().map(this::accept).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, HOLD_SECONDS, TimeUnit.SECONDS)
        .thenRunAsync(() -> delete(messages), this::start);
  }

  private CompletableFuture<Void> accept(Message message) {
    try {
      return events.accept(StorageEvents.parse(message.body()));
    } catch (IllegalArgumentException e) {
      events.countInvalid();
      LOG.debug("Message {} is no storage event", message.messageId(), e);
      return CompletableFuture.completedFuture(null);
    }
  }

  /** A message that is not deleted comes again, which does no harm. */
  private void delete(List<Message> messages) {
    List<DeleteMessageBatchRequestEntry> entries =
        IntStream.range(0, messages.size())
            .mapToObj(
                i ->
                    DeleteMessageBatchRequestEntry.builder()
                        .id(Integer.toString(i))
                        .receiptHandle(messages.get(i).receiptHandle())
                        .build())
            .toList();
    try {
      // SQS answers 200 even if it deletes none of them.
      sqs
          .deleteMessageBatch(request -> request.queueUrl(queueUrl).entries(entries))
          .failed()
          .stream()
          .findFirst()
          .ifPresent(
              entry ->
                  report("delete from", new IllegalStateException("SQS answered " + entry.code())));
    } catch (RuntimeException e) {
      report("delete from", e);
    }
  }

  private void report(String action, Throwable e) {
    if (!closed) {
      meters.noteFailure(action + " the queue " + queueUrl, e);
    }
  }

  @Override
  public void close() {
    closed = true;
    calls.close();
    sqs.close();
  }
}
