package io.deltaberg.directory.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.CatalogCredentialStorage;
import io.deltaberg.storage.CatalogCredentialStorage.Grant;
import io.deltaberg.storage.Cloud;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.table.UnservableException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Unity's credentials for reading tables. A granted one is the permission to serve a table, even if
 * the server could read it under its own identity: policies that go by tags show in no record.
 */
final class TemporaryCredentials {
  /** For a credential that names no end. */
  private static final Duration USUAL_LIFE = Duration.ofMinutes(30);

  private final UnityApi api;
  private final InstantSource clock;

  /** By table id and location, for as long as anything reads the table. */
  private final Cache<List<String>, CatalogCredentialStorage> inUse =
      Caffeine.newBuilder().weakValues().build();

  TemporaryCredentials(UnityApi api, InstantSource clock) {
    this.api = api;
    this.clock = clock;
  }

  /** Always asks, because the answer is also the permission. */
  Storage admit(String tableId, String location, Storage own) {
    Grant grant;
    try {
      grant = request(tableId, location);
    } catch (StorageDeniedException denied) {
      throw new UnservableException(
          "the catalog gives no credential to read it (%s)".formatted(denied.getMessage()),
          "Grant the server's identity SELECT and, on Databricks, EXTERNAL USE SCHEMA; or read it"
              + " through the catalog's own engine");
    }
    CatalogCredentialStorage storage =
        inUse.get(
            List.of(tableId, location),
            key ->
                new CatalogCredentialStorage(
                    own, location, grant, () -> request(tableId, location), clock));
    storage.offer(grant);
    return storage;
  }

  private Grant request(String tableId, String location) {
    UnityReply reply =
        api.send(
            "POST",
            "/temporary-table-credentials",
            JsonNodeFactory.instance
                .objectNode()
                .put("table_id", tableId)
                .put("operation", "READ"));
    // A table that is closed to outside engines, or whose bucket Unity has no role for, gives 400.
    if (reply.isRejection(400)) {
      throw new StorageDeniedException(reply.description(), null);
    }
    JsonNode granted = reply.json();
    TableCredential credential = credential(granted, location);
    if (credential == null) {
      // Consent with no credential has a credential's fields or none, unlike a gateway's page.
      if (!granted.isEmpty() && !granted.has("expiration_time") && !granted.has("url")) {
        throw UnityReply.nonsense("it is not a credential");
      }
      return new Grant(null, Instant.MAX);
    }
    return new Grant(
        credential,
        granted.hasNonNull("expiration_time")
            ? Instant.ofEpochMilli(UnityReply.number(granted, "expiration_time"))
            : clock.instant().plus(USUAL_LIFE));
  }

  private static @Nullable TableCredential credential(JsonNode granted, String location) {
    JsonNode aws = granted.path("aws_temp_credentials");
    JsonNode sas = granted.path("azure_user_delegation_sas");
    return switch (Cloud.of(location)) {
      case LOCAL -> null;
      case S3 ->
          aws.isObject()
              ? new TableCredential.AwsSession(
                  secret(aws, "access_key_id"),
                  secret(aws, "secret_access_key"),
                  secret(aws, "session_token"))
              : null;
      case AZURE ->
          sas.isObject()
              ? new TableCredential.AzureSas(secret(sas, "sas_token").replaceFirst("^\\?", ""))
              : bearer(granted.path("azure_aad"), "aad_token");
      case GCS -> bearer(granted.path("gcp_oauth_token"), "oauth_token");
    };
  }

  private static @Nullable TableCredential bearer(JsonNode holder, String field) {
    return holder.isObject() ? new TableCredential.BearerToken(secret(holder, field)) : null;
  }

  /** An HTTP client would quote a value that cannot be a header in its error. */
  private static String secret(JsonNode holder, String field) {
    String text = UnityReply.text(holder, field);
    if (!text.matches("\\p{Graph}+")) {
      throw UnityReply.nonsense("its %s is not printable".formatted(field));
    }
    return text;
  }
}
