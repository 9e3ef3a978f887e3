package io.deltaberg.concurrent;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * Hands items to a consumer on another thread, in order and a batch at a time, so that producing
 * and consuming overlap.
 */
public final class AsyncBatchConsumer<T> implements Consumer<T>, AutoCloseable {
  private static final int BATCH_BYTES = 2 << 20;

  private final Parallel parallel;
  private final Consumer<T> consumer;
  private final ToLongFunction<T> weigher;
  private long bytes;
  private List<T> batch = new ArrayList<>();
  private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

  /**
   * @param weigher roughly the bytes of heap that an item takes
   */
  public AsyncBatchConsumer(Parallel parallel, Consumer<T> consumer, ToLongFunction<T> weigher) {
    this.parallel = parallel;
    this.weigher = weigher;
    this.consumer = consumer;
  }

  @Override
  public void accept(T item) {
    batch.add(item);
    bytes += weigher.applyAsLong(item);
    if (bytes >= BATCH_BYTES) {
      List<T> full = take();
      running = parallel.start(() -> full.forEach(consumer));
    }
  }

  /** Consumes what is left. */
  @Override
  public void close() {
    take().forEach(consumer);
  }

  private List<T> take() {
    List<T> taken = batch;
    CompletableFuture<Void> earlier = running;
    batch = new ArrayList<>();
    bytes = 0;
    running = CompletableFuture.completedFuture(null);
    Parallel.await(List.of(earlier));
    return taken;
  }
}
