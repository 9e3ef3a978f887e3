package io.deltaberg.storage.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpClientProvider;
import com.azure.core.http.HttpHeader;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.core.util.CoreUtils;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.Duration;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.Timeout;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Runs the Azure SDK on the HTTP client that the server already has, in place of Netty. The SDK's
 * JDK client will not do, because on Java 17 it cannot be closed when a reload drops a warehouse.
 * Bodies are held whole, which is safe because {@link AzureBucket} moves files in parts.
 */
final class AzureTransport implements HttpClient, AutoCloseable {
  private final CloseableHttpClient http;

  /** The SDK downloads asynchronously, and Reactor's shared pool has only ten threads a core. */
  private final Scheduler threads =
      Schedulers.newBoundedElastic(
          Bucket.CONNECTIONS, Integer.MAX_VALUE, "azure", 60, /* daemon= */ true);

  AzureTransport(Duration limit) {
    Timeout timeout = Timeout.of(limit);
    ConnectionConfig connections =
        ConnectionConfig.custom().setConnectTimeout(timeout).setSocketTimeout(timeout).build();
    http =
        HttpClients.custom()
            .useSystemProperties()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    .useSystemProperties()
                    .setMaxConnTotal(Bucket.CONNECTIONS)
                    .setMaxConnPerRoute(Bucket.CONNECTIONS)
                    .setDefaultConnectionConfig(connections)
                    .build())
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setConnectionRequestTimeout(timeout)
                    .setProtocolUpgradeEnabled(false)
                    .build())
            // Azure's load balancers silently drop a connection that idles for four minutes.
            .evictIdleConnections(Timeout.ofMinutes(1))
            .disableAutomaticRetries()
            .disableRedirectHandling()
            .disableContentCompression()
            .disableCookieManagement()
            .build();
  }

  @Override
  public Mono<HttpResponse> send(HttpRequest request) {
    return Mono.fromCallable(() -> exchange(request)).subscribeOn(threads);
  }

  @Override
  public HttpResponse sendSync(HttpRequest request, Context context) {
    try {
      return exchange(request);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HttpResponse exchange(HttpRequest request) throws IOException {
    ClassicRequestBuilder copy =
        ClassicRequestBuilder.create(request.getHttpMethod().name())
            .setUri(URI.create(request.getUrl().toString()));
    for (HttpHeader header : request.getHeaders()) {
      if (!header.getName().equalsIgnoreCase("Content-Length")) {
        copy.addHeader(header.getName(), header.getValue());
      }
    }
    BinaryData body = request.getBodyAsBinaryData();
    if (body != null) {
      copy.setEntity(body.toBytes(), null);
    }
    return http.execute(copy.build(), response -> new Reply(request, response));
  }

  @Override
  public void close() {
    threads.dispose();
    http.close(CloseMode.GRACEFUL);
  }

  /** Serves any part of the SDK that builds a client of its own, as some credentials do. */
  public static final class Provider implements HttpClientProvider {
    @Override
    public HttpClient createInstance() {
      return new AzureTransport(StorageSettings.DEFAULTS.timeoutOrDefault());
    }
  }

  private static final class Reply extends HttpResponse {
    private final int status;
    private final HttpHeaders headers = new HttpHeaders();
    private final byte[] body;

    Reply(HttpRequest request, ClassicHttpResponse response) throws IOException {
      super(request);
      status = response.getCode();
      for (Header header : response.getHeaders()) {
        headers.add(HttpHeaderName.fromString(header.getName()), header.getValue());
      }
      body =
          response.getEntity() == null
              ? new byte[0]
              : EntityUtils.toByteArray(response.getEntity());
    }

    @Override
    public int getStatusCode() {
      return status;
    }

    @Override
    @SuppressWarnings("deprecation")
    public String getHeaderValue(String name) {
      return headers.getValue(HttpHeaderName.fromString(name));
    }

    @Override
    public HttpHeaders getHeaders() {
      return headers;
    }

    @Override
    public Flux<ByteBuffer> getBody() {
      return getBodyAsByteArray().map(ByteBuffer::wrap).flux();
    }

    @Override
    public BinaryData getBodyAsBinaryData() {
      return BinaryData.fromBytes(body);
    }

    @Override
    public Mono<byte[]> getBodyAsByteArray() {
      return body.length == 0 ? Mono.empty() : Mono.just(body);
    }

    @Override
    public Mono<String> getBodyAsString() {
      String type = headers.getValue(HttpHeaderName.CONTENT_TYPE);
      return getBodyAsByteArray().map(bytes -> CoreUtils.bomAwareToString(bytes, type));
    }

    @Override
    public Mono<String> getBodyAsString(Charset charset) {
      return getBodyAsByteArray().map(bytes -> new String(bytes, charset));
    }

    @Override
    public HttpResponse buffer() {
      return this;
    }
  }
}
