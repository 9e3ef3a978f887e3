package io.deltaberg.config;

import io.deltaberg.config.error.InvalidSettingException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a warehouse's object store. Without an identity here, the SDK's default chain
 * supplies one.
 *
 * @param region S3
 * @param endpoint replaces the cloud's own address
 * @param pathStyle S3: puts the bucket in the path instead of the host name
 * @param accessKeyId S3, with {@code secretAccessKey}
 * @param roleArn S3: a role that the server assumes for its own access
 * @param accountKey Azure: the storage account's shared key
 * @param clientId Azure: a user-assigned managed identity or workload identity
 * @param credentialsFile GCS: a service account's key file
 * @param timeout how long a connection may stay silent
 * @param encryption S3: the value of {@code x-amz-server-side-encryption} on each write
 * @param kmsKey S3: the key for those writes, which implies {@code aws:kms}
 * @param requesterPays S3: accepts the charges of a Requester Pays bucket
 */
public record StorageSettings(
    @Nullable String region,
    @Nullable URI endpoint,
    @Nullable Boolean pathStyle,
    @Nullable String accessKeyId,
    @Nullable String secretAccessKey,
    @Nullable String roleArn,
    @Nullable String accountKey,
    @Nullable String clientId,
    @Nullable String credentialsFile,
    @Nullable Duration timeout,
    @Nullable String encryption,
    @Nullable String kmsKey,
    @Nullable Boolean requesterPays) {

  public static final StorageSettings DEFAULTS =
      new StorageSettings(
          null, null, null, null, null, null, null, null, null, null, null, null, null);

  public StorageSettings {
    if (endpoint != null && !endpoint.toString().matches("https?://[^/@?#]+(/[^?#]*)?")) {
      throw new InvalidSettingException(
          "endpoint", "endpoint must be an http:// or https:// URL without a user name or query");
    }
    if ((accessKeyId == null) != (secretAccessKey == null)) {
      throw new InvalidSettingException(
          accessKeyId != null ? "access-key-id" : "secret-access-key",
          "access-key-id and secret-access-key go together");
    }
    if (accountKey != null && clientId != null) {
      throw new InvalidSettingException("account-key", "give account-key or client-id, not both");
    }
    if (encryption != null && !encryption.matches("AES256|aws:kms|aws:kms:dsse")) {
      throw new InvalidSettingException(
          "encryption", "encryption must be AES256, aws:kms or aws:kms:dsse");
    }
    if (kmsKey != null && "AES256".equals(encryption)) {
      throw new InvalidSettingException("kms-key", "kms-key cannot be used with AES256");
    }
    if (timeout != null && (timeout.toSeconds() < 1 || timeout.toSeconds() > 3600)) {
      throw new InvalidSettingException("timeout", "timeout must be from 1s to 1h");
    }
  }

  /** A store as a client is told of it, with no identity. */
  public static StorageSettings ofAddress(
      @Nullable String region, @Nullable String endpoint, boolean pathStyle, Duration timeout) {
    return new StorageSettings(
        region,
        endpoint == null ? null : URI.create(endpoint),
        pathStyle,
        null,
        null,
        null,
        null,
        null,
        null,
        timeout,
        null,
        null,
        null);
  }

  public boolean usesPathStyle() {
    return Boolean.TRUE.equals(pathStyle);
  }

  public Duration timeoutOrDefault() {
    return Objects.requireNonNullElse(timeout, Duration.ofSeconds(10));
  }

  /** The longest that a small call takes in all. It leaves time to retry after one silence. */
  public Duration deadline() {
    return timeoutOrDefault().plusSeconds(10);
  }

  @Override
  public String toString() {
    return "StorageSettings[region=%s, endpoint=%s]".formatted(region, endpoint);
  }
}
