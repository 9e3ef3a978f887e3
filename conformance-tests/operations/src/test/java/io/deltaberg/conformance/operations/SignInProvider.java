package io.deltaberg.conformance.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;

/** An OIDC provider on loopback, which gives its key at every path and signs tokens for users. */
final class SignInProvider implements AutoCloseable {
  private final KeyPair key;
  private final HttpServer server;

  SignInProvider() throws IOException, GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    key = generator.generateKeyPair();
    byte[] modulus = ((RSAPublicKey) key.getPublic()).getModulus().toByteArray();
    String keys =
        "{\"keys\":[{\"kty\":\"RSA\",\"e\":\"AQAB\",\"n\":\"%s\"}]}"
            .formatted(encode(Arrays.copyOfRange(modulus, 1, modulus.length)));
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(keys.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
  }

  String issuer() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  String token(String user, Instant expiry) throws GeneralSecurityException {
    String claims =
        "{\"iss\":\"%s\",\"aud\":\"deltaberg\",\"sub\":\"%s\",\"exp\":%d}"
            .formatted(issuer(), user, expiry.getEpochSecond());
    String signed =
        encode("{\"alg\":\"RS256\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
    Signature signature = Signature.getInstance("SHA256withRSA");
    signature.initSign(key.getPrivate());
    signature.update(signed.getBytes(UTF_8));
    return signed + "." + encode(signature.sign());
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
