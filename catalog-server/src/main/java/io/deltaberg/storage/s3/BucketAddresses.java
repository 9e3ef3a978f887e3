package io.deltaberg.storage.s3;

import io.deltaberg.auth.vending.S3Vendor;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.config.StorageSettings;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Finds the region and endpoint that clients are told. The server follows S3's redirect to a
 * bucket's region, but clients do not, so they need the bucket's own.
 */
final class BucketAddresses implements S3Vendor.Stores {
  private static final String REGION_HEADER = "x-amz-bucket-region";

  private final S3Client s3;
  private final StorageSettings settings;
  private final @Nullable URI endpoint;
  private final boolean isAws;
  private final Map<String, String> regions = new ConcurrentHashMap<>();

  /**
   * @param s3 follows no redirect, and is closed with this
   * @param endpoint the store's address for clients; null for AWS's own
   */
  BucketAddresses(S3Client s3, StorageSettings settings, @Nullable URI endpoint, boolean isAws) {
    this.s3 = s3;
    this.settings = settings;
    this.endpoint = endpoint;
    this.isAws = isAws;
  }

  @Override
  public boolean isAws() {
    return isAws;
  }

  @Override
  public S3Vendor.Store holding(String bucket) {
    String region = region(bucket);
    if (endpoint == null && settings.usesPathStyle()) {
      // Given path-style access and no https endpoint, DuckDB sends the credential without TLS.
      String domain = region.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
      return new S3Vendor.Store(
          region, URI.create("https://s3.%s.%s".formatted(region, domain)), true);
    }
    return new S3Vendor.Store(region, endpoint, settings.usesPathStyle());
  }

  private String region(String bucket) {
    String own = s3.serviceClientConfiguration().region().id();
    if (settings.endpoint() != null) {
      // An endpoint serves one region, for which the server's own requests are signed.
      return own;
    }
    if (!regions.containsKey(bucket)) {
      ask(bucket).ifPresent(region -> regions.put(bucket, region));
    }
    return regions.getOrDefault(bucket, own);
  }

  /** S3 names the region in a redirect and in a denial too, so this needs no permission. */
  private Optional<String> ask(String bucket) {
    try {
      return Optional.ofNullable(s3.headBucket(request -> request.bucket(bucket)).bucketRegion());
    } catch (SdkException e) {
      if (e instanceof S3Exception answer
          && answer.statusCode() < 500
          && answer.awsErrorDetails() != null) {
        return answer.awsErrorDetails().sdkHttpResponse().firstMatchingHeader(REGION_HEADER);
      }
      throw new VendingException(
          "Cannot vend a credential: S3 did not say in which region the bucket %s is"
              .formatted(bucket),
          e);
    }
  }

  @Override
  public void close() {
    s3.close();
  }
}
