package io.deltaberg.storage.s3;

import io.deltaberg.storage.ForeignReplyException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Optional;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.Abortable;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Rejects replies that are not the store's, which the SDK would take for an empty listing, a file
 * or a finished write. AWS and most compatible stores give every reply a request id. A store that
 * has never sent one is judged by the form of its replies.
 */
final class S3ReplyCheck implements ExecutionInterceptor {
  private volatile boolean sendsRequestIds;

  S3ReplyCheck(boolean isAws) {
    sendsRequestIds = isAws;
  }

  @Override
  public Optional<InputStream> modifyHttpResponseContent(
      Context.ModifyHttpResponse exchange, ExecutionAttributes attributes) {
    SdkHttpResponse reply = exchange.httpResponse();
    if (hasRequestId(reply)) {
      sendsRequestIds = true;
    } else if (ForeignReplyException.isBelieved(reply.statusCode())
        && (sendsRequestIds || !isPlausible(exchange.httpRequest().method(), reply))) {
      dropConnection(exchange);
      throw RetryableException.create(
          "Not a reply of S3",
          new ForeignReplyException(
              "with status %d has no request id".formatted(reply.statusCode())));
    }
    // MinIO closes a connection unannounced after a 412. A few of those in the pool would use up
    // all the attempts of the next call.
    if (reply.statusCode() == 412) {
      dropConnection(exchange);
      return Optional.of(InputStream.nullInputStream());
    }
    return exchange.responseBody();
  }

  static boolean hasRequestId(SdkHttpResponse reply) {
    return reply.firstMatchingHeader("x-amz-request-id").isPresent();
  }

  private static boolean isPlausible(SdkHttpMethod method, SdkHttpResponse reply) {
    String type = reply.firstMatchingHeader("Content-Type").orElse("").toLowerCase(Locale.ROOT);
    // A store that is built on a web framework, as moto is, labels even its empty replies as HTML.
    boolean isEmpty =
        reply.statusCode() == 204
            || reply.firstMatchingHeader("Content-Length").filter("0"::equals).isPresent();
    if (type.contains("html") && (method == SdkHttpMethod.GET || !isEmpty)) {
      return false;
    }
    return reply.isSuccessful()
        ? method != SdkHttpMethod.DELETE || reply.statusCode() == 204
        : method == SdkHttpMethod.HEAD || type.contains("xml");
  }

  private static void dropConnection(Context.ModifyHttpResponse exchange) {
    if (exchange.responseBody().orElse(null) instanceof Abortable connection) {
      connection.abort();
    }
  }
}
