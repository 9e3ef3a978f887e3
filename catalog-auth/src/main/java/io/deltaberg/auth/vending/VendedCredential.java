package io.deltaberg.auth.vending;

import java.time.Instant;
import java.util.Collections;
import java.util.Map;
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

  @Override
  public String toString() {
    return "VendedCredential[prefix=%s, expiresAt=%s]".formatted(prefix, expiresAt);
  }
}
