package io.deltaberg.http;

import org.jspecify.annotations.Nullable;

/** An error that HTTP has a status for and Iceberg has no exception for. */
public final class HttpException extends RuntimeException {
  private final int status;
  private final String type;

  public HttpException(int status, String message) {
    this(status, ErrorReply.typeOf(status), message, null);
  }

  private HttpException(int status, String type, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.status = status;
    this.type = type;
  }

  /** A 400 of the given type, from which Iceberg's Java client picks the exception to throw. */
  public static <E extends RuntimeException> HttpException badRequest(Class<E> type, E cause) {
    return new HttpException(400, type.getSimpleName(), String.valueOf(cause.getMessage()), cause);
  }

  int status() {
    return status;
  }

  String type() {
    return type;
  }
}
