package io.deltaberg.storage.gcs;

import com.google.api.client.http.HttpBackOffIOExceptionHandler;
import com.google.api.client.http.HttpBackOffUnsuccessfulResponseHandler;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.HttpUnsuccessfulResponseHandler;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.client.util.BackOff;
import com.google.api.client.util.ExponentialBackOff;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.StorageScopes;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.GcsVendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

/**
 * Google Cloud clients that act under a warehouse's identity. They use Google's client for the JSON
 * API, which unlike {@code google-cloud-storage} needs neither gRPC nor Protocol Buffers.
 */
public final class Gcp {
  private final StorageSettings settings;
  private final GoogleCredentials credentials;

  public Gcp(StorageSettings settings) {
    this(settings, credentials(settings));
  }

  private Gcp(StorageSettings settings, GoogleCredentials credentials) {
    this.settings = settings;
    this.credentials = credentials;
  }

  /** The bucket as an Iceberg client reaches it, which knows nothing but a vended configuration. */
  public static Bucket asClient(String name, Map<String, String> vended, Duration timeout) {
    StorageSettings told =
        StorageSettings.ofAddress(
            null, vended.get("gcs.service.host"), /* pathStyle= */ false, timeout);
    AccessToken token =
        AccessToken.newBuilder().setTokenValue(vended.get("gcs.oauth2.token")).build();
    return new Gcp(told, GoogleCredentials.create(token)).bucket(name);
  }

  private static GoogleCredentials credentials(StorageSettings settings) {
    if (settings.credentialsFile() != null) {
      return KeyFileCredentials.open(settings.credentialsFile());
    }
    try {
      return GoogleCredentials.getApplicationDefault().createScoped(StorageScopes.CLOUD_PLATFORM);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "found no Google credentials: set credentials-file or GOOGLE_APPLICATION_CREDENTIALS", e);
    }
  }

  public Bucket bucket(String name) {
    HttpTransport transport = transport();
    return new GcsBucket(
        client(transport, new HttpCredentialsAdapter(credentials)),
        name,
        token ->
            client(transport, request -> request.getHeaders().setAuthorization("Bearer " + token)));
  }

  private Storage client(HttpTransport transport, HttpRequestInitializer signer) {
    HttpRequestInitializer initializer =
        request -> {
          signer.initialize(request);
          setTimeoutsAndRetries(request);
        };
    Storage.Builder client =
        new Storage.Builder(transport, GsonFactory.getDefaultInstance(), initializer)
            .setApplicationName("deltaberg");
    if (settings.endpoint() != null) {
      client.setRootUrl(settings.endpoint().toString());
    }
    return client.build();
  }

  public CredentialVendor vendor(VendingSettings vending) {
    if (vending.lifetime() != null) {
      throw new IllegalArgumentException(
          "vending on GCS takes no lifetime: a token ends with the server's own, within an hour");
    }
    URI endpoint =
        vending.clientEndpoint() == null ? settings.endpoint() : vending.clientEndpoint();
    return new GcsVendor(
        credentials,
        transport().createRequestFactory(this::setTimeoutsAndRetries),
        vending.stsEndpoint(),
        endpoint,
        Clock.systemUTC());
  }

  /** Google's Apache transport cannot close a download without reading the rest of it. */
  private static HttpTransport transport() {
    // The JDK opens any number of connections, but keeps only five for reuse unless told otherwise.
    System.getProperties().putIfAbsent("http.maxConnections", Integer.toString(Bucket.CONNECTIONS));
    return new NetHttpTransport();
  }

  private void setTimeoutsAndRetries(HttpRequest request) {
    int timeout = (int) settings.timeoutOrDefault().toMillis();
    HttpUnsuccessfulResponseHandler renewal = request.getUnsuccessfulResponseHandler();
    HttpUnsuccessfulResponseHandler transients =
        new HttpBackOffUnsuccessfulResponseHandler(backOff())
            .setBackOffRequired(
                reply ->
                    reply.getStatusCode() >= 500
                        || reply.getStatusCode() == 429
                        || reply.getStatusCode() == 408);
    request
        .setConnectTimeout(timeout)
        .setReadTimeout(timeout)
        .setNumberOfRetries(Bucket.ATTEMPTS - 1)
        .setLoggingEnabled(false)
        .setIOExceptionHandler(new HttpBackOffIOExceptionHandler(backOff()))
        .setUnsuccessfulResponseHandler(
            (failed, reply, mayRetry) ->
                (renewal != null && renewal.handleResponse(failed, reply, mayRetry))
                    || transients.handleResponse(failed, reply, mayRetry));
  }

  private static BackOff backOff() {
    return new ExponentialBackOff.Builder().setInitialIntervalMillis(150).setMultiplier(2).build();
  }
}
