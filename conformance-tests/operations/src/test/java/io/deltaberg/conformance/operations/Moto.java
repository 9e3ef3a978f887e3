package io.deltaberg.conformance.operations;

import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.operations.Recording.Target;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.Event;
import software.amazon.awssdk.services.s3.model.NotificationConfiguration;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** Moto on loopback, with one queue that each of its buckets notifies by a different path. */
final class Moto implements AutoCloseable {
  private static final String QUEUE_ARN = "arn:aws:sqs:us-east-1:123456789012:commits";

  private final Daemon daemon;
  private final S3Client s3;
  private final SqsClient sqs;
  private final String queueUrl;

  Moto() throws IOException, InterruptedException {
    daemon = Daemon.moto();
    s3 =
        client(
            S3Client.builder()
                .forcePathStyle(true)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED));
    sqs = client(SqsClient.builder());
    queueUrl = createQueue("commits");
  }

  String createQueue(String name) {
    return sqs.createQueue(queue -> queue.queueName(name)).queueUrl();
  }

  private <B extends AwsClientBuilder<B, C>, C> C client(B builder) {
    return builder
        .endpointOverride(URI.create(daemon.endpoint()))
        .region(Region.US_EAST_1)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("testing", "testing")))
        .build();
  }

  String storageSettings() {
    return """
        {region: us-east-1, endpoint: "%s", path-style: true, \
        access-key-id: testing, secret-access-key: testing}\
        """
        .formatted(daemon.endpoint());
  }

  String queueUrl() {
    return queueUrl;
  }

  void createBucketThatNotifiesDirectly(String bucket) {
    createBucket(
        bucket,
        NotificationConfiguration.builder()
            .queueConfigurations(to -> to.queueArn(QUEUE_ARN).events(Event.S3_OBJECT_CREATED)));
  }

  void createBucketThatNotifiesThroughSns(String bucket) {
    try (SnsClient sns = client(SnsClient.builder())) {
      String topic = sns.createTopic(create -> create.name(bucket)).topicArn();
      sns.subscribe(to -> to.topicArn(topic).protocol("sqs").endpoint(QUEUE_ARN));
      createBucket(
          bucket,
          NotificationConfiguration.builder()
              .topicConfigurations(to -> to.topicArn(topic).events(Event.S3_OBJECT_CREATED)));
    }
  }

  void createBucketThatNotifiesThroughEventBridge(String bucket) {
    try (EventBridgeClient bridge = client(EventBridgeClient.builder())) {
      bridge.putRule(rule -> rule.name(bucket).eventPattern("{\"source\": [\"aws.s3\"]}"));
      bridge.putTargets(put -> put.rule(bucket).targets(to -> to.id("queue").arn(QUEUE_ARN)));
    }
    createBucket(bucket, NotificationConfiguration.builder().eventBridgeConfiguration(on -> {}));
  }

  private void createBucket(String bucket, NotificationConfiguration.Builder notifications) {
    s3.createBucket(create -> create.bucket(bucket));
    s3.putBucketNotificationConfiguration(
        put -> put.bucket(bucket).notificationConfiguration(notifications.build()));
  }

  Target table(String bucket, String folder) {
    return (path, file) -> s3.putObject(put -> put.bucket(bucket).key(folder + "/" + path), file);
  }

  String read(String bucket, String key) {
    return s3.getObjectAsBytes(get -> get.bucket(bucket).key(key)).asUtf8String();
  }

  void send(String queue, String message) {
    sqs.sendMessage(send -> send.queueUrl(queue).messageBody(message));
  }

  /** Messages that wait, and those that were received and not deleted. */
  int messagesLeft() {
    Map<QueueAttributeName, String> counts =
        sqs.getQueueAttributes(get -> get.queueUrl(queueUrl).attributeNames(QueueAttributeName.ALL))
            .attributes();
    return Integer.parseInt(counts.get(QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES))
        + Integer.parseInt(
            counts.get(QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE));
  }

  @Override
  public void close() {
    s3.close();
    sqs.close();
    daemon.close();
  }
}
