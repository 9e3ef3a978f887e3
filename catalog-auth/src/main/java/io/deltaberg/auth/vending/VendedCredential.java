package io.deltaberg.auth.vending;

import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A storage credential as Iceberg clients take it.
 *
 * @param prefix the locations for which a client should use it; it may open fewer
 * @param config the client's I/O properties, the expiry included
 * @param refreshEndpointKey the property that tells a client where to renew it
 */
public record VendedCredential(
    String prefix, Map<String, String> config, Instant expiresAt, String refreshEndpointKey) {

  public VendedCredential {
    config = Collections.unmodifiableMap(new TreeMap<>(config));
  }

  /** The properties for a reply's {@code config} and its {@code storage-credentials} entry. */
  public Map<String, String> configWithRefreshEndpoint(String endpoint) {
    Map<String, String> all = new TreeMap<>(config);
    all.put(refreshEndpointKey, endpoint);
    return all;
  }

  /** The secret among the properties. */
  public TableCredential secret() {
    if (config.containsKey("s3.session-token")) {
      return new TableCredential.AwsSession(
          value("s3.access-key-id"), value("s3.secret-access-key"), value("s3.session-token"));
    }
    return config.containsKey("adls.sas-token")
        ? new TableCredential.AzureSas(value("adls.sas-token"))
        : new TableCredential.BearerToken(value("gcs.oauth2.token"));
  }

  private String value(String key) {
    return Objects.requireNonNull(config.get(key), key);
  }

  @Override
  public String toString() {
    return "VendedCredential[prefix=%s, expiresAt=%s]".formatted(prefix, expiresAt);
  }
}
