package io.deltaberg.server;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.deltaberg.api.admin.SettingsStatus;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.config.Settings;
import io.deltaberg.storage.StorageException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies new settings to a running server, and reports the outcome in the log and in meters. */
final class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  /** What the process is built around. */
  private static final Map<String, Function<Settings, @Nullable Object>> NEED_RESTART =
      ImmutableMap.of(
          "host", Settings::host,
          "port", Settings::port,
          "tls", Settings::tls,
          "log-format", Settings::logFormat,
          "cache-size", Settings::cacheSize,
          "writable", Settings::overlay);

  private final Generations generations;
  private final Settings atStart;
  private final AtomicReference<SettingsStatus> status;
  private final Scheduler.Queue nameChecks;
  private final Counter applied;
  private final Counter failed;

  Reloader(Generations generations, AtomicReference<SettingsStatus> status, MeterRegistry meters) {
    this.generations = generations;
    this.atStart = generations.current().settings();
    this.status = status;
    this.nameChecks = generations.current().catalog().scheduler().queue(1);
    Function<String, Counter> reloads =
        outcome ->
            Counter.builder("deltaberg.settings.reloads")
                .description("Times that the settings were read again")
                .tag("outcome", outcome)
                .register(meters);
    this.applied = reloads.apply("applied");
    this.failed = reloads.apply("failed");
    Gauge.builder("deltaberg.settings.error", () -> status().error() == null ? 0 : 1)
        .description("1 while the settings file has an error, and earlier settings are in force")
        .register(meters);
    Gauge.builder("deltaberg.settings.restart.needed", () -> status().needsRestart().size())
        .description("Keys whose new values wait for a restart")
        .register(meters);
    checkNamesLater();
  }

  SettingsStatus status() {
    return requireNonNull(status.get());
  }

  /** Returns whether the settings could be read and are now in force. */
  synchronized boolean reload(Supplier<Settings> reader) {
    Settings next;
    try {
      next = reader.get();
      if (next.auth() == null && generations.current().settings().auth() != null) {
        throw new CannotRunException(
            "the settings have no 'auth' any more; only a restart can turn it off");
      }
      generations.advance(next);
    } catch (RuntimeException e) {
      noteFailure(e);
      return false;
    }
    List<String> waiting =
        NEED_RESTART.entrySet().stream()
            .filter(
                key -> !Objects.equals(key.getValue().apply(atStart), key.getValue().apply(next)))
            .map(Map.Entry::getKey)
            .toList();
    status.set(new SettingsStatus(System.currentTimeMillis(), null, waiting, List.of()));
    applied.increment();
    LOG.info("Reloaded the settings");
    waiting.forEach(key -> LOG.warn("The change to '{}' needs a restart", key));
    checkNamesLater();
    return true;
  }

  private void noteFailure(RuntimeException e) {
    boolean expected =
        e instanceof IllegalArgumentException
            || e instanceof CannotRunException
            || e instanceof StorageException;
    String error =
        expected
            ? String.valueOf(e.getMessage())
            : "an internal error; the server's log has details";
    SettingsStatus before =
        status.getAndUpdate(
            now -> new SettingsStatus(now.loadedAt(), error, now.needsRestart(), now.warnings()));
    failed.increment();
    if (!error.equals(before.error())) {
      LOG.atError().setCause(expected ? null : e).log("Keeping the earlier settings: {}", error);
    }
  }

  /** In the background, because it asks the stores, and a server must start during an outage. */
  private void checkNamesLater() {
    nameChecks.submit(this, this, heap -> checkNames());
  }

  private boolean checkNames() {
    Generation checked = generations.current();
    UnmatchedNames names = new UnmatchedNames(checked.settings(), checked.natives());
    List<String> warnings = new ArrayList<>(names.ofWarehouses());
    for (Warehouse warehouse : checked.catalog().warehouses()) {
      try {
        warnings.addAll(names.in(warehouse));
      } catch (RuntimeException e) {
        LOG.debug("Cannot check the names that the settings give for {}", warehouse.name(), e);
      }
    }
    return noteWarnings(checked, warnings);
  }

  private synchronized boolean noteWarnings(Generation checked, List<String> warnings) {
    boolean stillInForce = checked.equals(generations.current());
    if (stillInForce) {
      warnings.forEach(warning -> LOG.warn("{}", warning));
      status.updateAndGet(
          now -> new SettingsStatus(now.loadedAt(), now.error(), now.needsRestart(), warnings));
    }
    return stillInForce;
  }
}
