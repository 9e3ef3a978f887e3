package io.deltaberg.storage.s3;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.S3Vendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/** AWS clients that act under a warehouse's identity. */
public final class Aws {
  private final StorageSettings settings;
  private final Region region;

  public Aws(StorageSettings settings) {
    this.settings = settings;
    this.region = settings.region() == null ? defaultRegion() : Region.of(settings.region());
  }

  private static Region defaultRegion() {
    try {
      return new DefaultAwsRegionProviderChain().getRegion();
    } catch (SdkClientException noneConfigured) {
      // AWS redirects from here to the bucket's region, and compatible stores accept it.
      return Region.US_EAST_1;
    }
  }

  /** The warehouse's identity, for any AWS client. */
  public AwsCredentialsProvider credentials() {
    AwsCredentialsProvider own =
        settings.accessKeyId() == null
            ? DefaultCredentialsProvider.builder().build()
            : StaticCredentialsProvider.create(
                AwsBasicCredentials.create(settings.accessKeyId(), settings.secretAccessKey()));
    if (settings.roleArn() == null) {
      return own;
    }
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(sts(own, stsOfStore()))
        .refreshRequest(request -> request.roleArn(settings.roleArn()).roleSessionName("deltaberg"))
        .build();
  }

  public Bucket bucket(String name) {
    S3Client client =
        S3Client.builder()
            .region(region)
            .crossRegionAccessEnabled(settings.endpoint() == null)
            .endpointOverride(settings.endpoint())
            .forcePathStyle(settings.usesPathStyle())
            .credentialsProvider(credentials())
            .httpClientBuilder(http())
            .overrideConfiguration(
                all ->
                    all.retryStrategy(retries())
                        .addExecutionInterceptor(new S3ReplyCheck(stsOfStore() == null)))
            // Many compatible stores reject trailing checksums; uploads carry Content-MD5 instead.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
            .build();
    return new S3Bucket(client, name);
  }

  public CredentialVendor vendor(VendingSettings vending) {
    URI stsEndpoint = vending.stsEndpoint() == null ? stsOfStore() : vending.stsEndpoint();
    if (vending.roleArn() == null && stsOfStore() == null) {
      throw new IllegalArgumentException("vending on S3 needs role-arn");
    }
    URI endpoint =
        vending.clientEndpoint() == null ? settings.endpoint() : vending.clientEndpoint();
    return new S3Vendor(
        sts(credentials(), stsEndpoint),
        vending,
        new S3Vendor.Store(region.id(), endpoint, settings.usesPathStyle()));
  }

  /** Compatible stores answer STS at their own address; AWS's private S3 endpoints do not. */
  private @Nullable URI stsOfStore() {
    URI endpoint = settings.endpoint();
    return endpoint == null || endpoint.getAuthority().contains(".amazonaws.com") ? null : endpoint;
  }

  private StsClient sts(AwsCredentialsProvider credentials, @Nullable URI endpoint) {
    return StsClient.builder()
        .region(region)
        .endpointOverride(endpoint)
        .credentialsProvider(credentials)
        .httpClientBuilder(http())
        .overrideConfiguration(all -> all.retryStrategy(retries()))
        .build();
  }

  private Apache5HttpClient.Builder http() {
    return Apache5HttpClient.builder()
        .maxConnections(Bucket.CONNECTIONS)
        .connectionTimeout(settings.timeoutOrDefault())
        .connectionAcquisitionTimeout(settings.timeoutOrDefault())
        .socketTimeout(settings.timeoutOrDefault());
  }

  private static RetryStrategy retries() {
    return AwsRetryStrategy.standardRetryStrategy().toBuilder()
        .maxAttempts(Bucket.ATTEMPTS)
        .throttlingBackoffStrategy(
            BackoffStrategy.exponentialDelay(Duration.ofMillis(250), Duration.ofSeconds(2)))
        // S3 asks for a retry when two conditional writes overlap.
        .retryOnException(
            e ->
                e instanceof AwsServiceException answer
                    && S3Bucket.code(answer).equals("ConditionalRequestConflict"))
        .build();
  }
}
