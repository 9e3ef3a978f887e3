package io.deltaberg.conformance.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** OpenID discovery and keys on loopback, for issuers named by the first segment of the path. */
final class IdentityProvider implements AutoCloseable {
  /** The issuer that answers every request with an error. */
  static final String DOWN = "down";

  final List<String> requestedPaths = new CopyOnWriteArrayList<>();
  final List<RSAKey> keys = new CopyOnWriteArrayList<>();

  private final HttpServer server;

  IdentityProvider() throws IOException, JOSEException {
    keys.add(newKey("first"));
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          requestedPaths.add(path);
          String name = path.split("/")[1];
          String document =
              path.endsWith("/.well-known/openid-configuration")
                  ? "{\"issuer\":\"%1$s\",\"jwks_uri\":\"%1$s/keys\"}".formatted(issuer(name))
                  : new JWKSet(List.copyOf(keys)).toString();
          exchange.sendResponseHeaders(name.equals(DOWN) ? 503 : 200, 0);
          exchange.getResponseBody().write(document.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
  }

  String issuer(String name) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + name;
  }

  JWTClaimsSet.Builder claims(String issuerName, String subject) {
    return new JWTClaimsSet.Builder()
        .issuer(issuer(issuerName))
        .audience("deltaberg")
        .subject(subject)
        .expirationTime(Date.from(Instant.now().plusSeconds(3600)));
  }

  String sign(JWTClaimsSet.Builder claims) throws JOSEException {
    return sign(claims, keys.get(0));
  }

  static String sign(JWTClaimsSet.Builder claims, RSAKey key) throws JOSEException {
    SignedJWT token =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build(),
            claims.build());
    token.sign(new RSASSASigner(key));
    return token.serialize();
  }

  static RSAKey newKey(String id) throws JOSEException {
    return new RSAKeyGenerator(2048).keyID(id).generate();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
