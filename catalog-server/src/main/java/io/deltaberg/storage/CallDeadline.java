package io.deltaberg.storage;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Limits the whole time of a call to a store, with its retries and its wait for credentials. The
 * SDKs limit only silence, and Java cannot interrupt a thread that reads a socket. So each call
 * runs on another thread, which its caller can abandon.
 */
final class CallDeadline implements AutoCloseable {
  /** The slowest transfer that is worth waiting for. */
  private static final long LEAST_BYTES_PER_SECOND = 64 * 1024;

  /** Only abandoned calls can take this many. Past it, a call fails at once. */
  private static final int MAX_THREADS = 4 * Bucket.CONNECTIONS;

  private final Duration base;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MAX_THREADS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          new ThreadFactoryBuilder().setNameFormat("storage-%d").setDaemon(true).build(),
          (task, pool) -> {
            throw new IllegalStateException(
                pool.isShutdown()
                    ? "the server is stopping"
                    : "too many calls to the store are unfinished");
          });

  /**
   * @param base the time for a call that moves next to no data
   */
  CallDeadline(Duration base) {
    this.base = base;
  }

  long baseNanos() {
    return base.toNanos();
  }

  /** The time that moving some bytes adds to a deadline. */
  static long nanosFor(long bytes) {
    return (long) (bytes * 1e9 / LEAST_BYTES_PER_SECOND);
  }

  /**
   * @param bytes how much the call moves
   * @param discard releases a result that comes too late
   */
  <T> T run(long bytes, Callable<T> call, Consumer<T> discard) throws IOException {
    CompletableFuture<T> result = new CompletableFuture<>();
    Future<?> task =
        threads.submit(
            () -> {
              try {
                result.complete(call.call());
              } catch (Exception | Error e) {
                result.completeExceptionally(e);
              }
            });
    long nanos = baseNanos() + nanosFor(bytes);
    try {
      return result.get(nanos, TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(e);
    } catch (InterruptedException | TimeoutException e) {
      // The interrupt stops the SDK's retries.
      task.cancel(true);
      var unused = result.thenAccept(discard);
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the call was interrupted");
      }
      throw new InterruptedIOException(
          "the store did not finish within %d s".formatted(TimeUnit.NANOSECONDS.toSeconds(nanos)));
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
