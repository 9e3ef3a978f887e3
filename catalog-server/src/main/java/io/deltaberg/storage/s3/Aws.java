package io.deltaberg.storage.s3;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.S3Vendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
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

  public Region region() {
    return region;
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
    StsClient sts = sts(own, stsOfStore());
    return new AssumedRole(
        StsAssumeRoleCredentialsProvider.builder()
            .stsClient(sts)
            .refreshRequest(
                request -> request.roleArn(settings.roleArn()).roleSessionName("deltaberg"))
            .build(),
        sts);
  }

  /** A client closes its credentials, but the SDK's provider would leave its STS client open. */
  private record AssumedRole(StsAssumeRoleCredentialsProvider role, StsClient sts)
      implements AwsCredentialsProvider, AutoCloseable {
    @Override
    public AwsCredentials resolveCredentials() {
      return role.resolveCredentials();
    }

    @Override
    public void close() {
      try (sts) {
        role.close();
      }
    }
  }

  public Bucket bucket(String name) {
    if (name.matches(".*--xa?-s3")) {
      throw new IllegalArgumentException(
          name
              + " is a directory bucket (S3 Express One Zone), which cannot list a Delta log from a given version. Use a general purpose bucket");
    }
    return bucket(name, credentials(), /* followsRedirects= */ settings.endpoint() == null);
  }

  private Bucket bucket(String name, AwsCredentialsProvider credentials, boolean followsRedirects) {
    SdkHttpClient http = AwsTransport.builder(settings.timeoutOrDefault()).build();
    BucketRoute route = new BucketRoute();
    S3ClientBuilder s3 =
        s3(credentials).httpClient(http).crossRegionAccessEnabled(followsRedirects);
    s3.overrideConfiguration(
        s3.overrideConfiguration().toBuilder().addExecutionInterceptor(route).build());
    return new S3Bucket(
        s3.build(),
        new DirectCalls(http, route, new S3RequestHeaders(settings), credentials),
        name);
  }

  /** The bucket as an Iceberg client reaches it, which knows nothing but a vended configuration. */
  public static Bucket asClient(String name, Map<String, String> vended, Duration timeout) {
    StorageSettings told =
        StorageSettings.ofAddress(
            vended.get("client.region"),
            vended.get("s3.endpoint"),
            Boolean.parseBoolean(vended.get("s3.path-style-access")),
            timeout);
    AwsCredentials keys =
        AwsSessionCredentials.create(
            vended.get("s3.access-key-id"),
            vended.get("s3.secret-access-key"),
            vended.get("s3.session-token"));
    return new Aws(told)
        .bucket(name, StaticCredentialsProvider.create(keys), /* followsRedirects= */ false);
  }

  private S3ClientBuilder s3(AwsCredentialsProvider credentials) {
    return S3Client.builder()
        .region(region)
        .endpointOverride(settings.endpoint())
        .forcePathStyle(settings.usesPathStyle())
        .credentialsProvider(credentials)
        .overrideConfiguration(
            all ->
                all.retryStrategy(retries())
                    .addExecutionInterceptor(new S3RequestHeaders(settings))
                    .addExecutionInterceptor(new S3ReplyCheck(stsOfStore() == null)))
        // Many compatible stores reject trailing checksums; uploads carry Content-MD5 instead.
        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
        .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
  }

  public CredentialVendor vendor(VendingSettings vending) {
    URI stsEndpoint = vending.stsEndpoint() == null ? stsOfStore() : vending.stsEndpoint();
    if (vending.roleArn() == null && stsOfStore() == null) {
      throw new IllegalArgumentException("vending on S3 needs role-arn");
    }
    URI endpoint =
        vending.clientEndpoint() == null ? settings.endpoint() : vending.clientEndpoint();
    boolean isAws = isAws(settings.endpoint()) || isAws(stsEndpoint);
    return new S3Vendor(
        sts(credentials(), stsEndpoint),
        vending,
        new BucketAddresses(
            s3(credentials())
                .httpClientBuilder(AwsTransport.builder(settings.timeoutOrDefault()))
                .build(),
            settings,
            endpoint,
            isAws));
  }

  private static boolean isAws(@Nullable URI endpoint) {
    return endpoint == null
        || endpoint.getAuthority().matches(".*[.](amazonaws[.]com([.]cn)?|api[.]aws)(:[0-9]+)?");
  }

  /** Compatible stores answer STS at their own address; AWS's private S3 endpoints do not. */
  private @Nullable URI stsOfStore() {
    return isAws(settings.endpoint()) ? null : settings.endpoint();
  }

  private StsClient sts(AwsCredentialsProvider credentials, @Nullable URI endpoint) {
    return StsClient.builder()
        .region(region)
        .endpointOverride(endpoint)
        .credentialsProvider(credentials)
        .httpClientBuilder(AwsTransport.builder(settings.timeoutOrDefault()))
        .overrideConfiguration(all -> all.retryStrategy(retries()))
        .build();
  }

  private static RetryStrategy retries() {
    return AwsRetryStrategy.standardRetryStrategy().toBuilder()
        .maxAttempts(Bucket.ATTEMPTS)
        .throttlingBackoffStrategy(
            BackoffStrategy.exponentialDelay(Duration.ofMillis(250), Duration.ofSeconds(2)))
        .build();
  }
}
