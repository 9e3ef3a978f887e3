package io.deltaberg.storage.s3;

import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import java.net.ProxySelector;
import java.time.Duration;
import org.apache.hc.client5.http.impl.auth.SystemDefaultCredentialsProvider;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import software.amazon.awssdk.http.SdkHttpService;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;

/**
 * The HTTP client of every AWS client. Left alone, the SDK reads the proxy variables by rules of
 * its own, and ignores {@code HTTPS_PROXY}. This one follows the JVM's, as the other clouds do. The
 * SDK also loads this class by name, for the clients that its credential chain builds.
 */
public final class AwsTransport implements SdkHttpService {
  @Override
  public Apache5HttpClient.Builder createHttpClientBuilder() {
    return builder(StorageSettings.DEFAULTS.timeoutOrDefault());
  }

  /**
   * @param timeout how long a connection may stay silent
   */
  public static Apache5HttpClient.Builder builder(Duration timeout) {
    return Apache5HttpClient.builder()
        .proxyConfiguration(
            ProxyConfiguration.builder()
                .useSystemPropertyValues(false)
                .useEnvironmentVariableValues(false)
                .build())
        .httpRoutePlanner(new SystemDefaultRoutePlanner(ProxySelector.getDefault()))
        .credentialsProvider(new SystemDefaultCredentialsProvider())
        // Waiting for leave to send a body would double the round trips of every small upload.
        .expectContinueEnabled(false)
        .maxConnections(Bucket.CONNECTIONS)
        .connectionTimeout(timeout)
        .connectionAcquisitionTimeout(timeout)
        .socketTimeout(timeout);
  }
}
