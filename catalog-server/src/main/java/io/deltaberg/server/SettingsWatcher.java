package io.deltaberg.server;

import com.google.common.collect.Maps;
import io.deltaberg.config.InputFiles;
import io.deltaberg.config.Settings;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Decides when the settings are read again: after their files have changed, or when told to. */
final class SettingsWatcher {
  /** A reload can also fail for a cause outside the files, such as a folder that is yet to come. */
  static final int POLLS_BETWEEN_RETRIES = 30;

  private final Function<InputFiles, Settings> reader;
  private final Predicate<Supplier<Settings>> reload;
  private InputFiles files;
  private Map<Path, String> lastSeen;
  private int pollsUntilRetry;

  /**
   * @param files those that the settings in force came from
   * @param reload applies what it is given, and returns whether it could
   */
  SettingsWatcher(
      InputFiles files,
      Function<InputFiles, Settings> reader,
      Predicate<Supplier<Settings>> reload) {
    this.files = files;
    this.lastSeen = files.asRead();
    this.reader = reader;
    this.reload = reload;
  }

  /**
   * A change counts once two polls in a row have seen it. A file that is half written may be valid,
   * and lack the very line that hides a column.
   */
  synchronized void poll() {
    Map<Path, String> now = files.now();
    boolean settled = now.equals(lastSeen);
    lastSeen = now;
    boolean retry = pollsUntilRetry > 0 && --pollsUntilRetry == 0;
    if (settled && (retry || !now.equals(files.asRead()))) {
      read(now);
    }
  }

  synchronized void reloadNow() {
    read(Map.of());
  }

  /** Does nothing if a file has changed once more since it was seen to have settled. */
  private void read(Map<Path, String> settled) {
    InputFiles opened = new InputFiles();
    Supplier<Settings> outcome;
    try {
      Settings settings = reader.apply(opened);
      outcome = () -> settings;
    } catch (RuntimeException e) {
      outcome =
          () -> {
            throw e;
          };
    }
    if (Maps.difference(settled, opened.asRead()).entriesDiffering().isEmpty()) {
      files = opened;
      pollsUntilRetry = reload.test(outcome) ? 0 : POLLS_BETWEEN_RETRIES;
    }
  }
}
