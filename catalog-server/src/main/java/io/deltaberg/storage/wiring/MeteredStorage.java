package io.deltaberg.storage.wiring;

import static java.util.Objects.requireNonNull;

import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.InputStream;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts calls and failures. A call counts once, however many pages, parts or retries it takes. */
final class MeteredStorage implements Storage {
  private final Storage storage;
  private final Map<Operation, Counter> calls = new EnumMap<>(Operation.class);
  private final Counter failures;

  MeteredStorage(Storage storage, String warehouse, MeterRegistry meters) {
    this.storage = storage;
    for (Operation operation : Operation.values()) {
      calls.put(
          operation,
          Counter.builder("deltaberg.storage.calls")
              .description("Calls to a warehouse's storage")
              .tags("warehouse", warehouse, "operation", operation.name().toLowerCase(Locale.ROOT))
              .register(meters));
    }
    failures =
        Counter.builder("deltaberg.storage.failures")
            .description("Storage calls that failed after their retries")
            .tag("warehouse", warehouse)
            .register(meters);
  }

  private MeteredStorage(Storage storage, MeteredStorage sameMeters) {
    this.storage = storage;
    this.calls.putAll(sameMeters.calls);
    this.failures = sameMeters.failures;
  }

  @Override
  public Storage readingWith(String folder, TableCredential credential) {
    return new MeteredStorage(storage.readingWith(folder, credential), this);
  }

  @Override
  public Optional<FileInfo> stat(String location) {
    return call(Operation.STAT, () -> storage.stat(location));
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    return call(Operation.READ, () -> storage.open(location, offset, length));
  }

  @Override
  public Listing list(String folder, @Nullable String startAfter) {
    return call(Operation.LIST, () -> storage.list(folder, startAfter));
  }

  @Override
  public boolean isFolder(String folder) {
    return call(Operation.LIST, () -> storage.isFolder(folder));
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    run(Operation.LIST, () -> storage.walk(folder, visitor));
  }

  @Override
  public boolean create(String location, Content content) {
    return call(Operation.WRITE, () -> storage.create(location, content));
  }

  @Override
  public void put(String location, Content content) {
    run(Operation.WRITE, () -> storage.put(location, content));
  }

  @Override
  public void delete(String location) {
    run(Operation.DELETE, () -> storage.delete(location));
  }

  @Override
  public void close() {
    storage.close();
  }

  private void run(Operation operation, Runnable work) {
    call(
        operation,
        () -> {
          work.run();
          return true;
        });
  }

  private <T> T call(Operation operation, Supplier<T> work) {
    requireNonNull(calls.get(operation)).increment();
    try {
      return work.get();
    } catch (StorageException e) {
      if (!(e instanceof MissingFileException)) {
        failures.increment();
      }
      throw e;
    }
  }

  private enum Operation {
    STAT,
    READ,
    LIST,
    WRITE,
    DELETE
  }
}
