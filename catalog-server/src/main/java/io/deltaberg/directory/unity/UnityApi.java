package io.deltaberg.directory.unity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.config.CatalogSettings;
import java.net.URI;
import java.net.URLEncoder;
import java.time.InstantSource;
import java.util.List;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.jspecify.annotations.Nullable;

/** Calls to Unity Catalog's REST API under our identity. Thread-safe. */
final class UnityApi implements AutoCloseable {
  private static final String BASE = "/api/2.1/unity-catalog";

  private final String root;
  private final UnityTransport transport;
  private final @Nullable String fixedToken;
  private final @Nullable OAuthClient oauth;

  UnityApi(CatalogSettings settings, InstantSource clock) {
    // Other programs take the API's whole address, so people paste that too.
    this.root = requireNonNull(settings.uri()).toString().replaceFirst("(" + BASE + ")?/*$", "");
    this.transport = new UnityTransport(settings.timeoutOrDefault(), clock);
    this.fixedToken = settings.token();
    this.oauth =
        settings.clientId() == null
            ? null
            : new OAuthClient(
                transport,
                root,
                settings.clientId(),
                requireNonNull(settings.clientSecret()),
                clock);
  }

  /**
   * @param path with a {@code {}} for each value, which stays text whatever it holds
   */
  UnityReply get(String path, String... values) {
    String[] parts = path.split("\\{}", -1);
    StringBuilder filled = new StringBuilder(parts[0]);
    for (int i = 0; i < values.length; i++) {
      filled.append(URLEncoder.encode(values[i], UTF_8).replace("+", "%20")).append(parts[i + 1]);
    }
    return send("GET", filled.toString(), null);
  }

  UnityReply send(String method, String path, @Nullable JsonNode body) {
    if (oauth == null) {
      return send(method, path, body, fixedToken);
    }
    String token = oauth.token();
    UnityReply reply = send(method, path, body, token);
    if (reply.status() != 401) {
      return reply;
    }
    oauth.discard(token);
    return send(method, path, body, oauth.token());
  }

  private UnityReply send(
      String method, String path, @Nullable JsonNode body, @Nullable String token) {
    HttpUriRequestBase request = new HttpUriRequestBase(method, URI.create(root + BASE + path));
    if (token != null) {
      request.setHeader("Authorization", "Bearer " + token);
    }
    if (body != null) {
      request.setEntity(new StringEntity(body.toString(), ContentType.APPLICATION_JSON));
    }
    return transport.send(request, token == null ? List.of() : List.of(token));
  }

  @Override
  public void close() {
    transport.close();
  }
}
