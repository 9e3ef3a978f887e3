package io.deltaberg.auth.vending;

import java.net.URI;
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
  private final Store store;

  public S3Vendor(StsClient sts, VendingSettings settings, Store store) {
    this.sts = sts;
    this.settings = settings;
    this.store = store;
  }

  /** How clients reach the store. */
  public record Store(String region, @Nullable URI endpoint, boolean pathStyle) {}

  @Override
  public VendedCredential vend(String tableLocation, String metadataFolder) {
    List<Folder> folders = Folder.of(tableLocation, metadataFolder);
    List<String> kmsKeys = Objects.requireNonNullElse(settings.kmsKeys(), List.of());
    String policy = SessionPolicy.toRead(folders, partition(), kmsKeys);
    if (policy.length() > MAX_POLICY_LENGTH) {
      throw VendingException.of(
          tableLocation,
          "its session policy is over STS's limit of 2,048 characters; shorten the location or"
              + " kms-keys",
          null);
    }
    Credentials issued = assumeRole(policy, tableLocation);
    Map<String, String> config = new HashMap<>();
    config.put("s3.access-key-id", issued.accessKeyId());
    config.put("s3.secret-access-key", issued.secretAccessKey());
    config.put("s3.session-token", issued.sessionToken());
    config.put("s3.session-token-expires-at-ms", Long.toString(issued.expiration().toEpochMilli()));
    config.put("client.region", store.region());
    if (store.endpoint() != null) {
      config.put("s3.endpoint", store.endpoint().toString());
    }
    if (store.pathStyle()) {
      config.put("s3.path-style-access", "true");
    }
    return new VendedCredential(
        Folder.commonPrefix(folders),
        config,
        issued.expiration(),
        "client.refresh-credentials-endpoint");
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
      String code = e.awsErrorDetails() == null ? null : e.awsErrorDetails().errorCode();
      throw VendingException.of(
          tableLocation,
          "STS answered %d %s to AssumeRole".formatted(e.statusCode(), Objects.toString(code, "")),
          e);
    } catch (SdkException e) {
      throw VendingException.of(tableLocation, "STS could not be called", e);
    }
  }

  /** China and GovCloud have their own; compatible stores use AWS's main one for buckets. */
  private String partition() {
    String role = settings.roleArn();
    return role != null && role.startsWith("arn:aws-") ? role.split(":")[1] : "aws";
  }

  @Override
  public void close() {
    sts.close();
  }
}
