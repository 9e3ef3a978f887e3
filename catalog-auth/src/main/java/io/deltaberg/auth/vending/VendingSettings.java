package io.deltaberg.auth.vending;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns on credential vending for a warehouse. All keys but {@code lifetime} are for S3.
 *
 * @param roleArn the role that is assumed, narrowed to one table
 * @param externalId what the role's trust policy demands, if anything
 * @param kmsKeys ARNs of the KMS keys that encrypt the tables
 * @param stsEndpoint defaults to the storage endpoint if there is one, else to AWS's own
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
      throw new IllegalArgumentException(
          "role-arn must look like arn:aws:iam::123456789012:role/reader");
    }
    if (lifetime != null
        && (lifetime.compareTo(Duration.ofMinutes(20)) < 0
            || lifetime.compareTo(Duration.ofHours(12)) > 0)) {
      throw new IllegalArgumentException("lifetime must be from 20m to 12h");
    }
    requireHttp("sts-endpoint", stsEndpoint);
    requireHttp("client-endpoint", clientEndpoint);
    kmsKeys = kmsKeys == null ? null : List.copyOf(kmsKeys);
  }

  private static void requireHttp(String key, @Nullable URI url) {
    if (url != null && !url.toString().matches("https?://[^/@?#]+(/[^?#]*)?")) {
      throw new IllegalArgumentException(
          key + " must be an http:// or https:// URL without a user name or query");
    }
  }

  public Duration lifetimeOrDefault() {
    return Objects.requireNonNullElse(lifetime, Duration.ofHours(1));
  }

  @Override
  public String toString() {
    return "VendingSettings[roleArn=%s, lifetime=%s]".formatted(roleArn, lifetime);
  }
}
