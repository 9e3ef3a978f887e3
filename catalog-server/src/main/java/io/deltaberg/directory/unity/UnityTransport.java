package io.deltaberg.directory.unity;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import io.deltaberg.directory.metastore.MetastoreCalls;
import io.deltaberg.directory.metastore.MetastoreClient;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.Timeout;

/** HTTP to Unity Catalog, over a few connections, and not while it has asked for a pause. */
final class UnityTransport implements AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** A page of a listing holds every column of every table. */
  private static final int MAX_REPLY_BYTES = 64 << 20;

  private static final int MAX_QUOTED = 400;

  private final CloseableHttpClient http;
  private final MetastoreCalls calls;
  private final InstantSource clock;

  UnityTransport(Duration limit, InstantSource clock) {
    Timeout timeout = Timeout.of(limit);
    String version = UnityTransport.class.getPackage().getImplementationVersion();
    this.clock = clock;
    this.calls = new MetastoreCalls(clock);
    this.http =
        HttpClients.custom()
            .useSystemProperties()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    .useSystemProperties()
                    .setMaxConnTotal(MetastoreClient.CONNECTIONS)
                    .setMaxConnPerRoute(MetastoreClient.CONNECTIONS)
                    .setDefaultConnectionConfig(
                        ConnectionConfig.custom()
                            .setConnectTimeout(timeout)
                            .setSocketTimeout(timeout)
                            .build())
                    .build())
            .setDefaultRequestConfig(
                RequestConfig.custom().setConnectionRequestTimeout(timeout).build())
            .setUserAgent("deltaberg/" + requireNonNullElse(version, "0"))
            .setRetryStrategy(new RetryBrokenConnections())
            // A redirect leads to a login page, or takes the token elsewhere.
            .disableRedirectHandling()
            .disableCookieManagement()
            .build();
  }

  /**
   * @param secrets what the request holds that the server may echo, and that no message may
   */
  UnityReply send(HttpUriRequestBase request, List<String> secrets) {
    request.setHeader("Accept", "application/json");
    request.setHeader("Accept-Encoding", "gzip");
    return calls.call(
        () -> {
          try {
            return http.execute(request, response -> read(request, response, secrets));
          } catch (IOException e) {
            throw new MetastoreUnavailableException(
                "Unity Catalog at %s did not answer: %s"
                    .formatted(request.getAuthority(), quote(e.toString(), secrets)),
                null);
          }
        });
  }

  private UnityReply read(
      HttpUriRequestBase request, ClassicHttpResponse response, List<String> secrets)
      throws IOException {
    byte[] bytes =
        response.getEntity() == null
            ? new byte[0]
            : response.getEntity().getContent().readNBytes(MAX_REPLY_BYTES);
    if (bytes.length == MAX_REPLY_BYTES) {
      // Closing the reply would download the rest.
      request.cancel();
      throw UnityReply.nonsense("it is larger than 64 MB");
    }
    JsonNode body = parse(bytes);
    // The Delta API nests its errors, and OAuth's are a text.
    JsonNode error = body.path("error").isObject() ? body.get("error") : body;
    String code =
        error.path("error_code").asText(error.path("type").asText(body.path("error").asText("")));
    String words = error.path("message").asText(body.path("error_description").asText(""));
    int status = response.getCode();
    String description =
        "Unity Catalog answered %d %s"
            .formatted(status, quote(words.isEmpty() ? code : code + ": " + words, secrets))
            .strip();
    if (status == 429 || status >= 500) {
      throw new MetastoreUnavailableException(description, pause(response), null);
    }
    return new UnityReply(status, body, code, description);
  }

  /** A parser's message quotes the text, which may be a credential, so it is dropped. */
  private static JsonNode parse(byte[] bytes) {
    try {
      return JSON.readTree(bytes);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }

  private static String quote(String words, List<String> secrets) {
    String safe = words;
    for (String secret : secrets) {
      safe = safe.replace(secret, "***");
    }
    return Ascii.truncate(safe.replaceAll("\\p{Cntrl}", " "), MAX_QUOTED, "...");
  }

  private Duration pause(HttpResponse response) {
    Header header = response.getFirstHeader("Retry-After");
    Duration asked =
        header == null
            ? Duration.ZERO
            : MetastoreUnavailableException.parseRetryAfter(header.getValue(), clock.instant());
    return asked.isZero() && response.getCode() == 429
        ? MetastoreUnavailableException.SHORT_PAUSE
        : asked;
  }

  @Override
  public void close() {
    http.close(CloseMode.IMMEDIATE);
  }

  /** The server may have closed an idle connection. None of our calls changes anything. */
  private static final class RetryBrokenConnections extends DefaultHttpRequestRetryStrategy {
    @Override
    protected boolean handleAsIdempotent(HttpRequest request) {
      return true;
    }

    @Override
    public boolean retryRequest(HttpResponse response, int count, HttpContext context) {
      return false;
    }
  }
}
