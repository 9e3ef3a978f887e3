package io.deltaberg.auth.vending;

import io.deltaberg.config.error.InvalidSettingException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns on credential vending for a warehouse.
 *
 * @param roleArn S3: the role that is assumed, narrowed to one table
 * @param externalId S3: what the role's trust policy demands, if anything
 * @param kmsKeys S3: ARNs of the KMS keys that encrypt the tables
 * @param stsEndpoint S3 and GCS: replaces the address of the token service
 * @param clientEndpoint the store's address for clients, if it differs from the server's
 */
public record VendingSettings(
    @Nullable String roleArn,
    @Nullable String externalId,
    @Nullable List<String> kmsKeys,
    @Nullable URI stsEndpoint,
    @Nullable URI clientEndpoint,
    @Nullable Duration lifetime) {

  public VendingSettings {
    if (roleArn != null && !roleArn.matches("arn:[^:]+:iam:.+")) {
      throw new InvalidSettingException(
          "role-arn", "role-arn must look like arn:aws:iam::123456789012:role/reader");
    }
    if (lifetime != null
        && (lifetime.compareTo(Duration.ofMinutes(20)) < 0
            || lifetime.compareTo(Duration.ofHours(12)) > 0)) {
      throw new InvalidSettingException("lifetime", "lifetime must be from 20m to 12h");
    }
    requireHttp("sts-endpoint", stsEndpoint);
    requireHttp("client-endpoint", clientEndpoint);
    kmsKeys = kmsKeys == null ? null : List.copyOf(kmsKeys);
  }

  private static void requireHttp(String key, @Nullable URI url) {
    if (url != null && !url.toString().matches("https?://[^/@?#]+(/[^?#]*)?")) {
      throw new InvalidSettingException(
          key, key + " must be an http:// or https:// URL without a user name or query");
    }
  }

  public boolean hasS3Keys() {
    return roleArn != null || externalId != null || kmsKeys != null;
  }

  public Duration lifetimeOrDefault() {
    return Objects.requireNonNullElse(lifetime, Duration.ofHours(1));
  }

  @Override
  public String toString() {
    return "VendingSettings[roleArn=%s, lifetime=%s]".formatted(roleArn, lifetime);
  }
}
