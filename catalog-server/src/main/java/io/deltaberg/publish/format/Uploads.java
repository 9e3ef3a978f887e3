package io.deltaberg.publish.format;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores one translation's files in the background, so that waiting on storage overlaps the work.
 * Nothing may refer to them until {@link #finish} returns. Thread-safe.
 */
public final class Uploads {
  private static final Logger LOG = LoggerFactory.getLogger(Uploads.class);

  /** Later versions often rewrite a small manifest, and need not fetch it back. */
  private static final int KEEP_BYTES = 16 << 20;

  private final Storage storage;
  private final Parallel parallel;
  private final Semaphore slots = new Semaphore(Parallel.CALLS);
  private final Map<String, CompletableFuture<Void>> started = new ConcurrentHashMap<>();
  private final Map<String, byte[]> kept = new ConcurrentHashMap<>();
  private final AtomicLong keptBytes = new AtomicLong();
  private volatile boolean failed;

  public Uploads(Storage storage, Parallel parallel) {
    this.storage = storage;
    this.parallel = parallel;
  }

  public void put(String location, byte[] bytes) {
    if (failed) {
      finish();
    }
    slots.acquireUninterruptibly();
    CompletableFuture<Void> upload = parallel.start(() -> storage.put(location, Content.of(bytes)));
    started.put(
        location,
        upload.whenComplete(
            (done, failure) -> {
              if (failure != null) {
                failed = true;
              }
              slots.release();
            }));
  }

  void putAndKeep(String location, byte[] bytes) {
    if (bytes.length < KEEP_BYTES / 128 && keptBytes.addAndGet(bytes.length) < KEEP_BYTES) {
      kept.put(location, bytes);
    }
    put(location, bytes);
  }

  /** Reads one of our files, whether or not it is stored yet. */
  byte[] read(String location, long length) {
    byte[] bytes = kept.get(location);
    if (bytes != null) {
      return bytes;
    }
    CompletableFuture<Void> upload = started.get(location);
    if (upload != null) {
      Parallel.await(List.of(upload));
    }
    try {
      bytes = storage.read(location);
    } catch (MissingFileException e) {
      throw new DamagedFileException(location, e);
    }
    // Avro reads a file that was cut between blocks as a shorter one, with no error.
    if (bytes.length != length) {
      throw new DamagedFileException(location, null);
    }
    return bytes;
  }

  public void finish() {
    Parallel.await(List.copyOf(started.values()));
  }

  /**
   * Takes back what a failed translation wrote, which frees a full disk. Clean-up gets the rest.
   */
  public void discard() {
    try {
      parallel.forEach(
          List.copyOf(started.entrySet()),
          Parallel.CALLS,
          upload -> {
            upload.getValue().exceptionally(failure -> null).join();
            storage.delete(upload.getKey());
          });
    } catch (StorageException e) {
      LOG.debug("Left the files of a failed translation to clean-up", e);
    }
  }
}
