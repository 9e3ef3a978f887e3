package io.deltaberg.http;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/** Writes replies as fast as their clients read, with no thread, within a total of memory. */
final class ReplyWriter {
  /**
   * The JDK copies all that a socket is offered into direct memory, and each thread keeps its
   * largest copy. Whole replies of a few megabytes would soon use that memory up.
   */
  private static final int SLICE_BYTES = 128 * 1024;

  private final ServerCapacity capacity;
  private final AtomicLong held = new AtomicLong();

  ReplyWriter(ServerCapacity capacity, MeterRegistry meters) {
    this.capacity = capacity;
    Gauge.builder("deltaberg.http.replies", held::get)
        .description("Memory that large replies hold, apart from those in the table cache")
        .baseUnit("bytes")
        .register(meters);
  }

  /**
   * Counts a large reply's memory until the returned callback completes. Only a read is turned away
   * for lack of it, because a write has already taken effect.
   */
  Callback reserve(Request request, long bytes, Callback callback) {
    if (bytes <= SLICE_BYTES) {
      return callback;
    }
    if (held.get() > capacity.replyBytes() && request.getMethod().equals("GET")) {
      throw new HttpException(503, "The server is sending too many large replies. Try again");
    }
    held.addAndGet(bytes);
    return Callback.from(() -> held.addAndGet(-bytes), callback);
  }

  static void write(Response response, List<ByteBuffer> body, Callback callback) {
    // If the request's body is unread, the client must learn that the connection will close.
    if (!response.getRequest().consumeAvailable()) {
      response.getHeaders().put(HttpHeader.CONNECTION, "close");
    }
    List<ByteBuffer> slices = new ArrayList<>();
    long length = 0;
    for (ByteBuffer part : body) {
      length += part.remaining();
      for (int at = part.position(); at < part.limit(); at += SLICE_BYTES) {
        slices.add(part.slice(at, Math.min(SLICE_BYTES, part.limit() - at)));
      }
    }
    if (slices.size() <= 1) {
      response.write(true, slices.isEmpty() ? BufferUtil.EMPTY_BUFFER : slices.get(0), callback);
    } else {
      response.getHeaders().put(HttpHeader.CONTENT_LENGTH, length);
      Content.copy(Content.Source.from(slices.toArray(ByteBuffer[]::new)), response, callback);
    }
  }
}
