package io.deltaberg.directory.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import io.deltaberg.storage.StorageDeniedException;
import java.util.regex.Pattern;

/**
 * One answer of Unity Catalog.
 *
 * @param body missing unless it is JSON. It may hold secrets
 * @param code the error's name, or empty
 * @param description the status and the server's own words, fit for a message
 */
record UnityReply(int status, JsonNode body, String code, String description) {
  /**
   * An unknown route or catalog is a 404 too. Those are faults of the settings or of a gateway, and
   * must not make every table look dropped.
   */
  private static final Pattern MISSING =
      Pattern.compile(
          "((TABLE|SCHEMA|RESOURCE)_)?(NOT_FOUND|DOES_NOT_EXIST)|NoSuch(Table|Schema)Exception");

  boolean saysMissing() {
    return status == 404 && MISSING.matcher(code).matches();
  }

  /** Whether the catalog itself, and not a gateway before it, turned the call down. */
  boolean isRejection(int rejectionStatus) {
    return status == rejectionStatus && !code.isEmpty();
  }

  /** The body of a success. */
  JsonNode json() {
    if (isRejection(403)) {
      throw new StorageDeniedException(description, null);
    }
    if (status != 200) {
      throw new MetastoreUnavailableException(description, null);
    }
    if (!body.isObject()) {
      throw nonsense("it is not a JSON object");
    }
    return body;
  }

  @CanIgnoreReturnValue
  static String text(JsonNode object, String field) {
    JsonNode value = object.path(field);
    if (!value.isTextual() || value.asText().isEmpty()) {
      throw nonsense("it lacks " + field);
    }
    return value.asText();
  }

  static long number(JsonNode object, String field) {
    JsonNode value = object.path(field);
    if (!value.isIntegralNumber() || !value.canConvertToLong()) {
      throw nonsense("it lacks " + field);
    }
    return value.asLong();
  }

  /** Databricks leaves out an empty list. */
  static JsonNode list(JsonNode object, String field) {
    if (object.hasNonNull(field) && !object.get(field).isArray()) {
      throw nonsense(field + " is not a list");
    }
    return object.path(field);
  }

  static MetastoreUnavailableException nonsense(String flaw) {
    return new MetastoreUnavailableException("Unity Catalog's answer is unusable: " + flaw, null);
  }

  @Override
  public String toString() {
    return description;
  }
}
