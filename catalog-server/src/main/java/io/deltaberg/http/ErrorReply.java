package io.deltaberg.http;

import io.deltaberg.auth.AuthenticationException;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.catalog.TableBusyException;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableRefusedException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** An error reply. This is the one place where exceptions become HTTP statuses. */
public record ErrorReply(int status, String type, String message, Map<String, String> headers) {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(2);
  private static final int MAX_MESSAGE_LENGTH = 16 * 1024;

  /** Clients dispatch on the error's type, so it is the listed class's name, not a subclass's. */
  private record Rule(Class<? extends Throwable> type, int status) {}

  // Clients retry every 5xx for half a minute, and drop tables that get a 404. So a lasting fault
  // is 4xx, and a fault of the store is 503 whatever the store said.
  private static final List<Rule> RULES =
      List.of(
          new Rule(TableRefusedException.class, 400),
          new Rule(BadRequestException.class, 400),
          new Rule(ForbiddenException.class, 403),
          new Rule(NoSuchWarehouseException.class, 404),
          new Rule(NoSuchNamespaceException.class, 404),
          new Rule(NoSuchTableException.class, 404),
          new Rule(NoSuchViewException.class, 404),
          new Rule(NotFoundException.class, 404),
          new Rule(AlreadyExistsException.class, 409),
          new Rule(CommitFailedException.class, 409),
          new Rule(NamespaceNotEmptyException.class, 409),
          new Rule(UnprocessableEntityException.class, 422),
          new Rule(CommitStateUnknownException.class, 500),
          new Rule(ServiceUnavailableException.class, 503),
          new Rule(StorageException.class, 503),
          new Rule(VendingException.class, 503));

  public ErrorReply {
    if (message.length() > MAX_MESSAGE_LENGTH) {
      // A refusal ends with its remedy, so the middle is what goes.
      int half = MAX_MESSAGE_LENGTH / 2;
      message = message.substring(0, half) + " ... " + message.substring(message.length() - half);
    }
  }

  /** Empty for an exception that nobody meant a client to see: a bug. */
  public static Optional<ErrorReply> of(Throwable error) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof HttpException http) {
      return Optional.of(of(http.status(), http.type(), message));
    }
    if (error instanceof AuthenticationException.Rejected) {
      return Optional.of(
          new ErrorReply(
              401, "NotAuthorizedException", message, Map.of("WWW-Authenticate", "Bearer")));
    }
    if (error instanceof AuthenticationException.Throttled throttled) {
      return Optional.of(
          new ErrorReply(
              429, typeOf(429), message, retryAfter(throttled.retryAfter().plusSeconds(1))));
    }
    if (error instanceof AuthenticationException.ProviderUnavailable) {
      return Optional.of(of(503, message));
    }
    if (error instanceof TableBusyException busy) {
      return Optional.of(new ErrorReply(503, typeOf(503), message, retryAfter(busy.retryAfter())));
    }
    if (error instanceof MetastoreUnavailableException down && !down.retryAfter().isZero()) {
      return Optional.of(
          new ErrorReply(
              503, "StorageException", message, retryAfter(down.retryAfter().plusMillis(999))));
    }
    if (error instanceof RejectedExecutionException) {
      return Optional.of(of(503, "The server is busy or stopping. Try again"));
    }
    return RULES.stream()
        .filter(rule -> rule.type().isInstance(error))
        .findFirst()
        .map(rule -> of(rule.status(), rule.type().getSimpleName(), message));
  }

  static ErrorReply of(int status, String message) {
    return of(status, typeOf(status), message);
  }

  private static ErrorReply of(int status, String type, String message) {
    return new ErrorReply(
        status, type, message, status == 503 ? retryAfter(RETRY_AFTER) : Map.of());
  }

  void send(Response response, Callback callback) {
    record Model(String message, String type, int code) {}
    byte[] body = Json.write(Map.of("error", new Model(message, type, status)));
    response.setStatus(status);
    headers.forEach(response.getHeaders()::put);
    // These may have been set for the reply that this one replaces.
    response.getHeaders().remove(HttpHeader.CONTENT_ENCODING);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, Json.MEDIA_TYPE);
    ReplyWriter.write(response, List.of(ByteBuffer.wrap(body)), callback);
  }

  static String typeOf(int status) {
    return HttpStatus.getMessage(status).replace(" ", "") + "Exception";
  }

  private static Map<String, String> retryAfter(Duration wait) {
    return Map.of("Retry-After", Long.toString(wait.toSeconds()));
  }
}
