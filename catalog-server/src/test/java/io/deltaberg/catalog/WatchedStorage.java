package io.deltaberg.catalog;

import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Storage;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Real storage whose calls, written as "verb location", can be seen, held up or made to fail. */
public final class WatchedStorage implements Storage {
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

  private Storage call(String verb, String location) {
    calls.add(verb + " " + location);
    before.accept(verb + " " + location);
    return real;
  }

  @Override
  public Optional<FileInfo> stat(String location) {
    return call("stat", location).stat(location);
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    return call("open", location).open(location, offset, length);
  }

  @Override
  public Listing list(String folder, String startAfter) {
    return call("list", folder).list(folder, startAfter);
  }

  @Override
  public boolean isFolder(String folder) {
    return call("probe", folder).isFolder(folder);
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    call("walk", folder).walk(folder, visitor);
  }

  @Override
  public boolean create(String location, Content content) {
    return call("create", location).create(location, content);
  }

  @Override
  public void put(String location, Content content) {
    call("put", location).put(location, content);
  }

  @Override
  public void delete(String location) {
    call("delete", location).delete(location);
  }

  @Override
  public void close() {
    real.close();
  }
}
