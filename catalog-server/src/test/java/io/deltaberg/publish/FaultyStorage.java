package io.deltaberg.publish;

import io.deltaberg.storage.ForwardingStorage;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.LocalStorage;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.SocketTimeoutException;
import java.nio.file.FileSystemException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** The local disk, with a fault at one call. */
final class FaultyStorage extends ForwardingStorage {
  enum Fault {
    /** The call does nothing. */
    FAILURE,
    /** A read stalls after its first byte; any other call does nothing. */
    TIMEOUT,
    /** The call takes effect, and its answer is lost. */
    LOST_REPLY,
    /** A create takes effect, and its retry then finds the file there. */
    RETRIED,
    /** No write succeeds from that call on. */
    FULL_DISK,
    /** Nothing succeeds from that call on, as when the process is killed. */
    CRASH
  }

  private final Storage disk = new LocalStorage();
  private final AtomicInteger calls = new AtomicInteger();
  private final Fault fault;
  private final int at;

  FaultyStorage(Fault fault, int at) {
    this.fault = fault;
    this.at = at;
  }

  int calls() {
    return calls.get();
  }

  private <T> T call(boolean write, Supplier<T> action, Supplier<T> timedOut) {
    int number = calls.incrementAndGet();
    boolean strikes =
        switch (fault) {
          case FAILURE, TIMEOUT, LOST_REPLY, RETRIED -> number == at;
          case FULL_DISK -> write && number >= at;
          case CRASH -> number >= at;
        };
    if (!strikes) {
      return action.get();
    }
    if (fault == Fault.TIMEOUT) {
      return timedOut.get();
    }
    if (fault == Fault.RETRIED || fault == Fault.LOST_REPLY) {
      T first = action.get();
      if (fault == Fault.RETRIED) {
        return write ? action.get() : first;
      }
    }
    throw new StorageException("Injected " + fault, new FileSystemException(fault.name()));
  }

  @Override
  protected <T> T forward(Method method, String location, Function<Storage, T> call) {
    return call(
        method.stores(),
        () -> call.apply(disk),
        () -> {
          throw timeout();
        });
  }

  private static StorageException timeout() {
    return new StorageException("Injected timeout", new SocketTimeoutException());
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    return call(
        false,
        () -> new ByteArrayInputStream(disk.read(location, offset, length)),
        () ->
            new SequenceInputStream(
                disk.open(location, offset, 1),
                new FilterInputStream(InputStream.nullInputStream()) {
                  @Override
                  public int read(byte[] into, int start, int count) {
                    throw timeout();
                  }
                }));
  }

  @Override
  public void close() {}
}
