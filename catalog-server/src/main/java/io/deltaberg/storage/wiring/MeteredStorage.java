package io.deltaberg.storage.wiring;

import static java.util.Objects.requireNonNull;

import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.ForwardingStorage;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Counts calls and failures. A call counts once, however many pages, parts or retries it takes. */
final class MeteredStorage extends ForwardingStorage {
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
  public void close() {
    storage.close();
  }

  @Override
  protected <T> T forward(Method method, String location, Function<Storage, T> call) {
    Operation operation =
        switch (method) {
          case STAT -> Operation.STAT;
          case OPEN -> Operation.READ;
          case LIST, IS_FOLDER, WALK -> Operation.LIST;
          case CREATE, PUT -> Operation.WRITE;
          case DELETE -> Operation.DELETE;
        };
    requireNonNull(calls.get(operation)).increment();
    try {
      return call.apply(storage);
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
