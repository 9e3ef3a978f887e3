package io.deltaberg.auth.vending;

import io.deltaberg.auth.vending.TableCredential.AwsSession;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Assumes a role under a session policy. */
public final class S3Vendor implements CredentialVendor {
  private static final int MAX_POLICY_LENGTH = 2048;

  private final StsClient sts;
  private final VendingSettings settings;
  private final Stores stores;

  public S3Vendor(StsClient sts, VendingSettings settings, Stores stores) {
    this.sts = sts;
    this.settings = settings;
    this.stores = stores;
  }

  /** Knows the store behind STS. It is closed with the vendor. */
  public interface Stores extends AutoCloseable {
    /** False for a compatible store, which understands less of IAM's policy language. */
    boolean isAws();

    Store holding(String bucket);

    @Override
    void close();
  }

  /** How clients reach a bucket. */
  public record Store(String region, @Nullable URI endpoint, boolean pathStyle) {}

  @Override
  public VendedCredential vend(String tableLocation, String metadataFolder) {
    List<Folder> folders = Folder.of(tableLocation, metadataFolder);
    List<String> kmsKeys = Objects.requireNonNullElse(settings.kmsKeys(), List.of());
    String policy =
        stores.isAws()
            ? SessionPolicy.forAws(folders, partition(), kmsKeys)
            : SessionPolicy.forCompatibleStore(folders, kmsKeys);
    if (policy.length() > MAX_POLICY_LENGTH) {
      throw VendingException.of(
          tableLocation,
          "its session policy is over STS's limit of 2,048 characters; shorten the location or"
              + " kms-keys",
          null);
    }
    Store store = stores.holding(folders.get(0).authority());
    Credentials issued = assumeRole(policy, tableLocation);
    return forClients(
        Folder.commonPrefix(folders),
        store,
        new AwsSession(issued.accessKeyId(), issued.secretAccessKey(), issued.sessionToken()),
        issued.expiration());
  }

  @Override
  public VendedCredential passOn(String tableLocation, TableCredential issued, Instant expiresAt) {
    String bucket = Folder.parse(tableLocation).authority();
    return forClients(tableLocation, stores.holding(bucket), (AwsSession) issued, expiresAt);
  }

  private static VendedCredential forClients(
      String prefix, Store store, AwsSession issued, Instant expiresAt) {
    Map<String, String> config = new HashMap<>();
    config.put("s3.access-key-id", issued.accessKeyId());
    config.put("s3.secret-access-key", issued.secretAccessKey());
    config.put("s3.session-token", issued.sessionToken());
    config.put("s3.session-token-expires-at-ms", Long.toString(expiresAt.toEpochMilli()));
    // Iceberg Java reads the first key, and Polars the second.
    config.put("client.region", store.region());
    config.put("s3.region", store.region());
    if (store.endpoint() != null) {
      // ClickHouse appends the bucket with no slash of its own; the other clients take either form.
      config.put("s3.endpoint", store.endpoint().toString().replaceFirst("/*$", "/"));
    }
    if (store.pathStyle()) {
      config.put("s3.path-style-access", "true");
    }
    return new VendedCredential(prefix, config, expiresAt, "client.refresh-credentials-endpoint");
  }

  private Credentials assumeRole(String policy, String tableLocation) {
    AssumeRoleRequest request =
        AssumeRoleRequest.builder()
            .roleArn(settings.roleArn())
            .externalId(settings.externalId())
            .roleSessionName("deltaberg-reader")
            .durationSeconds((int) settings.lifetimeOrDefault().toSeconds())
            .policy(policy)
            .build();
    try {
      return sts.assumeRole(request).credentials();
    } catch (AwsServiceException e) {
      String code =
          e.awsErrorDetails() == null ? "" : Objects.toString(e.awsErrorDetails().errorCode(), "");
      throw VendingException.of(
          tableLocation,
          "STS answered %d %s to AssumeRole%s"
              .formatted(e.statusCode(), code, remedy(code, String.valueOf(e.getMessage()))),
          e);
    } catch (SdkException e) {
      throw VendingException.of(tableLocation, "STS could not be called", e);
    }
  }

  /** STS's own words are not passed on, since they name the server's identity. */
  private static String remedy(String code, String words) {
    String podIdentity = "With EKS Pod Identity, disable session tags on the association";
    if (code.startsWith("PackedPolicyTooLarge")) {
      return ". Session tags and the table's location share a size limit. "
          + podIdentity
          + "; otherwise shorten the location";
    }
    if (words.contains("sts:TagSession")) {
      return ". The server's session has tags, which need sts:TagSession. " + podIdentity;
    }
    if (words.contains("DurationSeconds")) {
      return ". Lower the vending lifetime: a role's own limit is 1h unless raised, and a server that runs under a role gets at most 1h";
    }
    return "";
  }

  /** China and GovCloud have their own. */
  private String partition() {
    String role = settings.roleArn();
    return role != null && role.startsWith("arn:aws-") ? role.split(":")[1] : "aws";
  }

  @Override
  public void close() {
    try (stores) {
      sts.close();
    }
  }
}
