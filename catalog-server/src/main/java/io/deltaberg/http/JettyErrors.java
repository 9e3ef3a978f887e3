package io.deltaberg.http;

import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Gives an Iceberg error body to the requests that Jetty turns away before any route sees them. */
final class JettyErrors implements Request.Handler {
  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    ErrorReply.of(status, describe(status)).send(response, callback);
    return true;
  }

  /** Jetty's own messages may quote a header or name an exception. */
  private static String describe(int status) {
    return switch (status) {
      case 400 -> "The request's URL or headers are malformed";
      case 414, 431 ->
          "The request's URL and headers may take at most %d bytes"
              .formatted(RequestLimits.HEAD_BYTES);
      case 503 -> "The server is stopping. Try again";
      default -> HttpStatus.getMessage(status);
    };
  }
}
