package io.deltaberg.api.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the settings in force relate to the settings file.
 *
 * @param loadedAt when those in force were read, in epoch milliseconds
 * @param error why the file's latest version was not applied; null if it was
 * @param needsRestart the keys whose new values wait for a restart
 * @param warnings one sentence for each grant or key that matches nothing
 */
public record SettingsStatus(
    long loadedAt, @Nullable String error, List<String> needsRestart, List<String> warnings) {}
