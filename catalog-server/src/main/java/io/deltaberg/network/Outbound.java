package io.deltaberg.network;

import java.io.IOException;
import java.net.Authenticator;
import java.net.ProxySelector;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Applies the usual variables for proxies and certificates, which Java ignores. They become the
 * JVM's defaults, because the clouds' SDKs also build clients that cannot be given settings.
 */
public final class Outbound {
  private Outbound() {}

  /**
   * Must run before the first connection. A variable that cannot be used is reported and left out,
   * since it may be meant for other programs, and a lake on a local disk needs none of them.
   */
  public static void configure(Map<String, String> environment, Consumer<String> warnings) {
    // By name, so that the SDK is loaded only for a lake in S3.
    System.getProperties()
        .putIfAbsent(
            "software.amazon.awssdk.http.service.impl", "io.deltaberg.storage.s3.AwsTransport");

    EnvironmentProxies proxies =
        new EnvironmentProxies(environment, ProxySelector.getDefault(), warnings);
    if (!proxies.isEmpty()) {
      ProxySelector.setDefault(proxies);
      Authenticator.setDefault(proxies.authenticator());
      // The JDK otherwise refuses to send a proxy the password that the operator gave for it.
      System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
    }

    String authorities = environment.getOrDefault("SSL_CERT_FILE", "");
    if (!authorities.isEmpty()) {
      try {
        PrivateAuthorities.trust(Path.of(authorities));
      } catch (IOException | GeneralSecurityException e) {
        warnings.accept(
            "SSL_CERT_FILE is ignored, because %s is not a readable PEM file of certificates"
                .formatted(authorities));
      }
    }
  }
}
