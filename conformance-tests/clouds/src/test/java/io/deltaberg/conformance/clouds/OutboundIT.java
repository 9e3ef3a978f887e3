package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.sun.net.httpserver.HttpServer;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ServerProcess;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Every outbound client, behind a proxy that is the only way to names that resolve nowhere. */
@ExtendWith(CloudLakes.Shared.class)
final class OutboundIT {
  @Test
  void usesTheProxyAndTheAuthorityThatTheEnvironmentNames(CloudLakes lakes, @TempDir Path folder)
      throws Exception {
    Programs.requireOnlyLoopback();
    RSAKey key = new RSAKeyGenerator(2048).generate();
    HttpServer provider =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    provider.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(new JWKSet(key).toString().getBytes(UTF_8));
          }
        });
    provider.start();
    String settings =
        """
        warehouses:
          s3:
            location: s3://lake/s3
            storage: {endpoint: 'https://bucket.test:%1$d', path-style: true, region: us-east-1, %7$s}
            vending: {sts-endpoint: 'https://sts.test:%1$d'}
          direct:
            location: s3://lake/apart
            storage: {endpoint: 'https://exempt.test:%1$d', path-style: true, region: us-east-1, %7$s}
          azure:
            location: abfss://lake@account.dfs.core.windows.net/azure
            storage: {endpoint: 'https://account.blob.azure.test:%2$d', account-key: '%3$s'}
          gcs:
            location: gs://lake/gcs
            storage: {endpoint: 'https://gcs.test:%4$d', credentials-file: '%5$s'}
            vending: {sts-endpoint: 'https://exchange.test:%4$d'}
          unity:
            catalog: {type: unity, uri: 'https://unity.test:%6$d', name: main, token: t}
            allowed-locations: [s3://lake/unity]
            metadata-root: s3://lake/unity-metadata
            storage: {endpoint: 'https://bucket.test:%1$d', region: us-east-1, %7$s}
          glue:
            catalog: {type: glue, endpoint: 'https://glue.test:%6$d', region: us-east-1}
            allowed-locations: [s3://lake/glue]
            storage: {endpoint: 'https://bucket.test:%1$d', region: us-east-1, %7$s}
          chain:
            location: s3://lake/chain
            storage: {endpoint: 'https://bucket.test:%1$d', path-style: true, region: us-east-1}
        auth:
          oidc: [{issuer: 'https://login.test', audience: a, jwks-uri: 'https://login.test:%6$d'}]
          grants: [{to: 'user:u', read: ['*']}]
        """
            .formatted(
                port(lakes, "s3"),
                port(lakes, "azure"),
                AzuriteStore.KEY,
                port(lakes, "gcs"),
                lakes.gcs.keyFile(),
                provider.getAddress().getPort(),
                "access-key-id: %s, secret-access-key: %s"
                    .formatted(Minio.ACCESS_KEY, Minio.SECRET_KEY));
    Path config = Files.writeString(folder.resolve("settings.yaml"), settings);
    JWSObject token =
        new JWSObject(
            new JWSHeader(JWSAlgorithm.RS256),
            new Payload(
                Map.of(
                    "iss", "https://login.test", "aud", "a", "sub", "u", "exp", 9_999_999_999L)));
    token.sign(new RSASSASigner(key));

    try (TlsProxy proxy = new TlsProxy()) {
      Map<String, String> environment = new HashMap<>();
      // For these, the SDK's credential chain builds an STS client of its own.
      environment.put("AWS_REGION", Minio.REGION);
      environment.put("AWS_ACCESS_KEY_ID", "");
      environment.put("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/server");
      environment.put(
          "AWS_WEB_IDENTITY_TOKEN_FILE",
          Files.writeString(folder.resolve("token"), "token").toString());
      environment.put(
          "AWS_ENDPOINT_URL_STS", "https://identity.test:" + provider.getAddress().getPort());
      environment.put("https_proxy", proxy.url());
      environment.put("no_proxy", "exempt.test");
      environment.put(
          "SSL_CERT_FILE",
          Files.writeString(folder.resolve("ca.pem"), proxy.authorityPem()).toString());
      try (ServerProcess server =
          ServerProcess.start(
              List.of("serve", "--port", "0", "--config", config.toString()), environment)) {
        Client client = new Client(server, token.serialize());
        for (String warehouse : List.of("s3", "azure", "gcs")) {
          client.json(lakes.create(warehouse, "proxied", 1));
        }
        // Nothing behind these names answers as it should. That they are reached is enough.
        List.of("unity", "glue", "chain")
            .forEach(name -> client.get("/v1/" + name + "/namespaces"));
        assertThat(client.get("/v1/direct/namespaces").statusCode()).isEqualTo(503);
        assertThat(server.output()).doesNotContain("p%40ss", "p@ss");
      }
      assertThat(proxy.hosts())
          .containsExactlyInAnyOrder(
              "login.test",
              "bucket.test",
              "sts.test",
              "account.blob.azure.test",
              "gcs.test",
              "exchange.test",
              "unity.test",
              "glue.test",
              "identity.test");
    } finally {
      provider.stop(0);
    }
  }

  private static int port(CloudLakes lakes, String warehouse) {
    return URI.create(lakes.proxy(warehouse).endpoint()).getPort();
  }
}
