package io.deltaberg.catalog;

import io.deltaberg.storage.ForwardingStorage;
import io.deltaberg.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** Real storage whose calls, written as "verb location", can be seen, held up or made to fail. */
public final class WatchedStorage extends ForwardingStorage {
  private final Storage real;
  private final Queue<String> calls = new ConcurrentLinkedQueue<>();
  private volatile Consumer<String> before = call -> {};

  public WatchedStorage(Storage real) {
    this.real = real;
  }

  /** Holds up the calls that match a pattern until it is opened. */
  record Gate(CompletableFuture<Void> reached, CompletableFuture<Void> opened) {
    void awaitArrival() {
      reached.orTimeout(2, TimeUnit.MINUTES).join();
    }

    void open() {
      opened.complete(null);
    }
  }

  Gate hold(String pattern) {
    Gate gate = new Gate(new CompletableFuture<>(), new CompletableFuture<>());
    beforeEachCall(
        call -> {
          if (call.matches(pattern)) {
            gate.reached().complete(null);
            gate.opened().orTimeout(2, TimeUnit.MINUTES).join();
          }
        });
    return gate;
  }

  public void beforeEachCall(Consumer<String> action) {
    before = action;
  }

  public List<String> callsDuring(Runnable work) {
    calls.clear();
    work.run();
    return new ArrayList<>(calls);
  }

  @Override
  protected <T> T forward(Method method, String location, Function<Storage, T> call) {
    String verb = method == Method.IS_FOLDER ? "probe" : method.name().toLowerCase(Locale.ROOT);
    calls.add(verb + " " + location);
    before.accept(verb + " " + location);
    return call.apply(real);
  }

  @Override
  public void close() {
    real.close();
  }
}
