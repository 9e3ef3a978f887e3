package io.deltaberg.refresh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.catalog.LoadedTable;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.StorageException;
import io.micrometer.core.instrument.Counter;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Brings a table up to date when storage reports a commit. An event only says which log to read:
 * nothing in it is believed, so a repeated, late or false one costs a check and changes nothing.
 */
public final class EventRefresh implements AutoCloseable {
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
  private final Scheduler.Queue checks;

  /** Failures in a row, by the location of a {@code _delta_log} folder. */
  private final Map<String, Integer> failures = new ConcurrentHashMap<>();

  EventRefresh(Warehouse warehouse, Scheduler scheduler, RefreshMeters meters) {
    this.checks = scheduler.queue(WORKERS);
    this.warehouse = warehouse;
    this.meters = meters;
    accepted = meters.events("commit");
    ignored = meters.events("ignored");
    invalid = meters.events("invalid");
    dropped = meters.events("dropped");
    meters.watch(checks);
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
    } else if (checks.waiting() + logs.size() > MAX_PENDING) {
      dropped.increment();
      return CompletableFuture.completedFuture(null);
    } else {
      accepted.increment();
    }
    return CompletableFuture.allOf(
        logs.stream().map(this::queueCheck).toArray(CompletableFuture<?>[]::new));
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
                  warehouse.locations().tableRoots().stream()
                      .anyMatch(root -> Locations.isInside(log, root)));
    } catch (IllegalArgumentException malformed) {
      return Stream.empty();
    }
  }

  /** Checks go by the log's folder, which takes no storage call to find. */
  @CanIgnoreReturnValue
  @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed with the outer.
  private CompletableFuture<?> queueCheck(String log) {
    return checks
        .submit(
            log,
            List.of(this, log),
            heap ->
                CompletableFuture.completedFuture(log)
                    .thenCompose(this::check)
                    .handle((loaded, failure) -> noteOutcome(log, failure)))
        .thenCompose(translation -> translation);
  }

  /** A table then rests for its {@code max-staleness}, which paces a streaming writer's events. */
  private CompletableFuture<@Nullable LoadedTable> check(String log) {
    TableIdentifier table = warehouse.tableAt(log).orElse(null);
    if (table == null) {
      return CompletableFuture.completedFuture(null);
    }
    checks.pause(
        List.of(this, log), warehouse.settings().settingsOf(table.toString()).maxStaleness());
    return meters.check(warehouse, table);
  }

  /** The store sends no second event for the commit, so a passing fault must not lose this one. */
  private boolean noteOutcome(String log, @Nullable Throwable failure) {
    int failed = Objects.requireNonNullElse(failures.remove(log), 0);
    if (failure != null) {
      meters.noteFailure("follow " + log, Futures.cause(failure));
      if (Futures.cause(failure) instanceof StorageException && failed < RETRY_DELAYS.size()) {
        failures.put(log, failed + 1);
        checks.pause(List.of(this, log), RETRY_DELAYS.get(failed));
        queueCheck(log);
      }
    }
    return failure == null;
  }

  @Override
  public void close() {
    checks.close();
  }
}
