package io.deltaberg.server;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.directory.DropSafeStorage;
import io.deltaberg.publish.Publisher;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.deltaberg.table.TableSource;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Translates a made-up table in the temporary folder a number of times, so that the JVM has
 * compiled the translation before a client waits for it. A cold JVM takes several times as long
 * over its first large table. Each round is a short job, which is put off while the server has
 * other work.
 */
final class WarmUp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);

  /** Few enough that the scheduler takes a round for a small job. */
  private static final int FILES = 9000;

  private static final int ROUNDS = 18;

  /** Clients that were waiting for the server to start go first. */
  private static final Duration BUSY_PAUSE = Duration.ofSeconds(2);

  private static final Duration ROUND_PAUSE = Duration.ofMillis(100);

  private final Scheduler scheduler;
  private final Scheduler.Queue queue;
  private final Path parent;

  /** One helper is enough for threads to meet, and leaves a large machine's cores to clients. */
  private final Parallel parallel = new Parallel(1);

  private final Storage storage =
      Storages.open(
          "warm-up",
          List.of("file:///"),
          null,
          new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
  private @Nullable Path folder;
  private boolean closed;

  /**
   * @param parent where the table's folder is made
   */
  WarmUp(Scheduler scheduler, Path parent) {
    this.scheduler = scheduler;
    this.queue = scheduler.queue(1);
    this.parent = parent;
  }

  void start() {
    schedule(BUSY_PAUSE, ROUNDS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The last stage deals with a failure.
  private void schedule(Duration pause, int roundsLeft) {
    scheduler.after(
        pause,
        () -> {
          if (!scheduler.isIdle()) {
            schedule(BUSY_PAUSE, roundsLeft);
            return;
          }
          queue
              .submit(this, this, this::round)
              .whenComplete(
                  (published, failure) -> {
                    if (failure == null && roundsLeft > 1) {
                      schedule(ROUND_PAUSE, roundsLeft - 1);
                    } else {
                      LOG.debug("The warm-up has ended", failure);
                      close();
                    }
                  });
        });
  }

  /** Translates the table from nothing. */
  synchronized Publication round(HeapReservation heap) {
    if (closed) {
      throw new CancellationException();
    }
    try {
      Path table = folder;
      if (table == null) {
        table = Files.createTempDirectory(parent, "deltaberg-warm-up");
        folder = table;
        WarmUpTable.write(table, FILES);
      }
      Path own = Files.createTempDirectory(table, "_output");
      Publication published =
          new Publisher(Clock.systemUTC(), heap).publish(source(table, own), null);
      MoreFiles.deleteRecursively(own, RecursiveDeleteOption.ALLOW_INSECURE);
      return published;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private TableSource source(Path table, Path own) {
    return TableSource.alone(
        "warm-up",
        Locations.canonical(table.toString()),
        Locations.canonical(own.toString()),
        DropSafeStorage.of(storage, Locations.canonical(table.toString())),
        parallel,
        Clock.systemUTC());
  }

  /** Waits for a round that is under way. */
  @Override
  public synchronized void close() {
    closed = true;
    queue.close();
    try {
      if (folder != null) {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (IOException e) {
      LOG.warn("Could not delete {}", folder, e);
    }
    folder = null;
  }
}
