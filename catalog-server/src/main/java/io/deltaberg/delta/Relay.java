package io.deltaberg.delta;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Hands items to a consumer on another thread, in order and a batch at a time, so that producing
 * and consuming overlap.
 */
final class Relay<T> implements Consumer<T>, AutoCloseable {
  private static final int BATCH = 1024;

  private final Consumer<T> consumer;
  private List<T> batch = new ArrayList<>();
  private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

  Relay(Consumer<T> consumer) {
    this.consumer = consumer;
  }

  @Override
  public void accept(T item) {
    batch.add(item);
    if (batch.size() == BATCH) {
      List<T> full = take();
      running = Parallel.start(() -> full.forEach(consumer));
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
    running = CompletableFuture.completedFuture(null);
    Parallel.await(List.of(earlier));
    return taken;
  }
}
