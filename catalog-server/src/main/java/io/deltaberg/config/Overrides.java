package io.deltaberg.config;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Command-line flags, which win over a settings file. Null means that the flag was not given. */
public record Overrides(
    @Nullable String host,
    @Nullable Integer port,
    @Nullable String metadataRoot,
    @Nullable ZoneId partitionTimeZone,
    Settings.@Nullable LogFormat logFormat,
    boolean writable) {

  public static final Overrides NONE = new Overrides(null, null, null, null, null, false);
}
