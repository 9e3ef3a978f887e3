package io.deltaberg.http;

/** An error that HTTP has a status for and Iceberg has no exception for. */
public final class HttpException extends RuntimeException {
  private final int status;

  public HttpException(int status, String message) {
    super(message);
    this.status = status;
  }

  int status() {
    return status;
  }
}
