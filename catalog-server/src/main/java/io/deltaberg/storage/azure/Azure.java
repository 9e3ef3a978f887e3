package io.deltaberg.storage.azure;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.HttpPipelineSyncPolicy;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import io.deltaberg.auth.vending.AzureVendor;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.ForeignReplyException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * Azure clients that act under a warehouse's identity. They use the Blob API, which serves accounts
 * with and without a hierarchical namespace.
 */
public final class Azure {
  private final StorageSettings settings;
  private final String container;
  private final String host;

  /**
   * @param store {@code abfss://container@account.dfs.core.windows.net}
   */
  public Azure(String store, StorageSettings settings) {
    this.settings = settings;
    this.container = store.substring("abfss://".length(), store.indexOf('@'));
    this.host = host(store);
  }

  public static String host(String store) {
    return store.substring(store.indexOf('@') + 1);
  }

  public Bucket bucket() {
    return connect(http -> bucket(signedIn(http), http));
  }

  /** The container as an Iceberg client reaches it, which has nothing but a vended SAS. */
  public Bucket asClient(Map<String, String> vended) {
    return connect(
        http -> bucket(service(http).sasToken(vended.get("adls.sas-token." + host)), http));
  }

  private Bucket bucket(BlobServiceClientBuilder builder, AzureTransport http) {
    return new AzureBucket(
        container(builder), http, credential -> container(holding(credential, http)));
  }

  private BlobContainerClient container(BlobServiceClientBuilder builder) {
    return builder.addPolicy(new AzureReplyCheck()).buildClient().getBlobContainerClient(container);
  }

  private BlobServiceClientBuilder holding(TableCredential credential, AzureTransport http) {
    if (credential instanceof TableCredential.AzureSas sas) {
      return service(http).sasToken(sas.token());
    }
    // Whoever holds the token replaces this client before the token ends.
    AccessToken token =
        new AccessToken(
            ((TableCredential.BearerToken) credential).token(),
            OffsetDateTime.now(ZoneOffset.UTC).plusDays(1));
    return service(http).credential(request -> Mono.just(token));
  }

  public CredentialVendor vendor(VendingSettings vending) {
    if (host.endsWith(".fabric.microsoft.com")) {
      throw new IllegalArgumentException(
          "vending cannot be used with OneLake, whose delegation keys last only an hour: remove vending");
    }
    if (settings.accountKey() != null) {
      throw new IllegalArgumentException(
          "vending on Azure needs a Microsoft Entra identity: remove account-key");
    }
    return connect(
        http ->
            AzureVendor.open(
                signedIn(http).buildClient(),
                http::close,
                vending.lifetimeOrDefault(),
                Clock.systemUTC()));
  }

  /** Builds a client that owns a new transport, which is closed if the client cannot be built. */
  private <T> T connect(Function<AzureTransport, T> client) {
    AzureTransport http = new AzureTransport(settings.timeoutOrDefault());
    try {
      return client.apply(http);
    } catch (RuntimeException e) {
      http.close();
      throw e;
    }
  }

  private BlobServiceClientBuilder service(AzureTransport http) {
    return new BlobServiceClientBuilder()
        .endpoint(
            settings.endpoint() == null
                ? "https://" + host.replaceFirst("\\.dfs\\.", ".blob.")
                : settings.endpoint().toString())
        .httpClient(http)
        .retryOptions(
            new RequestRetryOptions(
                RetryPolicyType.EXPONENTIAL,
                Bucket.ATTEMPTS,
                null,
                Duration.ofMillis(100),
                Duration.ofSeconds(2),
                null));
  }

  private BlobServiceClientBuilder signedIn(AzureTransport http) {
    BlobServiceClientBuilder builder = service(http);
    if (settings.accountKey() != null) {
      String account = host.substring(0, host.indexOf('.'));
      builder.credential(new StorageSharedKeyCredential(account, settings.accountKey()));
    } else {
      builder.credential(identity(http));
    }
    return builder;
  }

  private TokenCredential identity(AzureTransport http) {
    DefaultAzureCredentialBuilder chain = new DefaultAzureCredentialBuilder().httpClient(http);
    if (settings.clientId() != null) {
      chain.managedIdentityClientId(settings.clientId());
      chain.workloadIdentityClientId(settings.clientId());
    }
    return chain.build();
  }

  /** Every reply of Azure's has a request id, and a gateway's own page has none. */
  private static final class AzureReplyCheck extends HttpPipelineSyncPolicy {
    @Override
    protected HttpResponse afterReceivedResponse(HttpPipelineCallContext call, HttpResponse reply) {
      if (ForeignReplyException.isBelieved(reply.getStatusCode())
          && reply.getHeaderValue(HttpHeaderName.X_MS_REQUEST_ID) == null) {
        String flaw = "with status %d has no request id".formatted(reply.getStatusCode());
        throw new UncheckedIOException(new ForeignReplyException(flaw));
      }
      return reply;
    }
  }
}
