package io.deltaberg.directory.unity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.directory.metastore.MetastoreCalls;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.jspecify.annotations.Nullable;

/** Gets and renews the access token of a Databricks service principal. Thread-safe. */
final class OAuthClient {
  private static final long USUAL_SECONDS = 3600;
  private static final long MAX_SECONDS = 24 * 3600;

  private record Token(String text, Instant renewAt) {}

  private final UnityTransport transport;
  private final String root;
  private final String secret;
  private final String basic;
  private final InstantSource clock;
  private final MetastoreCalls calls;
  private volatile @Nullable Token token;

  OAuthClient(
      UnityTransport transport, String root, String id, String secret, InstantSource clock) {
    this.transport = transport;
    this.root = root;
    this.secret = secret;
    this.basic = Base64.getEncoder().encodeToString((id + ":" + secret).getBytes(UTF_8));
    this.clock = clock;
    this.calls = new MetastoreCalls(clock);
  }

  String token() {
    Token held = token;
    return held != null && clock.instant().isBefore(held.renewAt())
        ? held.text()
        : calls.shared(this, this::fetch);
  }

  /** Makes the next call get a new token, unless another thread has already got one. */
  void discard(String rejected) {
    Token held = token;
    if (held != null && held.text().equals(rejected)) {
      token = null;
    }
  }

  private String fetch() {
    HttpPost request = new HttpPost(tokenEndpoint());
    request.setHeader("Authorization", "Basic " + basic);
    request.setEntity(
        new StringEntity(
            "grant_type=client_credentials&scope=all-apis",
            ContentType.APPLICATION_FORM_URLENCODED));
    Instant askedAt = clock.instant();
    JsonNode issued = success(transport.send(request, List.of(basic, secret)));
    String text = UnityReply.text(issued, "access_token");
    if (!text.matches("\\p{Graph}+")) {
      throw UnityReply.nonsense("its access_token cannot be sent in a header");
    }
    long seconds = Math.min(issued.path("expires_in").asLong(USUAL_SECONDS), MAX_SECONDS);
    token = new Token(text, askedAt.plusSeconds(Math.max(0, seconds) * 3 / 4));
    return text;
  }

  private URI tokenEndpoint() {
    HttpGet request = new HttpGet(root + "/oidc/.well-known/oauth-authorization-server");
    String endpoint =
        UnityReply.text(success(transport.send(request, List.of())), "token_endpoint");
    if (!endpoint.startsWith("https://") && !endpoint.startsWith(root + "/")) {
      throw UnityReply.nonsense("its token_endpoint is on another host, without TLS");
    }
    try {
      return new URI(endpoint);
    } catch (URISyntaxException e) {
      throw UnityReply.nonsense("its token_endpoint is no URL");
    }
  }

  /** A failed login says nothing about the table that was asked for, so it is never a denial. */
  private static JsonNode success(UnityReply reply) {
    if (reply.status() != 200) {
      throw new MetastoreUnavailableException(
          "Cannot get a token with catalog.client-id and client-secret. " + reply.description(),
          null);
    }
    return reply.json();
  }
}
