package io.deltaberg.publish;

import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** An object store in memory, which is quick to copy and can run an action before any one call. */
public final class MemoryStorage implements Storage {
  private record Stored(FileInfo info, byte[] bytes) {}

  private final NavigableMap<String, Stored> files = new TreeMap<>();
  private long writes;
  private int calls;
  private int actionAt;
  private Runnable action = () -> {};

  private final LongSupplier clock;

  /** Each write is a second later than the last. */
  MemoryStorage() {
    clock = () -> writes * 1000;
  }

  public MemoryStorage(LongSupplier clock) {
    this.clock = clock;
  }

  synchronized MemoryStorage copy() {
    MemoryStorage copy = new MemoryStorage();
    copy.files.putAll(files);
    copy.writes = writes;
    return copy;
  }

  /** Runs an action before the call with this number, counting from 1 and from now. */
  synchronized void before(int call, Runnable next) {
    actionAt = calls + call;
    action = next;
  }

  synchronized boolean hasActed() {
    return calls >= actionAt;
  }

  private void call() {
    if (++calls == actionAt) {
      action.run();
    }
  }

  /** Writes as another program would, with no call counted. */
  public synchronized void write(String location, byte[] bytes) {
    writes++;
    files.put(
        location,
        new Stored(new FileInfo(location, bytes.length, clock.getAsLong(), "tag" + writes), bytes));
  }

  public synchronized void removeIf(Predicate<String> location) {
    files.keySet().removeIf(location);
  }

  private Collection<Stored> below(String folder) {
    return files.subMap(folder + "/", folder + "0").values();
  }

  @Override
  public synchronized Optional<FileInfo> stat(String location) {
    call();
    return Optional.ofNullable(files.get(location)).map(Stored::info);
  }

  @Override
  public synchronized InputStream open(String location, long offset, long length) {
    call();
    Stored file = files.get(location);
    if (file == null) {
      throw new MissingFileException(location);
    }
    int start = (int) Math.min(offset, file.bytes().length);
    return new ByteArrayInputStream(
        file.bytes(), start, length == TO_END ? file.bytes().length : (int) length);
  }

  @Override
  public synchronized Listing list(String folder, String startAfter) {
    call();
    return new Listing(
        below(folder).stream()
            .map(Stored::info)
            .filter(file -> file.location().equals(folder + "/" + file.name()))
            .filter(file -> startAfter == null || file.name().compareTo(startAfter) > 0)
            .toList(),
        List.of());
  }

  @Override
  public synchronized boolean isFolder(String folder) {
    call();
    return !below(folder).isEmpty();
  }

  @Override
  public synchronized void walk(String folder, Consumer<FileInfo> visitor) {
    call();
    below(folder).stream().map(Stored::info).toList().forEach(visitor);
  }

  @Override
  public synchronized boolean create(String location, Content content) {
    call();
    if (files.containsKey(location)) {
      return false;
    }
    write(location, bytes(content));
    return true;
  }

  @Override
  public synchronized void put(String location, Content content) {
    call();
    write(location, bytes(content));
  }

  private static byte[] bytes(Content content) {
    try (InputStream in = content.source().get()) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void delete(String location) {
    call();
    files.remove(location);
  }

  @Override
  public void close() {}
}
