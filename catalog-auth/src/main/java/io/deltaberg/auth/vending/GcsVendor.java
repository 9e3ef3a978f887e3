package io.deltaberg.auth.vending;

import com.google.api.client.http.HttpRequestFactory;
import com.google.api.client.http.HttpResponseException;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.StsRequestHandler;
import com.google.auth.oauth2.StsTokenExchangeRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Exchanges the server's token for a downscoped one. */
public final class GcsVendor implements CredentialVendor {
  private static final String ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";

  private static final Pattern ERROR_CODE =
      Pattern.compile("(?:Error code |\"error\": ?\")([a-z_]{1,40})");

  /** A downscoped token ends when its source does, so the source must be young. */
  private static final Duration LEAST_LEFT_IN_SOURCE = Duration.ofMinutes(30);

  private final GoogleCredentials source;
  private final HttpRequestFactory http;
  private final String exchangeUrl;
  private final @Nullable URI storeEndpoint;
  private final Clock clock;

  public GcsVendor(
      GoogleCredentials source,
      HttpRequestFactory http,
      @Nullable URI stsEndpoint,
      @Nullable URI storeEndpoint,
      Clock clock) {
    this.source = source;
    this.http = http;
    this.exchangeUrl =
        Objects.requireNonNullElse(stsEndpoint, URI.create("https://sts.googleapis.com"))
            .resolve("/v1/token")
            .toString();
    this.storeEndpoint = storeEndpoint;
    this.clock = clock;
  }

  @Override
  public VendedCredential vend(String tableLocation, String metadataFolder) {
    List<Folder> folders = Folder.of(tableLocation, metadataFolder);
    try {
      AccessToken own = youngSourceToken();
      StsTokenExchangeRequest request =
          StsTokenExchangeRequest.newBuilder(own.getTokenValue(), ACCESS_TOKEN)
              .setRequestTokenType(ACCESS_TOKEN)
              .build();
      AccessToken issued =
          StsRequestHandler.newBuilder(exchangeUrl, request, http)
              .setInternalOptions(AccessBoundary.toRead(folders))
              .build()
              .exchangeToken()
              .getAccessToken();
      // Google states the expiry only when the source is a service account.
      Instant expiry = expiry(issued.getExpirationTime() == null ? own : issued);
      return forClients(Folder.commonPrefix(folders), issued.getTokenValue(), expiry);
    } catch (IOException e) {
      throw VendingException.of(tableLocation, "Google's token exchange failed" + reason(e), e);
    }
  }

  /** Only the OAuth error code is passed on, because the rest of a reply may quote a token. */
  private static String reason(IOException failure) {
    Matcher code = ERROR_CODE.matcher(String.valueOf(failure.getMessage()));
    if (code.find()) {
      return " with " + code.group(1);
    }
    return failure instanceof HttpResponseException answer
        ? " with status " + answer.getStatusCode()
        : " (%s)".formatted(failure.getClass().getSimpleName());
  }

  @Override
  public VendedCredential passOn(String tableLocation, TableCredential issued, Instant expiresAt) {
    return forClients(tableLocation, ((TableCredential.BearerToken) issued).token(), expiresAt);
  }

  private VendedCredential forClients(String prefix, String token, Instant expiry) {
    Map<String, String> config = new HashMap<>();
    config.put("gcs.oauth2.token", token);
    config.put("gcs.oauth2.token-expires-at", Long.toString(expiry.toEpochMilli()));
    if (storeEndpoint != null) {
      config.put("gcs.service.host", storeEndpoint.toString());
    }
    return new VendedCredential(prefix, config, expiry, "gcs.oauth2.refresh-credentials-endpoint");
  }

  private AccessToken youngSourceToken() throws IOException {
    AccessToken token = source.getAccessToken();
    if (token == null || expiry(token).isBefore(clock.instant().plus(LEAST_LEFT_IN_SOURCE))) {
      source.refresh();
    }
    return Objects.requireNonNull(source.getAccessToken());
  }

  @SuppressWarnings("JavaUtilDate")
  private Instant expiry(AccessToken token) {
    return token.getExpirationTime() == null
        ? clock.instant().plus(LEAST_LEFT_IN_SOURCE)
        : token.getExpirationTime().toInstant();
  }

  @Override
  public void close() {
    try {
      http.getTransport().shutdown();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
