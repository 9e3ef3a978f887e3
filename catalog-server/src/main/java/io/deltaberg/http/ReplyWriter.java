package io.deltaberg.http;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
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

  // Guarded by this. Replies of one table share an array, which counts once.
  private final IdentityHashMap<byte[], Integer> sendersByArray = new IdentityHashMap<>();
  private long held;

  ReplyWriter(ServerCapacity capacity, MeterRegistry meters) {
    this.capacity = capacity;
    Gauge.builder("deltaberg.http.replies", this::held)
        .description("Memory that large replies hold until their clients have read them")
        .baseUnit("bytes")
        .register(meters);
  }

  /**
   * Counts a large reply's memory until the returned callback completes. Only a read is turned away
   * for lack of it, because a write has already taken effect.
   */
  Callback reserve(Request request, List<ByteBuffer> body, Callback callback) {
    // Only the first part of a reply can be large.
    if (body.isEmpty() || body.get(0).remaining() <= SLICE_BYTES) {
      return callback;
    }
    byte[] array = body.get(0).array();
    hold(array, request.getMethod().equals("GET"));
    return Callback.from(() -> release(array), callback);
  }

  private synchronized void hold(byte[] array, boolean isRead) {
    if (!sendersByArray.containsKey(array)) {
      if (isRead && held > capacity.replyBytes()) {
        throw new HttpException(503, "The server is sending too many large replies. Try again");
      }
      held += array.length;
    }
    sendersByArray.merge(array, 1, Integer::sum);
  }

  private synchronized void release(byte[] array) {
    if (sendersByArray.computeIfPresent(array, (key, count) -> count == 1 ? null : count - 1)
        == null) {
      held -= array.length;
    }
  }

  private synchronized long held() {
    return held;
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
