package io.deltaberg.auth.vending;

import static java.time.ZoneOffset.UTC;

import com.azure.core.util.Context;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.common.sas.SasProtocol;
import com.azure.storage.file.datalake.DataLakeFileSystemClient;
import com.azure.storage.file.datalake.DataLakeFileSystemClientBuilder;
import com.azure.storage.file.datalake.models.UserDelegationKey;
import com.azure.storage.file.datalake.sas.DataLakeServiceSasSignatureValues;
import com.azure.storage.file.datalake.sas.PathSasPermission;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Signs a user-delegation SAS for one directory. Only fetching the key calls Azure. */
public final class AzureVendor implements CredentialVendor {
  private static final Logger LOG = LoggerFactory.getLogger(AzureVendor.class);
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(15);

  /** An account's expiration policy counts the SAS's life from its start, so this is short. */
  private static final Duration SAS_BACKDATING = Duration.ofMinutes(5);

  private static final Duration KEY_REUSE = Duration.ofHours(1);

  private final BlobServiceClient account;
  private final Runnable release;
  private final Duration lifetime;
  private final Clock clock;
  private @Nullable UserDelegationKey key;

  private AzureVendor(BlobServiceClient account, Runnable release, Duration lifetime, Clock clock) {
    this.account = account;
    this.release = release;
    this.lifetime = lifetime;
    this.clock = clock;
  }

  /**
   * @param release closes the account's connections, which the SDK's client cannot do
   * @throws IllegalArgumentException if the account has no directories to limit a SAS to
   */
  public static AzureVendor open(
      BlobServiceClient account, Runnable release, Duration lifetime, Clock clock) {
    if (isKnownToBeFlat(account)) {
      throw new IllegalArgumentException(
          "vending on Azure needs a storage account with a hierarchical namespace: without one, a"
              + " SAS opens the whole container");
    }
    return new AzureVendor(account, release, lifetime, clock);
  }

  /** An outage must not stop the start-up. A flat account rejects our SAS, so nothing can leak. */
  private static boolean isKnownToBeFlat(BlobServiceClient account) {
    try {
      return !account.getAccountInfo().isHierarchicalNamespaceEnabled();
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot check that {} has the hierarchical namespace that vending needs: {}",
          account.getAccountName(),
          reason(e));
      return false;
    }
  }

  @Override
  public VendedCredential vend(String tableLocation, String metadataFolder) {
    List<Folder> folders = Folder.of(tableLocation, metadataFolder);
    Folder table = folders.get(0);
    if (folders.size() > 1 || table.prefix().contains("\\")) {
      throw VendingException.of(tableLocation, "its files are not all in one directory", null);
    }
    String host = host(table);
    String accountName = accountName(host);
    Instant expiry = clock.instant().plus(lifetime).truncatedTo(ChronoUnit.SECONDS);
    String sas;
    try {
      sas = sign(table, host, accountName, expiry);
    } catch (RuntimeException e) {
      throw VendingException.of(tableLocation, "no user delegation key: " + reason(e), e);
    }
    return forClients(tableLocation, sas, expiry);
  }

  /** An Entra token is not passed on, because nothing limits it to the table's folder. */
  @Override
  public VendedCredential passOn(String tableLocation, TableCredential issued, Instant expiresAt) {
    return issued instanceof TableCredential.AzureSas sas
        ? forClients(tableLocation, sas.token(), expiresAt)
        : CredentialVendor.super.passOn(tableLocation, issued, expiresAt);
  }

  private static String host(Folder folder) {
    return folder.authority().substring(folder.authority().indexOf('@') + 1);
  }

  private static String accountName(String host) {
    return host.substring(0, host.indexOf('.'));
  }

  private static VendedCredential forClients(String tableLocation, String sas, Instant expiry) {
    String host = host(Folder.parse(tableLocation));
    String accountName = accountName(host);
    String expiresAt = Long.toString(expiry.toEpochMilli());
    // Iceberg's Java client reads the keys that end in the host. Trino and Iceberg 1.7 read those
    // that end in the account's name, and Snowflake reads the bare ones.
    Map<String, String> config =
        Map.ofEntries(
            Map.entry("adls.sas-token." + host, sas),
            Map.entry("adls.sas-token-expires-at-ms." + host, expiresAt),
            Map.entry("adls.sas-token." + accountName, sas),
            Map.entry("adls.sas-token-expires-at-ms." + accountName, expiresAt),
            Map.entry("adls.sas-token", sas),
            Map.entry("adls.sas-token-expires-at-ms", expiresAt),
            Map.entry("adls.account-name", accountName));
    return new VendedCredential(tableLocation, config, expiry, "adls.refresh-credentials-endpoint");
  }

  private String sign(Folder table, String host, String accountName, Instant expiry) {
    PathSasPermission read =
        new PathSasPermission().setReadPermission(true).setListPermission(true);
    DataLakeServiceSasSignatureValues values =
        new DataLakeServiceSasSignatureValues(expiry.atOffset(UTC), read)

            // An account with an expiration policy rejects a SAS that has no start.
            .setStartTime(expiry.minus(lifetime).minus(SAS_BACKDATING).atOffset(UTC))
            .setProtocol(SasProtocol.HTTPS_ONLY);
    DataLakeFileSystemClient container =
        new DataLakeFileSystemClientBuilder()
            .endpoint("https://" + host)
            .pipeline(account.getHttpPipeline())
            .fileSystemName(table.authority().substring(0, table.authority().indexOf('@')))
            .buildClient();
    UserDelegationKey signer = keyValidAt(expiry);
    String prefix = table.prefix();
    if (prefix.isEmpty()) {
      return container.generateUserDelegationSas(values, signer, accountName, Context.NONE);
    }
    return container
        .getDirectoryClient(prefix.substring(0, prefix.length() - 1))
        .generateUserDelegationSas(values, signer, accountName, Context.NONE);
  }

  private synchronized UserDelegationKey keyValidAt(Instant expiry) {
    if (key == null || key.getSignedExpiry().toInstant().isBefore(expiry)) {
      var issued =
          account.getUserDelegationKey(
              clock.instant().minus(CLOCK_SKEW).atOffset(UTC),
              expiry.plus(KEY_REUSE).atOffset(UTC));
      // The Blob and Data Lake SDKs each have a class of their own for the same key.
      key =
          new UserDelegationKey()
              .setSignedObjectId(issued.getSignedObjectId())
              .setSignedTenantId(issued.getSignedTenantId())
              .setSignedStart(issued.getSignedStart())
              .setSignedExpiry(issued.getSignedExpiry())
              .setSignedService(issued.getSignedService())
              .setSignedVersion(issued.getSignedVersion())
              .setValue(issued.getValue());
    }
    return key;
  }

  @Override
  public void close() {
    release.run();
  }

  private static String reason(RuntimeException failure) {
    return failure instanceof BlobStorageException answer
        ? "Azure answered %d %s".formatted(answer.getStatusCode(), answer.getErrorCode())
        : "Azure could not be called (%s)".formatted(failure.getClass().getSimpleName());
  }
}
