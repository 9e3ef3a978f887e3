package io.deltaberg.refresh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableRefusedException;
import io.micrometer.core.instrument.Counter;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a table up to date when storage reports a commit. An event only says which log to read:
 * nothing in it is believed, so a repeated, late or false one costs a check and changes nothing.
 */
public final class EventRefresh implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EventRefresh.class);
  private static final int WORKERS = 16;
  private static final int MAX_PENDING = 50_000;

  /** Well above the 1,024 that S3 and Azure allow in a key. */
  private static final int MAX_LOCATION_LENGTH = 4096;

  private static final List<Duration> RETRY_DELAYS =
      Stream.of(2, 10, 60, 300).map(Duration::ofSeconds).toList();

  private final Warehouse warehouse;
  private final RefreshMeters meters;
  private final Counter accepted;
  private final Counter ignored;
  private final Counter invalid;
  private final Counter dropped;
  private final ScheduledExecutorService workers = Threads.pool("refresh-event", WORKERS);

  /** By the location of a {@code _delta_log} folder, which takes no storage call to find. */
  private final WorkQueue<String> queue = new WorkQueue<>(workers, this::catchUp);

  private final Map<String, Integer> failures = new ConcurrentHashMap<>();

  EventRefresh(Warehouse warehouse, RefreshMeters meters) {
    this.warehouse = warehouse;
    this.meters = meters;
    accepted = meters.events("commit");
    ignored = meters.events("ignored");
    invalid = meters.events("invalid");
    dropped = meters.events("dropped");
    meters.watch(queue);
  }

  /** Whether this is one of the warehouse's {@code webhook-secrets}. */
  public boolean trusts(String secret) {
    byte[] given = secret.getBytes(UTF_8);
    return Objects.requireNonNullElse(
            warehouse.settings().refresh().webhookSecrets(), List.<String>of())
        .stream()
        .anyMatch(known -> MessageDigest.isEqual(given, known.getBytes(UTF_8)));
  }

  /** Returns at once. The result completes when each table has been tried. */
  @CanIgnoreReturnValue
  public CompletableFuture<Void> accept(StorageEvents events) {
    List<String> logs = events.commits().stream().flatMap(this::logOf).distinct().toList();
    if (logs.isEmpty()) {
      ignored.increment();
    } else if (queue.size() + logs.size() > MAX_PENDING) {
      dropped.increment();
      return CompletableFuture.completedFuture(null);
    } else {
      accepted.increment();
    }
    return CompletableFuture.allOf(
        logs.stream().map(queue::submit).toArray(CompletableFuture<?>[]::new));
  }

  public void countInvalid() {
    invalid.increment();
  }

  private Stream<String> logOf(String commit) {
    if (commit.length() > MAX_LOCATION_LENGTH) {
      return Stream.empty();
    }
    try {
      return Stream.of(Locations.canonical(commit.substring(0, commit.lastIndexOf('/'))))
          .filter(
              log ->
                  warehouse.layout().tableRoots().stream()
                      .anyMatch(root -> Locations.isInside(log, root)));
    } catch (IllegalArgumentException malformed) {
      return Stream.empty();
    }
  }

  /** A table then rests for its {@code max-staleness}, which paces a streaming writer's events. */
  private Duration catchUp(String log) {
    int failed = Objects.requireNonNullElse(failures.remove(log), 0);
    try {
      TableIdentifier table = warehouse.tableAt(log).orElse(null);
      if (table == null) {
        return Duration.ZERO;
      }
      meters.countCheck();
      warehouse.catchUp(table);
      return warehouse.settings().settingsOf(table.toString()).maxStaleness();
    } catch (TableRefusedException | NoSuchTableException e) {
      LOG.debug("Nothing to publish for {}", log, e);
      return Duration.ZERO;
    } catch (RuntimeException e) {
      meters.noteFailure("follow " + log, e);
      return e instanceof StorageException && failed < RETRY_DELAYS.size()
          ? retry(log, failed)
          : Duration.ZERO;
    }
  }

  /** The store sends no second event for the commit, so a passing fault must not lose this one. */
  private Duration retry(String log, int failed) {
    failures.put(log, failed + 1);
    queue.submit(log);
    return RETRY_DELAYS.get(failed);
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }
}
