package io.deltaberg.http;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;

/** Reads request bodies as they arrive, with no thread, within a deadline and a total of memory. */
final class BodyReader {
  /** A body this small is never short of memory, so stalled uploads cannot keep out a login. */
  private static final int ALWAYS_ADMITTED = 8 * 1024;

  private final ServerCapacity capacity;
  private final AtomicLong held = new AtomicLong();

  BodyReader(ServerCapacity capacity, MeterRegistry meters) {
    this.capacity = capacity;
    Gauge.builder("deltaberg.http.bodies", held::get)
        .description("Memory that the bodies of requests in progress hold")
        .baseUnit("bytes")
        .register(meters);
  }

  /** The result fails only with an {@link HttpException}. */
  CompletableFuture<byte[]> read(Request request, int limit) {
    if (request.getLength() > limit) {
      return CompletableFuture.failedFuture(tooLarge(limit));
    }
    Upload upload = new Upload(request, limit);
    Request.addCompletionListener(request, failure -> held.addAndGet(-upload.counted.get()));
    upload.run();
    return upload.result;
  }

  private static HttpException tooLarge(int limit) {
    return new HttpException(413, "The request's body may take at most %d bytes".formatted(limit));
  }

  /** One body. Jetty runs this again whenever more of it has arrived. */
  private final class Upload implements Runnable {
    private final CompletableFuture<byte[]> result = new CompletableFuture<>();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final AtomicLong counted = new AtomicLong();
    private final long deadline = System.nanoTime() + capacity.bodyDeadline().toNanos();
    private final Request request;
    private final int limit;
    private final EndPoint connection;
    private final long idleTimeout;

    Upload(Request request, int limit) {
      this.request = request;
      this.limit = limit;
      this.connection = request.getConnectionMetaData().getConnection().getEndPoint();
      this.idleTimeout = connection.getIdleTimeout();
    }

    @Override
    public void run() {
      try {
        for (Content.Chunk chunk; (chunk = request.read()) != null; ) {
          if (append(chunk)) {
            connection.setIdleTimeout(idleTimeout);
            result.complete(bytes.toByteArray());
            return;
          }
        }
        long millisLeft = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
        if (millisLeft <= 0) {
          throw late();
        }
        // Jetty reports an idle timeout as the next chunk, so the deadline needs no timer.
        connection.setIdleTimeout(millisLeft);
        request.demand(this);
      } catch (HttpException e) {
        connection.setIdleTimeout(idleTimeout);
        result.completeExceptionally(e);
      }
    }

    /** Returns whether the body is complete. */
    private boolean append(Content.Chunk chunk) {
      if (Content.Chunk.isFailure(chunk)) {
        throw chunk.getFailure() instanceof TimeoutException
            ? late()
            : new HttpException(400, "The request's body is cut short or malformed");
      }
      try {
        long size = counted.addAndGet(chunk.remaining());
        long total = held.addAndGet(chunk.remaining());
        if (size > limit) {
          throw tooLarge(limit);
        }
        if (size > ALWAYS_ADMITTED && total > capacity.bodyBytes()) {
          throw new HttpException(503, "The server is receiving too many large bodies. Try again");
        }
        bytes.writeBytes(BufferUtil.toArray(chunk.getByteBuffer()));
        return chunk.isLast();
      } finally {
        chunk.release();
      }
    }

    private HttpException late() {
      long seconds = capacity.bodyDeadline().toSeconds();
      return new HttpException(
          408, "The request's body must arrive within %d seconds".formatted(seconds));
    }
  }
}
