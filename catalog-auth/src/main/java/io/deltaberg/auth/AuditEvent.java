package io.deltaberg.auth;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One line of the audit log.
 *
 * @param event one of the kinds that docs/security.md lists, such as {@code load}
 * @param target what was asked for: a {@link Securable}, or else the route
 * @param reader the program that made the request, as it names itself
 */
public record AuditEvent(
    String event,
    String principal,
    String target,
    @Nullable String detail,
    String address,
    @Nullable String reader,
    String requestId) {

  private static final Logger LOG = LoggerFactory.getLogger("io.deltaberg.audit");
  private static final int MAX_VALUE_LENGTH = 1024;

  // ASCII only, so that no name can pass for a line break in any reader of the log.
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  public void log() {
    LOG.info("{}", toJson(Instant.now()));
  }

  String toJson(Instant time) {
    StringWriter line = new StringWriter(256);
    try (JsonGenerator json = JSON.createGenerator(line)) {
      json.writeStartObject();
      json.writeStringField("time", time.toString());
      json.writeStringField("audit", event);
      json.writeStringField("principal", shortened(principal));
      json.writeStringField("target", shortened(target));
      if (detail != null) {
        json.writeStringField("detail", shortened(detail));
      }
      json.writeStringField("address", address);
      if (reader != null) {
        json.writeStringField("reader", shortened(reader));
      }
      json.writeStringField("request-id", requestId);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return line.toString();
  }

  private static String shortened(String value) {
    return value.length() > MAX_VALUE_LENGTH ? value.substring(0, MAX_VALUE_LENGTH) + "..." : value;
  }
}
