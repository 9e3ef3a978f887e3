package io.deltaberg.http;

import java.io.IOException;

/**
 * One operation. In {@code path}, {@code {warehouse}} (or Iceberg's {@code {prefix}}), {@code
 * {namespace}}, {@code {table}} and {@code {view}} name the target of {@code access}.
 */
public record Route(String method, String path, Access access, Handler handler) {
  static final String PREFIX = "/{prefix}";

  /** Replies through the call, or throws what {@link ErrorReply} turns into an error reply. */
  @FunctionalInterface
  public interface Handler {
    void handle(Call call) throws IOException;
  }

  public Route {
    boolean hasTarget = path.contains(PREFIX) || path.contains("/{warehouse}");
    if (hasTarget != access.hasTarget()) {
      throw new IllegalArgumentException("Access " + access + " does not fit the path " + path);
    }
  }

  /** Whether this is one of the operations that the config reply lists as {@code endpoints}. */
  public boolean isIcebergEndpoint() {
    return path.contains(PREFIX);
  }

  @Override
  public String toString() {
    return method + " " + path;
  }
}
