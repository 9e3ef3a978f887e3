package io.deltaberg.cli;

import io.deltaberg.config.InputFiles;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.server.CannotRunException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** The arguments that say which tables a command is about. */
final class LakeOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "LOCATION",
      description = "A folder of Delta tables, or one table: a path, or an S3, Azure or GCS URL.")
  private @Nullable String location;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A YAML settings file, in place of LOCATION.")
  private @Nullable Path config;

  @Option(
      names = "--metadata-root",
      paramLabel = "LOCATION",
      description = "Where Iceberg metadata is kept, for a lake that must stay read-only.")
  private @Nullable String metadataRoot;

  @Option(
      names = "--partition-time-zone",
      paramLabel = "ZONE",
      converter = ZoneConverter.class,
      description = "The zone of timestamp partition values that name none, such as UTC.")
  private @Nullable ZoneId partitionTimeZone;

  static final class ZoneConverter implements ITypeConverter<ZoneId> {
    @Override
    public ZoneId convert(String text) {
      try {
        return ZoneId.of(text);
      } catch (DateTimeException e) {
        throw new TypeConversionException(
            "'%s' is not a time zone such as UTC or Europe/Paris".formatted(text));
      }
    }
  }

  @Nullable ZoneId partitionTimeZone() {
    return partitionTimeZone;
  }

  @Nullable String metadataRoot() {
    return metadataRoot;
  }

  boolean hasSettingsFile() {
    return config != null;
  }

  /** False for a pipe, which can be read only once. */
  boolean canBeReadAgain() {
    return config != null && Files.isRegularFile(config);
  }

  /** For a command that has no flags of a server. */
  Settings settings() {
    return settings(
        new Overrides(null, null, metadataRoot, partitionTimeZone, null, false), new InputFiles());
  }

  Settings settings(Overrides flags, InputFiles files) {
    if (config != null && location == null) {
      return SettingsFile.read(config, System.getenv(), flags, files);
    }
    if (config == null && location != null) {
      return SettingsFile.forLocation(location, flags);
    }
    throw new CannotRunException(
        config == null
            ? "give the LOCATION of a lake or table, or --config FILE"
            : "give either a LOCATION or --config FILE, not both");
  }
}
